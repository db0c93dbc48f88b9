"""The members of `Connection` that only pyodbc's programs need. The native type adopts them."""

from __future__ import annotations

import codecs
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _constants as odbc
from ._errors import NotSupportedError

if TYPE_CHECKING:
    from ._native import Connection

Converter: TypeAlias = Callable[[Any], object]


def speaks_utf8(conn: ConnectionMembers | Connection) -> bool:
    """Whether Forebay has set the driver to UTF-8, whatever the database stores."""
    return conn.getinfo(odbc.SQL_DBMS_NAME) in ("PostgreSQL", "MariaDB", "MySQL", "SQLite")


def _check_encoding(conn: ConnectionMembers, encoding: str | None, ctype: int | None) -> None:
    if ctype not in (None, odbc.SQL_CHAR, odbc.SQL_WCHAR):
        raise ValueError(f"ctype must be SQL_CHAR or SQL_WCHAR, not {ctype}")
    try:
        name = codecs.lookup(encoding or "utf-8").name
    except LookupError:
        raise ValueError(f"{encoding!r} is not a registered codec") from None
    if not speaks_utf8(conn) and not name.startswith("utf"):
        raise NotSupportedError(
            "HYC00",
            f"Forebay exchanges text in UTF-8, not {name}; set the driver's character set to UTF-8",
        )


def _kept(name: str, default: object) -> Any:
    """A setting that tunes pyodbc's use of the driver. It can be set and read, and does nothing."""
    return property(
        lambda conn: conn._notes.get(name, default),
        lambda conn, value: conn._notes.update({name: value}),
        doc="Has no effect: values always cross whole and exact.",
    )


class ConnectionMembers:
    # From the native type.
    _converters: dict[int, Converter]
    getinfo: Callable[..., Any]

    maxwrite: int = _kept("maxwrite", 0)
    readvar_initsize: int = _kept("readvar_initsize", 4096)
    decimal_mode: str = _kept("decimal_mode", "text")
    fetch_decimal_as_string: bool = _kept("fetch_decimal_as_string", True)
    compat_diagrec_byte_length: bool = _kept("compat_diagrec_byte_length", False)

    @property
    def searchescape(self) -> str:
        """What escapes `%` and `_` in the patterns of the catalog calls."""
        return str(self.getinfo(odbc.SQL_SEARCH_PATTERN_ESCAPE))

    def setencoding(self, encoding: str | None = None, ctype: int | None = None) -> None:
        """Checks its arguments. Text always crosses as UTF-8."""
        _check_encoding(self, encoding, ctype)

    def setdecoding(
        self, sqltype: int, encoding: str | None = None, ctype: int | None = None
    ) -> None:
        """Checks its arguments. Text always crosses as UTF-8."""
        if sqltype not in (odbc.SQL_CHAR, odbc.SQL_WCHAR, odbc.SQL_WMETADATA):
            raise ValueError(f"sqltype must be SQL_CHAR, SQL_WCHAR or SQL_WMETADATA, not {sqltype}")
        _check_encoding(self, encoding, ctype)

    def add_output_converter(self, sqltype: int, func: Converter | None, /) -> None:
        """Has `func` make each value of that SQL type from its bytes, for this borrow."""
        if not isinstance(sqltype, int) or not (func is None or callable(func)):
            raise TypeError("add_output_converter() takes an SQL type's number and a function")
        if func is None:
            self.remove_output_converter(sqltype)
        else:
            self._converters[sqltype] = func

    def get_output_converter(self, sqltype: int, /) -> Converter | None:
        """The converter for that SQL type, if there is one."""
        return self._converters.get(sqltype)

    def remove_output_converter(self, sqltype: int, /) -> None:
        """Removes the converter for that SQL type, if there is one."""
        self._converters.pop(sqltype, None)

    def clear_output_converters(self) -> None:
        """Removes every converter."""
        self._converters.clear()
