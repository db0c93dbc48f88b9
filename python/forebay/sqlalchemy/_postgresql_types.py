"""PostgreSQL's types that ODBC carries as text."""

import datetime
from decimal import Decimal
from functools import partial
from typing import Any

from sqlalchemy import types
from sqlalchemy.dialects import postgresql
from sqlalchemy.dialects.postgresql import ranges

from . import _postgresql_text as text
from ._types import Processor, Uuid, ZonedAsText, read_temporal, unless_null, unreadable


def _read_bytes(written: str) -> bytes:
    if not written.startswith("\\x"):
        raise unreadable("bytes in the bytea_output 'hex'", written)
    return bytes.fromhex(written[2:])


_read_date = partial(read_temporal, datetime.date)
_read_timestamp = partial(read_temporal, datetime.datetime)

# What the driver would have made of an element, had it been a column. The rest stay text.
_ELEMENT_READERS: list[tuple[Any, Processor]] = [
    (types.Integer | postgresql.OID, int),
    (types.Float, float),
    (types.Numeric, Decimal),
    (types.Boolean, "t".__eq__),
    (types.LargeBinary, _read_bytes),
    (types.DateTime, _read_timestamp),
    (types.Date, _read_date),
]

# By the start of the type's name.
_BOUND_READERS: dict[str, Processor] = {
    "INT": int,
    "NUM": Decimal,
    "DATE": _read_date,
    "TS": _read_timestamp,
}


def _bound_reader(kind: Any) -> Processor:
    name = kind.__visit_name__
    return next((read for start, read in _BOUND_READERS.items() if name.startswith(start)), str)


class _Array(postgresql.ARRAY[Any]):
    render_bind_cast = True

    def bind_processor(self, dialect: Any) -> Processor:
        process_items: Any = super().bind_processor(dialect)
        return unless_null(lambda items: text.write_array(process_items(items)))

    def result_processor(self, dialect: Any, coltype: object) -> Processor:
        process_items = super().result_processor(dialect, coltype)
        element = self.item_type.dialect_impl(dialect)
        while isinstance(element, types.TypeDecorator):
            element = element.impl_instance
        read = next((read for kind, read in _ELEMENT_READERS if isinstance(element, kind)), str)
        return unless_null(lambda written: process_items(text.read_array(written, read)))


class _Interval(postgresql.INTERVAL):
    render_bind_cast = True

    @classmethod
    def adapt_emulated_to_native(cls, impl: Any, **unused: Any) -> Any:  # type: ignore[override]
        return cls(precision=impl.second_precision)

    def bind_processor(self, dialect: Any) -> Processor:
        return text.write_interval

    def result_processor(self, dialect: Any, coltype: object) -> Processor | None:
        return unless_null(text.read_interval) if coltype is str else None


class _Range(ranges.AbstractSingleRangeImpl[Any]):
    def bind_processor(self, dialect: Any) -> Processor:
        return text.write_range

    def result_processor(self, dialect: Any, coltype: object) -> Processor:
        read = _bound_reader(self)
        empty: ranges.Range[Any] = ranges.Range(empty=True)
        return unless_null(lambda written: next(iter(text.read_ranges(written, read)), empty))


class _MultiRange(ranges.AbstractMultiRangeImpl[Any]):
    def bind_processor(self, dialect: Any) -> Processor:
        def write(value: Any) -> Any:
            if value is None or isinstance(value, str):
                return value
            return "{" + ",".join(map(text.write_range, value)) + "}"

        return write

    def result_processor(self, dialect: Any, coltype: object) -> Processor:
        read = _bound_reader(self)
        return unless_null(lambda written: ranges.MultiRange(text.read_ranges(written, read)))


class _String(types.String):
    # The server cannot infer a type in calls such as concat(?), so SQLAlchemy gives its own.
    render_bind_cast = True


class _Time(ZonedAsText, types.Time):
    pass


class _Numeric(types.Numeric[Any]):
    def result_processor(self, dialect: Any, coltype: object) -> Any:
        if self.asdecimal and coltype is float:
            scale = self._effective_decimal_return_scale
            return unless_null(lambda number: Decimal(f"{number:.{scale}f}"))
        return super().result_processor(dialect, coltype)


COLSPECS: dict[Any, Any] = {
    types.ARRAY: _Array,
    types.Float: types.Float,  # in SQLAlchemy 2.0, it would count as a Numeric
    types.Interval: _Interval,
    types.Numeric: _Numeric,
    types.String: _String,
    types.Time: _Time,
    types.UUID: Uuid,
    types.Uuid: Uuid,
    postgresql.CITEXT: postgresql.CITEXT,
    postgresql.INTERVAL: _Interval,
    ranges.AbstractMultiRange: _MultiRange,
    ranges.AbstractSingleRange: _Range,
}
