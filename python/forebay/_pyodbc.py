"""The functions of pyodbc's module, but for `connect`."""

from . import _native

_decimal_separator = ["."]


def drivers() -> list[str]:
    """The names of the installed ODBC drivers."""
    return [row.name for row in _native.drivers()]


def dataSources() -> dict[str, str]:
    """The data sources of odbc.ini, each with its driver."""
    return {row.name: row.driver for row in _native.data_sources()}


def getDecimalSeparator() -> str:
    """What `setDecimalSeparator` was last given."""
    return _decimal_separator[0]


def setDecimalSeparator(separator: str, /) -> None:
    """Has no effect: a decimal is read with either a point or a comma."""
    if not isinstance(separator, str):
        raise TypeError(f"the separator must be a str, not {type(separator).__name__}")
    _decimal_separator[0] = separator
