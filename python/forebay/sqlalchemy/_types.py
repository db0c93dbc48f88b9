"""Types that more than one dialect passes as text."""

import datetime
import re
import uuid
from collections.abc import Callable
from typing import Any, TypeAlias

from sqlalchemy import types

import forebay

Processor: TypeAlias = Callable[[Any], Any]


def unless_null(convert: Processor) -> Processor:
    return lambda value: None if value is None else convert(value)


def unreadable(kind: str, text: str) -> forebay.DataError:
    return forebay.DataError("22018", f"{text[:80]!r} cannot be read as {kind}; cast it to text")


def read_temporal(kind: type[datetime.date | datetime.time], text: str) -> Any:
    """Reads what a server prints for a date, a time or a timestamp."""
    # Python 3.10 reads only fractions of 3 or 6 digits, and offsets with minutes.
    iso = re.sub(r"\.(\d+)", lambda found: f".{found[1]:0<6.6}", text)
    iso = re.sub(r"(:[\d.]+) ?([+-]\d\d)(:\d\d)?", lambda m: m[1] + m[2] + (m[3] or ":00"), iso)
    try:
        return kind.fromisoformat(iso)
    except ValueError:
        raise unreadable(f"a {kind.__name__}", text) from None


class ZonedAsText(types.TypeEngine[Any]):
    """For a time or timestamp with an offset that ODBC has no type for."""

    def bind_processor(self, dialect: Any) -> Processor:
        return lambda value: value if getattr(value, "tzinfo", None) is None else str(value)

    def result_processor(self, dialect: Any, coltype: object) -> Processor | None:
        kind = self.python_type
        return unless_null(lambda text: read_temporal(kind, text)) if coltype is str else None


class Uuid(types.Uuid[Any]):
    render_bind_cast = True

    def bind_processor(self, dialect: Any) -> Processor | None:
        return unless_null(str) if self.native_uuid else super().bind_processor(dialect)

    def result_processor(self, dialect: Any, coltype: object) -> Processor:
        if self.as_uuid:
            return unless_null(lambda value: uuid.UUID(str(value)))
        return unless_null(lambda value: str(uuid.UUID(str(value))))
