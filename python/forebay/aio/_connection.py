"""Connections and cursors whose blocking methods are awaited."""

import asyncio
import functools
import sys
from collections.abc import Callable, Coroutine, Mapping
from datetime import timedelta
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from .. import _native
from .._errors import ProgrammingError
from ._calls import Calls, Commits
from ._forwarding import at_once, attribute

_P = ParamSpec("_P")
_T = TypeVar("_T")
_Method: TypeAlias = Callable[Concatenate[Any, _P], _T]
_Awaited: TypeAlias = Callable[Concatenate[Any, _P], Coroutine[Any, Any, _T]]

_ALL = sys.maxsize


def _awaited(
    method: _Method[_P, _T], commits: Commits = Commits.NEVER, ends: bool = False
) -> _Awaited[_P, _T]:
    @functools.wraps(method)
    async def call(self: Any, /, *arguments: _P.args, **keywords: _P.kwargs) -> _T:
        bound = functools.partial(method, self._sync, *arguments, **keywords)
        calls: Calls = self._calls
        return await calls.make(bound, commits, ends)

    return call


def _statement(method: _Method[_P, object], commits: Commits) -> _Awaited[_P, "Cursor"]:
    """For a cursor's method that gives it a new result. It gives the cursor."""

    @functools.wraps(method)
    async def call(self: "Cursor", /, *arguments: _P.args, **keywords: _P.kwargs) -> "Cursor":
        self._cut_short = False
        await self._make(functools.partial(method, self._sync, *arguments, **keywords), commits)
        return self

    return call


def _fetch(method: _Method[_P, _T], rows: Callable[..., object]) -> _Awaited[_P, _T]:
    """For a cursor's method that reads as many rows as `rows` says, given the same arguments."""

    @functools.wraps(method)
    async def call(self: "Cursor", /, *arguments: _P.args, **keywords: _P.kwargs) -> _T:
        sync = self._sync
        if self._cut_short:
            raise ProgrammingError(
                "24000", "no results to fetch: a call on the cursor was cancelled; execute again"
            )
        if not self._calls.unfinished and sync._holds(rows(sync, *arguments, **keywords)):
            return method(sync, *arguments, **keywords)
        bound = functools.partial(method, sync, *arguments, **keywords)
        return await self._make(bound, Commits.NEVER)

    return call


def _set_autocommit(conn: _native.Connection, on: bool) -> None:
    """For this borrow only. Switching it on commits what is open."""
    conn.autocommit = on


def _size_asked(cursor: _native.Cursor, size: int | None = None) -> int:
    return cursor.arraysize if size is None else size


class Cursor:
    """A `forebay.Cursor` for asyncio, from `Connection.execute` or `Connection.cursor`."""

    __module__ = "forebay.aio"
    __slots__ = ("__weakref__", "_calls", "_cut_short", "_sync", "connection")

    def __init__(self, connection: "Connection", sync: _native.Cursor) -> None:
        self.connection = connection
        self._calls = connection._calls
        self._sync = sync
        self._cut_short = False

    arraysize: int = attribute("arraysize")
    description: "_native._Description | None" = attribute("description")
    rowcount: int = attribute("rowcount")
    messages: list[tuple[str, str]] = attribute("messages")
    rows_as_dicts: bool = attribute("rows_as_dicts")

    cancel = at_once(_native.Cursor.cancel)
    execute = _statement(_native.Cursor.execute, Commits.IN_AUTOCOMMIT)
    executemany = _statement(_native.Cursor.executemany, Commits.IN_AUTOCOMMIT_BY_PARTS)
    fetchone = _fetch(_native.Cursor.fetchone, lambda _: 1)
    fetchmany = _fetch(_native.Cursor.fetchmany, _size_asked)
    fetchall = _fetch(_native.Cursor.fetchall, lambda _: _ALL)
    fetchval = _fetch(_native.Cursor.fetchval, lambda _: 1)
    skip = _fetch(_native.Cursor.skip, lambda _, count: count)
    nextset = _fetch(_native.Cursor.nextset, lambda _: _ALL)
    fetch_arrow = _fetch(_native.Cursor.fetch_arrow, lambda _: _ALL)

    async def close(self) -> None:
        """Drops the rows not yet fetched."""
        if not self._calls.unfinished and self._sync._holds(_ALL):
            self._sync.close()
        else:
            await self._make(self._sync.close, Commits.NEVER)

    async def _make(self, function: Callable[[], _T], commits: Commits) -> _T:
        try:
            return await self._calls.make(function, commits)
        except asyncio.CancelledError:
            # Rows may have gone with it, and no later fetch must pass the rest off as the whole.
            self._cut_short = True
            raise

    def __aiter__(self) -> "Cursor":
        return self

    async def __anext__(self) -> _native.Row:
        row = await self.fetchone()
        if row is None:
            raise StopAsyncIteration
        return row

    async def __aenter__(self) -> "Cursor":
        return self

    async def __aexit__(self, kind: object, *exception: object) -> None:
        if kind is not GeneratorExit:  # under which it may not be possible to await
            await self.close()

    def __del__(self) -> None:
        if not self._sync._holds(_ALL):
            self._calls.dropped.append(self._sync)


