import shutil
from pathlib import Path

import pytest

from .commands import CHECKOUT, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """`cmake --install`, from the build that `./dev test` leaves in build/test."""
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
