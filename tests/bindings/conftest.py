"""Runs the jar and the installed gem that `./dev test` leaves in build/bindings."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BUILD = HERE.parents[1] / "build"


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A folder outside the checkout, with the library, the bindings and the suites."""
    folder = tmp_path_factory.mktemp("bindings")
    (jar,) = BUILD.glob("bindings/forebay-*.jar")
    shutil.copy(jar, folder)
    shutil.copy(BUILD / "test/libforebay.so.1", folder)
    shutil.copytree(BUILD / "bindings/gems", folder / "gems")
    shutil.copytree(HERE / "ruby", folder / "ruby")
    sources = HERE.glob("java/*.java")
    subprocess.run(["javac", "-encoding", "UTF-8", "-cp", jar, "-d", folder, *sources], check=True)
    return folder


@pytest.fixture
def run(home, tmp_path):
    """Gives the output of a command that ends well and complains of nothing."""

    def run(*command, **variables):
        found_by = {"LD_LIBRARY_PATH": home, "GEM_HOME": home / "gems"}
        found_by["CLASSPATH"] = f"{home}/*:{home}"
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | found_by | variables,
            capture_output=True,
            text=True,
            timeout=100,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
        return done.stdout

    return run
