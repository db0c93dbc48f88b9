"""The pool, whose waiters are futures."""

import asyncio
import functools
import math
import os
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator, Mapping
from datetime import timedelta
from typing import Any, TypeAlias, TypeVar

from .. import _native, _pool
from .._errors import PoolTimeout
from .._manager import get_pool
from .._options import Option
from .._run import Attempts, finished
from ._connection import Connection
from ._desk import Job, current_desk, new_ticket
from ._forwarding import at_once, attribute
from ._threads import Lane

_T = TypeVar("_T")
_Timeout: TypeAlias = float | timedelta | None

_POLL_SECONDS = 0.005
# Principals are mapped before there is a borrow, so nothing else bounds the threads for that.
_MOST_MAPPINGS_AT_ONCE = 16

_mapping_lane = Lane(_MOST_MAPPINGS_AT_ONCE)
os.register_at_fork(after_in_child=lambda: _mapping_lane.start_afresh(_MOST_MAPPINGS_AT_ONCE))


async def _call_back(lane: Lane, function: Callable[[], _T]) -> _T:
    """Makes a call that runs a user's callback. A cancel leaves it to end, and drops its result."""
    job = Job(function)
    try:
        lane.submit(job.run)
        await job.ended()
        return job.outcome()
    finally:
        del job  # or a traceback would keep the result


def _finish_slowly(wait: _native.Wait, has_labels: bool) -> Connection:
    conn = Connection(wait.finish_slowly(), used=True)
    if has_labels:
        conn._look_at_labels()
    return conn


async def _borrow(wait: _native.Wait, timeout: _Timeout, request: dict[str, Any]) -> Connection:
    maps_principal = request.get("principal") is not None
    if not maps_principal and (lent := wait.attempt(timeout, **request)):
        return Connection(lent)
    desk, ticket = current_desk(), new_ticket()
    served = desk.expect(ticket)
    desk.waits.add(wait)
    try:
        if maps_principal:
            start = functools.partial(wait.start, desk.mailbox, ticket, timeout, **request)
            await _call_back(_mapping_lane, start)
        else:
            wait.start(desk.mailbox, ticket, timeout, **request)
        await served
        has_labels = bool(request.get("labels"))
        if has_labels or _native.current_transaction() is not None:
            return await _call_back(Lane(), functools.partial(_finish_slowly, wait, has_labels))
        return Connection(wait.finish())
    finally:
        wait.cancel()
        desk.waits.remove(wait)
        desk.expected.pop(ticket, None)


class Acquiring(Coroutine[Any, Any, Connection]):
    """What `Pool.acquire` gives: await it, or enter it with `async with`."""

    __slots__ = ("_borrow", "_conn")

    def __init__(self, borrow: Coroutine[Any, Any, Connection]) -> None:
        self._borrow = borrow

    def send(self, value: Any, /) -> Any:
        return self._borrow.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._borrow.throw(*exception)

    def close(self) -> None:
        self._borrow.close()

    def __await__(self) -> Generator[Any, Any, Connection]:
        return self._borrow.__await__()

    async def __aenter__(self) -> Connection:
        self._conn = await self._borrow
        if self._conn._sync._transaction:
            self._conn._sync.__enter__()
        return self._conn

    def __aexit__(self, *exception: object) -> Coroutine[Any, Any, None]:
        return self._conn.__aexit__(*exception)


def _deadline(timeout: _Timeout, default: float) -> float:
    milliseconds = _native.milliseconds(default if timeout is None else timeout)
    return math.inf if milliseconds < 0 else time.monotonic() + milliseconds / 1000


class Pool:
    """A `forebay.Pool` for asyncio. It belongs to no loop: any number may use it, on any thread."""

    __module__ = "forebay.aio"

    def __init__(self, connection_string: str, **options: Option) -> None:
        self._sync = _pool.Pool(connection_string, **options)

    @classmethod
    def wrap(cls, pool: _pool.Pool | str) -> "Pool":
        """The same connections as an open pool's, which is given itself or by name."""
        sync = get_pool(pool) if isinstance(pool, str) else pool
        if not isinstance(sync, _pool.Pool):
            raise TypeError(f"wrap() takes a forebay.Pool or its name, not {type(sync).__name__}")
        self = cls.__new__(cls)
        self._sync = sync
        return self

    @property
    def sync(self) -> _pool.Pool:
        """The same pool, for threads."""
        return self._sync

    name: str = attribute("name")
    ready: bool = attribute("ready")

    stats = at_once(_pool.Pool.stats)
    configure = at_once(_pool.Pool.configure)
    refresh = at_once(_pool.Pool.refresh)
    purge = at_once(_pool.Pool.purge)
    suspend = at_once(_pool.Pool.suspend)
    resume = at_once(_pool.Pool.resume)
    nodes = at_once(_pool.Pool.nodes)
    advice = at_once(_pool.Pool.advice)
    node_up = at_once(_pool.Pool.node_up)
    node_down = at_once(_pool.Pool.node_down)
    on_node = at_once(_pool.Pool.on_node)

    def acquire(
        self, timeout: _Timeout = None, **request: str | bool | Mapping[str, str] | None
    ) -> Acquiring:
        """Borrows. It takes the arguments of `forebay.Pool.acquire`."""
        return Acquiring(_borrow(_native.Wait(self._sync), timeout, request))

    async def run(
        self,
        function: Callable[[Connection], Awaitable[_T]],
        *,
        timeout: _Timeout = None,
        **request: str | Mapping[str, str] | None,
    ) -> _T:
        """As `forebay.Pool.run`, for an async function."""
        attempts = Attempts(self._sync, timeout)
        while True:
            with attempts:
                wait = _native.Wait(self._sync)
                async with await _borrow(wait, attempts.time_left(), request) as conn:
                    with attempts.on(conn._sync):
                        return finished(await function(conn))
            await asyncio.sleep(attempts.pause)

    async def wait_ready(self, timeout: _Timeout = None) -> None:
        """Waits until the pool is ready, by default for 30 s, or raises why it is not."""
        deadline = _deadline(timeout, _pool.READY_SECONDS)
        while True:
            try:
                return self._sync.wait_ready(0)
            except PoolTimeout:
                if time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(_POLL_SECONDS)

    async def close(self, timeout: _Timeout = None) -> None:
        """Refuses new borrows, and waits, by default for 5 s, for the connections to close."""
        deadline = _deadline(timeout, _pool.CLOSE_SECONDS)
        self._sync.close(0)
        while ((stats := self.stats()).size or stats.closing) and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS)
        self._sync.close(0)  # which keeps the last statistics

    async def __aenter__(self) -> "Pool":
        return self

    async def __aexit__(self, kind: object, *exception: object) -> None:
        await self.close(0 if kind is GeneratorExit else None)

    def __repr__(self) -> str:
        return repr(self._sync).replace("forebay.", "forebay.aio.", 1)
