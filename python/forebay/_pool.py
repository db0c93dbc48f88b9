"""The pool. `acquire` is in its native base, for speed."""

from datetime import timedelta
from typing import TypeVar

from . import _native
from ._errors import Error
from ._options import Option, assignments
from ._stats import Stats

_Self = TypeVar("_Self", bound="Pool")


class Pool(_native.PoolBase):
    """A pool of connections to one database, which open in the background."""

    __module__ = "forebay"

    def __init__(self, connection_string: str, **options: Option) -> None:
        if self._handle:
            raise TypeError("a Pool opens only once; make a new one")
        self._handle = _native.open(assignments({"connection_string": connection_string} | options))
        self._name = _native.name(self._handle)
        self._at_close: Stats | None = None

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
        _native.wait_ready(self._handle, timeout)

    def stats(self) -> Stats:
        """The pool's sizes and counters, also after it has closed."""
        try:
            ready, suspended, *counts = _native.stats(self._handle)
        except Error:
            # The library forgets a closed pool in time.
            if self._at_close is None:
                raise
            return self._at_close
        return Stats(bool(ready), bool(suspended), *counts)

    def configure(self, **options: Option) -> None:
        """Changes the given options, all or none. `None` restores a default."""
        _native.configure(self._handle, assignments(options))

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

    def close(self, timeout: float | timedelta | None = None) -> None:
        """Refuses new borrows, and waits, by default for 5 s, for the connections to close.

        Those still lent then go on working, and close on return.
        """
        try:
            _native.close(self._handle, timeout)
        finally:
            self._at_close = self.stats()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        stats = self.stats()
        return f"<forebay.Pool {self.name!r} size={stats.size} in_use={stats.in_use}>"
