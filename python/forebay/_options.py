"""Writes keyword options as the text that the library's option table reads."""

import math
import os
from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import TypeAlias

from ._errors import ProgrammingError

Option: TypeAlias = str | bool | int | float | timedelta | os.PathLike[str] | Sequence[str] | None


def assignments(options: Mapping[str, Option]) -> list[tuple[bytes, bytes | None]]:
    """A name and a text for each option, and for each statement of `init_sql`."""
    pairs = []
    for name, value in options.items():
        items: Sequence[object] = [value]
        if name == "init_sql" and isinstance(value, list | tuple):
            items = value or [None]
        for item in items:
            text = None if item is None else _encode(name, _text(name, item))
            pairs.append((_encode("an option's name", name), text))
    return pairs


def _text(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    match value:
        case str():
            return value
        case bool():
            return "true" if value else "false"
        case int():
            return format(Decimal(value), "f")
        case float():
            return "-1" if value == math.inf else format(Decimal(repr(float(value))), "f")
        case os.PathLike():
            return os.fsdecode(value)
    raise TypeError(
        f"{name} cannot be a {type(value).__name__}: give text, a number, a bool, a timedelta, "
        "a path, or None for the default"
    )


def _encode(name: str, text: str) -> bytes:
    # The text may be a secret, so no error carries it, not even as its context.
    if "\0" not in text:
        try:
            return text.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            pass
    raise ProgrammingError("HY024", f"{name} must not hold a NUL or a lone surrogate")
