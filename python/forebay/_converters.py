"""Output converters, and the switches `lowercase` and `native_uuid`."""

from __future__ import annotations

import re
import struct
import uuid
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from . import _constants as odbc
from ._connection import speaks_utf8

if TYPE_CHECKING:
    from ._connection import Converter
    from ._native import Connection, _Description

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DATETIMEOFFSET = -155  # SQL Server's

# pyodbc connects through the wide calls, and some drivers then report all text as wide.
_WIDE = {
    odbc.SQL_CHAR: odbc.SQL_WCHAR,
    odbc.SQL_VARCHAR: odbc.SQL_WVARCHAR,
    odbc.SQL_LONGVARCHAR: odbc.SQL_WLONGVARCHAR,
}


def tailor(
    conn: Connection,
    description: _Description,
    sql_types: Sequence[int],
    lowercase: bool,
    native_uuid: bool,
) -> tuple[_Description, tuple[Converter | None, ...]]:
    """A result's description, and for each column a function for its values, or None.

    The functions get text as UTF-8 bytes, and are not called for null.
    """
    columns, functions = [], []
    for column, sql_type in zip(description, sql_types, strict=True):
        kind, function = column[1], _converter_for(conn, sql_type)
        if function is not None:
            kind = str
        elif native_uuid and sql_type == odbc.SQL_GUID:
            kind, function = uuid.UUID, _to_uuid
        columns.append((column[0].lower() if lowercase else column[0], kind, *column[2:]))
        functions.append(function)
    return tuple(columns), tuple(functions)


def _to_uuid(value: object) -> object:
    # On SQLite a column may hold anything.
    return uuid.UUID(value) if isinstance(value, str) and _UUID.fullmatch(value) else value


def _converter_for(conn: Connection, sql_type: int) -> Converter | None:
    function = conn.get_output_converter(sql_type)
    if function is None and sql_type in _WIDE:
        function = conn.get_output_converter(_WIDE[sql_type])
        if function is not None and not speaks_utf8(conn):
            return None
    if function is None:
        return None
    raw: Callable[[Any], bytes] = _as_bytes
    if sql_type == _DATETIMEOFFSET:
        raw = _as_offset_struct
    elif sql_type in (*_WIDE.values(), odbc.SQL_SS_XML) and not speaks_utf8(conn):
        raw = _as_utf16
    return lambda value: function(raw(value))


def _as_bytes(value: object) -> bytes:
    if isinstance(value, bytes):
        return value
    return str(int(value) if isinstance(value, bool) else value).encode()


def _as_utf16(text: bytes) -> bytes:
    return text.decode().encode("utf-16le")


def _as_offset_struct(text: bytes) -> bytes:
    """SQL_SS_TIMESTAMPOFFSET_STRUCT, from such as b"2024-02-29 12:34:56.5 -03:30"."""
    *clock, hours, minutes = re.findall(rb"\d+", text)
    nanoseconds = int(clock[6].ljust(9, b"0")) if len(clock) > 6 else 0
    sign = -1 if text[-6:-5] == b"-" else 1
    offset = sign * int(hours), sign * int(minutes)
    return struct.pack("<6hI2h", *map(int, clock[:6]), nanoseconds, *offset)
