"""Each way to install the Python package gives one that needs no source tree."""

import shutil

import pytest

from .commands import CHECKOUT, run
from .python_programs import MAIN_JOB, install_with_pip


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
    source = tmp_path / "source"
    source.mkdir()
    python = install_with_pip(prepare(source), tmp_path)
    shutil.rmtree(source)
    assert run(python, "-c", MAIN_JOB, cwd=tmp_path).startswith(str(tmp_path.resolve() / "venv"))
    check = [python.with_name("forebay"), "check", "DRIVER=SQLite3;DATABASE=app.db"]
    assert run(*check, cwd=tmp_path).startswith("ok ")
