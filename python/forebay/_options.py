"""Writes keyword options as the text that the library's option table reads."""

import math
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import TypeAlias

from ._errors import ProgrammingError

Login: TypeAlias = str | Sequence[str | None] | Mapping[str, str | None]
Option: TypeAlias = (
    str
    | bool
    | int
    | float
    | timedelta
    | os.PathLike[str]
    | Sequence[str]
    | Mapping[str, Login | float]
    | Callable[..., object]
    | None
)
Assignments: TypeAlias = list[tuple[bytes, bytes | None]]

# The options that take several values.
LISTS = ("init_sql", "nodes", "discovery_url")


def assignments(options: Mapping[str, Option]) -> Assignments:
    """A name and a text for each option, each item of a list and each entry of a table."""
    pairs: Assignments = []
    for name, value in options.items():
        encoded = encode("an option's name", name)
        if isinstance(value, Mapping):
            pairs.append((encoded, None))
            pairs += [(encoded + b"." + key, text) for key, text in _entries(name, value)]
            continue
        items: Sequence[object] = [value]
        if name in LISTS and isinstance(value, list | tuple):
            items = value or [None]
        pairs += [(encoded, None if it is None else encode(name, _text(name, it))) for it in items]
    return pairs


def encode_login(login: object) -> tuple[bytes, ...]:
    """The user, and the password if there is one."""
    parts: Sequence[object] = ()
    match login:
        case str():
            parts = [login]
        case [user, password]:
            parts = [user, password]
        case {"user": user, **rest} if rest.keys() <= {"password"}:
            parts = [user, rest.get("password")]
    match parts:
        case [str(user)] | [str(user), None]:
            return (encode("a principal's user", user),)
        case [str(user), str(password)]:
            return encode("a principal's user", user), encode("a principal's password", password)
    raise TypeError(
        'a login in principals must be "user", ("user", "password") or '
        '{"user": "...", "password": "..."}, all as str'
    )


def _entries(name: str, table: Mapping[str, object]) -> Iterator[tuple[bytes, bytes]]:
    for key, value in table.items():
        if not isinstance(key, str):
            raise TypeError(f"a key of {name} must be a str, not {type(key).__name__}")
        encoded = encode(f"a key of {name}", key)
        if name == "principals":
            for part, text in zip((b".user", b".password"), encode_login(value), strict=False):
                yield encoded + part, text
        else:
            yield encoded, encode(name, _text(name, value))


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


def encode(name: str, text: str) -> bytes:
    # The text may be a secret, so no error carries it, not even as its context.
    if "\0" not in text:
        try:
            return text.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            pass
    raise ProgrammingError("HY024", f"{name} must not hold a NUL or a lone surrogate")
