import configparser
import os
from pathlib import Path

import pytest

import forebay


@pytest.fixture
def registered(tmp_path):
    """Gives the environment of a program that knows the driver as Forebay, and these DSNs."""

    def write(name, sections):
        with (tmp_path / name).open("w") as file:
            sections.write(file, space_around_delimiters=False)

    def parser():
        sections = configparser.ConfigParser(interpolation=None)
        sections.optionxform = str
        return sections

    def environment(data_sources=None, manager_pools=False, **variables):
        drivers, sources = parser(), parser()
        drivers.read(Path(os.environ["ODBCSYSINI"], "odbcinst.ini"))
        drivers["Forebay"] = {"Driver": forebay.odbc_driver_path()}
        if manager_pools:
            drivers["ODBC"] = {"Pooling": "Yes"}
            drivers["Forebay"]["CPTimeout"] = "120"
        sources.read_dict(data_sources or {})
        write("odbcinst.ini", drivers)
        write("odbc.ini", sources)
        folder = {"ODBCSYSINI": str(tmp_path), "ODBCINI": str(tmp_path / "odbc.ini")}
        return {**os.environ, "LC_ALL": "C.UTF-8", **folder, **variables}

    return environment
