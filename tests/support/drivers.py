"""The machine's ODBC drivers, without their log files."""

import configparser
import contextlib
import os
import tempfile
from pathlib import Path
from unittest import mock


@contextlib.contextmanager
def quiet_drivers(pooling=False):
    """Points unixODBC, here and in child processes, at a copy of its driver list with CommLog off.

    Debian turns it on, and psqlodbc then leaves a file in /tmp for each process, whatever the
    connection string says. Enter this before the process first uses ODBC.

    `pooling` switches on unixODBC's own, which in 2.3.11 only this file can do.
    """
    drivers = configparser.ConfigParser(interpolation=None, strict=False)
    drivers.optionxform = str
    drivers.read(Path(os.environ.get("ODBCSYSINI", "/etc"), "odbcinst.ini"))
    for driver in drivers.values():
        if "CommLog" in driver:
            driver["CommLog"] = "0"
    if pooling:
        for name in drivers.sections():
            drivers[name]["CPTimeout"] = "120"
        drivers["ODBC"] = {"Pooling": "Yes"}
    with tempfile.TemporaryDirectory(prefix="forebay-odbc-") as folder:
        with Path(folder, "odbcinst.ini").open("w") as file:
            drivers.write(file, space_around_delimiters=False)
        with mock.patch.dict(os.environ, ODBCSYSINI=folder):
            yield


def through_forebay(connection_string, driver=None):
    """The same connection string through Forebay's driver: by default, the Python package's."""
    import forebay  # the servers are also started where the package is not installed

    driver = driver or forebay.odbc_driver_path()
    return f"DRIVER={driver};{connection_string.replace('DRIVER=', 'TARGET=', 1)}"
