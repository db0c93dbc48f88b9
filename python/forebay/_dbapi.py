"""The globals, type objects and constructors of PEP 249."""

import datetime
import decimal
from typing import Final

apilevel: Final = "2.0"
threadsafety: Final = 1
paramstyle: Final = "qmark"


class TypeObject:
    """Equals each type code of its family in `Cursor.description`."""

    def __init__(self, name: str, *codes: type) -> None:
        self._name = name
        self._codes = codes

    def __eq__(self, other: object) -> bool:
        return other is self or any(other is code for code in self._codes)

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        return f"forebay.{self._name}"


STRING: Final = TypeObject("STRING", str)
BINARY: Final = TypeObject("BINARY", bytes, bytearray)
NUMBER: Final = TypeObject("NUMBER", int, float, bool, decimal.Decimal)
DATETIME: Final = TypeObject("DATETIME", datetime.date, datetime.time, datetime.datetime)
ROWID: Final = TypeObject("ROWID", int)

BinaryNull: Final = object()
"""As a parameter, the same as None."""

Binary = bytes
Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime


def TimestampFromTicks(ticks: float) -> datetime.datetime:
    """The local date and time, `ticks` seconds after the epoch."""
    return datetime.datetime.fromtimestamp(ticks)


def DateFromTicks(ticks: float) -> datetime.date:
    """The local date, `ticks` seconds after the epoch."""
    return TimestampFromTicks(ticks).date()


def TimeFromTicks(ticks: float) -> datetime.time:
    """The local time of day, `ticks` seconds after the epoch."""
    return TimestampFromTicks(ticks).time()
