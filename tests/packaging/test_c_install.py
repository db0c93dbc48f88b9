"""`cmake --install`, from the build that `./dev test` leaves in build/test."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from .commands import CHECKOUT, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", CHECKOUT / "build/test", "--prefix", folder, cwd=folder)
    return folder


@pytest.fixture
def library(prefix):
    (path,) = prefix.rglob("libforebay.so.1")
    return path


@pytest.fixture
def consumer(tmp_path):
    return shutil.copytree(Path(__file__).with_name("consumer"), tmp_path / "consumer")


def test_a_strict_c99_program_builds_with_pkg_config(library, consumer):
    search = {"PKG_CONFIG_LIBDIR": library.parent / "pkgconfig"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "forebay", cwd=consumer, **search))
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, "consumer.c", *flags, "-o", "consumer", cwd=consumer)
    assert run("./consumer", cwd=consumer, LD_LIBRARY_PATH=library.parent) == "42\n"


def test_a_program_builds_with_find_package(prefix, consumer):
    run("cmake", "-B", "build/consumer", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=consumer)
    run("cmake", "--build", "build/consumer", cwd=consumer)
    assert run("build/consumer/consumer", cwd=consumer) == "42\n"


def test_the_library_exports_the_header_and_nothing_else(prefix, library):
    header = run("cc", "-E", "-P", "include/forebay.h", cwd=prefix)
    declared = set(re.findall(r"\b(forebay_\w+)\(", header))
    symbols = run("nm", "--dynamic", "--defined-only", library, cwd=prefix)
    exported = set(re.findall(r" [^A] ([^@\n]+)", symbols))  # A is a version's name
    assert "forebay_acquire" in declared
    assert exported == declared
