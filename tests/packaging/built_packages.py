"""Each package that `./dev package` has built, installed away from the checkout, does its job.

That command runs this file; `./dev test` does not, as it builds no distribution's packages.
"""

import subprocess
import sys

import pytest

from .c_programs import WAYS
from .commands import CHECKOUT, run
from .python_programs import MAIN_JOB, install_with_pip

PACKAGES = CHECKOUT / "build/packages"

ENTRY_POINTS = """
from importlib.metadata import entry_points
print(entry_points(group="sqlalchemy.dialects")["postgresql.forebay"].module)
"""


def unpack_debian(root):
    for package in PACKAGES.glob("*.deb"):
        run("dpkg-deb", "--extract", package, root, cwd=root)


def unpack_rpm(root):
    for package in PACKAGES.glob("*.rpm"):
        archive = subprocess.check_output(["rpm2cpio", package])
        subprocess.run(["cpio", "--extract", "-d", "--quiet"], input=archive, cwd=root, check=True)
    # Debian's CMake does not look in lib64.
    (root / "usr/lib").mkdir(exist_ok=True)
    (root / "usr/lib/cmake").symlink_to("../lib64/cmake")


@pytest.fixture(scope="module", params=[unpack_debian, unpack_rpm])
def prefix(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    request.param(root)
    return root / "usr"


@pytest.mark.parametrize("build_and_run", WAYS)
def test_c_programs(build_and_run, prefix, library, consumer):
    assert build_and_run(prefix, library, consumer) == "42\n"


def test_python_and_the_command_line(prefix, library, tmp_path):
    (marker,) = prefix.rglob("py.typed")
    found = {"PYTHONPATH": marker.parents[1], "LD_LIBRARY_PATH": library.parent}
    assert run("/usr/bin/python3", "-c", MAIN_JOB, cwd=tmp_path, **found) == f"{library}\n"
    dialect = run("/usr/bin/python3", "-c", ENTRY_POINTS, cwd=tmp_path, **found)
    assert dialect == "forebay.sqlalchemy.postgresql\n"
    run(prefix / "bin/forebay", "check", "DRIVER=SQLite3;DATABASE=app.db", cwd=tmp_path, **found)


def test_the_odbc_driver(prefix, library, tmp_path):
    (driver,) = (library.parent / "odbc").iterdir()
    assert driver.name in (prefix / "share/forebay/odbcinst.ini").read_text()
    target = f"DRIVER={driver};TARGET=SQLite3;DATABASE=app.db"
    ask = 'echo "select 6 * 7" | isql -b -d, -k "$0"'
    assert run("sh", "-c", ask, target, cwd=tmp_path, LD_LIBRARY_PATH=library.parent) == "42\n"


def test_the_wheel_carries_neither_unixodbc_nor_openssl(tmp_path):
    (wheel,) = PACKAGES.glob("*.whl")
    listing = run(sys.executable, "-m", "zipfile", "--list", wheel, cwd=tmp_path)
    assert "libcpp-httplib" in listing
    assert not any(name in listing for name in ("libodbc", "libssl", "libcrypto"))


@pytest.mark.parametrize("pattern", ["*.whl", "*.tar.gz"])
def test_pip(pattern, tmp_path):
    (package,) = PACKAGES.glob(pattern)
    python = install_with_pip(package, tmp_path)
    assert run(python, "-c", MAIN_JOB, cwd=tmp_path).startswith(str(tmp_path.resolve()))
