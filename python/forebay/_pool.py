"""The pool. `acquire` is in its native base, for speed."""

import enum
import os
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, TypeVar

from . import _native
from ._admin import Advice, advice_for
from ._callbacks import Callbacks, require_callable, take_hooks
from ._errors import Error
from ._nodes import STATES, Node, NodeEvent
from ._options import Assignments, Option, assignments, encode
from ._run import Attempts, finished
from ._stats import Stats

_Self = TypeVar("_Self", bound="BasePool[Any]")
_Lent = TypeVar("_Lent")
_T = TypeVar("_T")

# The default timeouts of `wait_ready` and `close`.
READY_SECONDS = 30
CLOSE_SECONDS = 5

# The object of each pool, by handle; and those that last until they are closed.
known: "weakref.WeakValueDictionary[int, BasePool[Any]]" = weakref.WeakValueDictionary()
kept: "dict[int, BasePool[Any]]" = {}
# Held from the opening of a pool until its object is known, and while one is looked up.
lock = threading.RLock()
os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def _address(address: object) -> bytes:
    if not isinstance(address, str):
        raise TypeError(f'address must be a str such as "db1:5432", not {type(address).__name__}')
    return encode("address", address)


class Holds(enum.IntEnum):
    """What a pool lends."""

    CONNECTIONS = 0
    OBJECTS = 1
    ADDRESSES = 2  # of what an adapter in C has made


class BasePool(_native.PoolBase[_Lent]):
    """What pools of connections and of objects have in common."""

    def _open(
        self,
        opener: Callable[[Assignments], int],
        options: Mapping[str, Option],
        callbacks: Callbacks,
    ) -> None:
        if self._handle:
            raise TypeError("a pool opens only once; make a new one")
        plain, hooks = take_hooks(options)
        texts = assignments(plain)
        named = any(name.strip().lower() == b"name" and text for name, text in texts)
        with lock:
            self._adopt(opener(texts), callbacks, keep=named)
            callbacks.install(self, hooks)

    def _adopt(self, handle: int, callbacks: Callbacks, keep: bool) -> None:
        self._handle, self._owned = handle, not keep
        self._callbacks = callbacks
        self._at_close: Stats | None = None
        self._name = callbacks.pool_name = _native.name(handle)
        known[handle] = self
        if keep:
            kept[handle] = self

    def _explained(self, error: Error) -> Error:
        return self._callbacks.explained(error)

    @property
    def name(self) -> str:
        """The `name` option, or the one that Forebay chose."""
        return self._name

    @property
    def ready(self) -> bool:
        """Whether `prewarm` connections have opened."""
        return self.stats().ready

    def wait_ready(self, timeout: float | timedelta | None = None) -> None:
        """Waits until the pool is ready, by default for 30 s, or raises why it is not."""
        try:
            _native.wait_ready(self._handle, READY_SECONDS if timeout is None else timeout)
        except Error as error:
            explained = self._explained(error)
        else:
            return
        raise explained

    def stats(self) -> Stats:
        """The pool's sizes and counters, also after it has closed."""
        try:
            ready, suspended, *counts = _native.stats(self._handle)
            nodes = {node.address: node.size for node in self.nodes()}
        except Error:
            # The library forgets a closed pool in time.
            if self._at_close is None:
                raise
            return self._at_close
        return Stats(bool(ready), bool(suspended), *counts, nodes=nodes)

    def advice(self) -> list[Advice]:
        """What the pool's recent use says of its settings. Empty if there is nothing to say."""
        return advice_for(self._handle)

    def configure(self, /, **options: Option) -> None:
        """Changes the given options, all or none. `None` restores a default."""
        plain, hooks = take_hooks(options)
        texts = assignments(plain)
        with lock:
            _native.configure(self._handle, texts)
            self._callbacks.install(self, hooks)

    def refresh(self) -> None:
        """Replaces every connection in the background, while the others serve."""
        _native.refresh(self._handle)

    def purge(self) -> None:
        """Closes idle connections now and lent ones on return; the pool then refills."""
        _native.purge(self._handle)

    def suspend(self) -> None:
        """Makes borrowers wait until `resume`. Lent connections go on working."""
        _native.suspend(self._handle)

    def resume(self) -> None:
        """Serves borrowers again."""
        _native.resume(self._handle)

    def nodes(self) -> list[Node]:
        """The pool's nodes, with their states. Empty if it has none."""
        return [
            Node(address, STATES[state], reason.decode(errors="backslashreplace"), size, in_use)
            for address, state, reason, size, in_use in _native.nodes(self._handle)
        ]

    def node_up(self, address: str) -> None:
        """Adds the node at `host:port`, or ends its `node_down`. Connections move to it."""
        _native.node_up(self._handle, _address(address))

    def node_down(self, address: str, drain: bool = False) -> None:
        """Lends nothing more of the node. Work on it gets `ConnectionLost`, unless `drain`."""
        _native.node_down(self._handle, _address(address), bool(drain))

    def on_node(self, callback: Callable[[NodeEvent], object] | None) -> None:
        """Calls `callback`, on a thread of Forebay's, at each change of a node. None removes it."""
        hook = None if callback is None else require_callable("callback", callback)
        with lock:
            self._callbacks.install(self, {"on_node": hook})

    def close(self, timeout: float | timedelta | None = None) -> None:
        """Refuses new borrows, and waits, by default for 5 s, for the connections to close.

        Those still lent then go on working, and close on return.
        """
        try:
            _native.close(self._handle, CLOSE_SECONDS if timeout is None else timeout)
        finally:
            kept.pop(self._handle, None)
            self._at_close = self.stats()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        stats = self.stats()
        kind = "Pool" if self._holds == Holds.CONNECTIONS else "ObjectPool"
        return f"<forebay.{kind} {self.name!r} size={stats.size} in_use={stats.in_use}>"


class Pool(BasePool[_native.Connection]):
    """A pool of connections to one database, which open in the background."""

    __module__ = "forebay"

    def __init__(self, connection_string: str, **options: Option) -> None:
        self._open(_native.open, {"connection_string": connection_string} | options, Callbacks())

    def run(
        self,
        function: Callable[[_native.Connection], _T],
        *,
        timeout: float | timedelta | None = None,
        **request: str | Mapping[str, str] | None,
    ) -> _T:
        """Runs `function(conn)` as one transaction, commits, and gives its result.

        After a lost connection, a deadlock or a serialization failure it starts again, until
        `timeout`, unless anything may have been committed. The other keywords are `acquire`'s.
        """
        require_callable("function", function)
        attempts = Attempts(self, timeout)
        while True:
            with (
                attempts,
                self._acquire_for_caller(attempts.time_left(), **request) as conn,
                attempts.on(conn),
            ):
                return finished(function(conn))
            time.sleep(attempts.pause)