class Connection:
    """A `forebay.Connection` for asyncio, from `Pool.acquire`."""

    __module__ = "forebay.aio"
    __slots__ = ("__weakref__", "_calls", "_seen", "_sync")

    def __init__(self, sync: _native.Connection, used: bool = False) -> None:
        self._sync = sync
        self._calls = Calls(sync, used)
        # In a scope, reading the labels would wait behind other tasks, so these stand in for them.
        self._seen: tuple[dict[str, str], dict[str, str]] = {}, {}

    def _look_at_labels(self) -> None:
        """Not for the loop: the first look replaces a dead connection."""
        self._seen = self._sync.labels, self._sync.unmatched_labels

    id: int = attribute("id")
    node: str | None = attribute("node")
    closed: bool = attribute("closed")
    timeout: float = attribute("timeout")

    cancel = at_once(_native.Connection.cancel)
    commit = _awaited(_native.Connection.commit, Commits.ALWAYS)
    rollback = _awaited(_native.Connection.rollback)
    set_autocommit = _awaited(_set_autocommit, Commits.ALWAYS)
    getinfo = _awaited(_native.Connection.getinfo)
    discard = _awaited(_native.Connection.discard, ends=True)

    @property
    def autocommit(self) -> bool:
        return not self._is_shared() and self._between_calls().autocommit

    @property
    def labels(self) -> dict[str, str]:
        return self._seen[0].copy() if self._is_shared() else self._between_calls().labels

    @property
    def unmatched_labels(self) -> dict[str, str]:
        return self._seen[1].copy() if self._is_shared() else self._between_calls().unmatched_labels

    async def set_labels(self, labels: Mapping[str, str | None], /) -> None:
        """Adds to the labels. A value of None removes one."""

        def change() -> None:
            self._sync.set_labels(labels)
            self._look_at_labels()

        await self._calls.make(change, Commits.NEVER)

    async def close(self, labels: Mapping[str, str | None] | None = None) -> None:
        """Rolls back, sets any labels, and returns it to its pool."""
        if labels is not None or not self._close_at_once():
            close = functools.partial(self._sync.close, labels)
            await self._calls.make(close, Commits.NEVER, ends=True)

    def _close_at_once(self) -> bool:
        return not self._calls.unfinished and self._sync._close_at_once()

    def _is_shared(self) -> bool:
        return bool(self._sync._transaction) and not self.closed

    def _between_calls(self) -> _native.Connection:
        """For a property that takes a turn on the connection, but asks no server."""
        if self._calls.unfinished and not self.closed:
            raise ProgrammingError(
                "HY010", "this cannot be read while another task has a call on the connection"
            )
        return self._sync

    def cursor(self) -> Cursor:
        """Makes a cursor."""
        return Cursor(self, self._sync.cursor())

    async def execute(
        self, sql: str, /, *parameters: object, timeout: float | timedelta | None = None
    ) -> Cursor:
        """Runs a statement on a new cursor, and gives that cursor."""
        return await self.cursor().execute(sql, *parameters, timeout=timeout)

    async def __aenter__(self) -> "Connection":
        self._sync.__enter__()
        return self

    async def __aexit__(self, kind: object, *exception: object) -> None:
        """Commits, or rolls back after an exception; then returns the connection."""
        if self._sync._transaction and (kind is not None or not self._calls.unfinished):
            self._sync.__exit__(kind)  # in a scope it commits nothing, and never blocks
        elif kind is GeneratorExit:  # under which it may not be possible to await
            self._calls.end_in_background()
        elif not self._close_at_once():
            commits = Commits.ALWAYS if kind is None else Commits.NEVER
            await self._calls.make(functools.partial(self._sync.__exit__, kind), commits, ends=True)

    def __del__(self, is_finalizing: Callable[[], bool] = sys.is_finalizing) -> None:
        # At exit no thread can run, and the end of the process rolls back.
        if not self._sync.closed and not is_finalizing():
            self._calls.end_in_background()

    def __repr__(self) -> str:
        state = "returned" if self.closed else "borrowed"
        return f"<forebay.aio.Connection at {id(self):#x}, {state}>"
