"""Each way to install the Python package gives one that needs no source tree."""

import shutil
import sys

import pytest

from .commands import CHECKOUT, run

PROGRAM = """
import pathlib, sys, forebay
with forebay.Pool("DRIVER=SQLite3;DATABASE=app.db") as pool, pool.acquire() as conn:
    assert conn.execute("select ? * 7", (6,)).fetchone()[0] == 42
assert pathlib.Path(forebay.__file__).with_name("py.typed").exists()
maps = pathlib.Path("/proc/self/maps").read_text().splitlines()
(library,) = {line.split(maxsplit=5)[5] for line in maps if "libforebay" in line}
print(library)
"""


def source_folder(folder):
    """A copy of the working tree, so that changes not yet committed are tested too."""
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=CHECKOUT)
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(CHECKOUT / name, folder / name)
    return folder


def git_repository(folder):
    source_folder(folder)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run("git", *settings, "commit", "--message=Copy", cwd=folder)
    return f"git+{folder.as_uri()}"


def wheel(folder):
    """The one that `./dev test` built."""
    (built,) = CHECKOUT.glob("build/dist/*.whl")
    return shutil.copy(built, folder)


@pytest.mark.parametrize("prepare", [source_folder, git_repository, wheel])
def test_pip_installs_a_working_package(prepare, tmp_path):
    source, venv = tmp_path / "source", tmp_path / "venv"
    source.mkdir()
    python = venv / "bin/python"
    run(sys.executable, "-m", "venv", "--without-pip", venv, cwd=tmp_path)
    pip = [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "--no-cache-dir", prepare(source), cwd=tmp_path)
    shutil.rmtree(source)
    assert run(python, "-c", PROGRAM, cwd=tmp_path).startswith(str(venv.resolve()))
