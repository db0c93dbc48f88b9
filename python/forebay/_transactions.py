"""Scopes as decorators, the decision log, and recovery. The scope itself is native, for speed."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from . import _native
from ._options import assignments

# A child has none of its parent's transactions, and `multiprocessing` starts it inside the scope.
os.register_at_fork(after_in_child=_native.forget_scopes)


@dataclass(frozen=True, slots=True)
class InDoubt:
    """A prepared branch that recovery could not settle; with no `xid`, a pool it could not ask."""

    pool: str
    xid: str
    reason: str


@dataclass(frozen=True, slots=True)
class Recovery:
    """How many branches one pass of recovery finished, and what it left."""

    committed: int
    rolled_back: int
    in_doubt: tuple[InDoubt, ...]


InDoubt.__module__ = Recovery.__module__ = "forebay"


def configure_transactions(
    *, log: str | None, recovery_interval: float | timedelta | str | None = None
) -> None:
    """Names the decision log by its connection string, and starts recovery in the background."""
    _native.configure_transactions(
        assignments({"log": log, "recovery_interval": recovery_interval})
    )


def recover() -> Recovery:
    """Finishes the two-phase commits that any process has left in doubt, in every open xa pool."""
    return _recovery_of(*_native.recover())


def last_recovery() -> Recovery:
    """The latest pass of recovery, in the background or not. It reaches no server."""
    return _recovery_of(*_native.last_recovery())


def _recovery_of(committed: int, rolled_back: int, doubts: list[tuple[str, str, str]]) -> Recovery:
    return Recovery(committed, rolled_back, tuple(InDoubt(*doubt) for doubt in doubts))


def decorate(scope: _native.Transaction, function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives each call of `function` a new scope like `scope`."""
    if not callable(function):
        raise TypeError(f"a transaction decorates a function, not a {type(function).__name__}")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("a transaction cannot decorate a generator, whose body would run after it")

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        with scope._again():
            result = function(*arguments, **keywords)
            if inspect.iscoroutine(result):
                result.close()
                raise TypeError(
                    "the function gave a coroutine, whose work would come after the commit; put "
                    "the transaction's decorator directly on the `async def`"
                )
            return result

    @functools.wraps(function)
    async def call_async(*arguments: object, **keywords: object) -> object:
        async with scope._again():
            return await function(*arguments, **keywords)

    return call_async if inspect.iscoroutinefunction(function) else call
