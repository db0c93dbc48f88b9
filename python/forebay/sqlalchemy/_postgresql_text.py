"""PostgreSQL's text forms of arrays, ranges and intervals, which is how the driver carries them."""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from sqlalchemy.dialects.postgresql import Range

from ._types import Processor, unreadable

_QUOTED = r'"[^"\\]*(?:(?:\\.|"")[^"\\]*)*"'
_ARRAY_TOKEN = re.compile(rf'[{{}}]|{_QUOTED}|[^{{}},"]+', re.DOTALL)
_RANGE = re.compile(rf'([\[(])({_QUOTED}|[^,"]*),({_QUOTED}|[^\])"]*)([\])])', re.DOTALL)
_ESCAPE = re.compile(r'\\(.)|"(")', re.DOTALL)
_INTERVAL = re.compile(
    r"(?:([+-]?\d+) years? ?)?(?:([+-]?\d+) mons? ?)?(?:([+-]?\d+) days? ?)?"
    r"(?:([+-]?)(\d+):(\d\d):(\d\d)(?:\.(\d{1,6}))?)?"
)


def write_array(items: Iterable[Any]) -> str:
    return "{" + ",".join(map(_write_item, items)) + "}"


def read_array(text: str, read_item: Processor) -> list[Any]:
    if not text.startswith(("{", "[")):  # the catalogue's int2vector or oidvector
        return [read_item(item) for item in text.split()]
    nest: list[list[Any]] = [[]]
    # Bounds may come first, as in [0:1]={7,8}.
    for token in _ARRAY_TOKEN.findall(text, text.index("{")):
        if token == "{":
            nest.append([])
        elif token == "}":
            finished = nest.pop()
            nest[-1].append(finished)
        else:
            nest[-1].append(None if token == "NULL" else read_item(_unquoted(token)))
    outermost: list[Any] = nest[0][0]
    return outermost


def write_range(value: Any) -> Any:
    if not isinstance(value, Range):
        return value
    if value.empty:
        return "empty"
    lower, upper = ("" if end is None else _write_item(end) for end in (value.lower, value.upper))
    return f"{value.bounds[0]}{lower},{upper}{value.bounds[1]}"


def read_ranges(text: str, read_end: Processor) -> list[Range[Any]]:
    """The ranges of a multirange, or the one of a range; none if it is empty."""
    return [
        Range(
            read_end(_unquoted(lower)) if lower else None,
            read_end(_unquoted(upper)) if upper else None,
            bounds=opening + closing,
        )
        for opening, lower, upper, closing in _RANGE.findall(text)
    ]


def write_interval(value: Any) -> Any:
    if not isinstance(value, timedelta):
        return value
    # With every sign written, each IntervalStyle reads it alike.
    return f"{value.days:+} days +{value.seconds}.{value.microseconds:06} seconds"


def read_interval(text: str) -> timedelta:
    """As in psycopg, a year has 365 days and a month has 30."""
    found = _INTERVAL.fullmatch(text)
    if found is None:
        raise unreadable("an interval in the IntervalStyle 'postgres'", text)
    years, months, days, sign, hours, minutes, seconds, fraction = found.groups("0")
    time = timedelta(
        hours=int(hours),
        minutes=int(minutes),
        seconds=int(seconds),
        microseconds=int(fraction.ljust(6, "0")),
    )
    whole_days = timedelta(int(years) * 365 + int(months) * 30 + int(days))
    return whole_days - time if sign == "-" else whole_days + time


def _write_item(item: Any) -> str:
    match item:
        case None:
            return "NULL"
        case list() | tuple():
            return write_array(item)
        case bytes() | bytearray() | memoryview():
            text = "\\x" + item.hex()
        case str():
            text = item
        case _:
            text = str(item)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _unquoted(token: str) -> str:
    return _ESCAPE.sub(r"\1\2", token[1:-1]) if token.startswith('"') else token
