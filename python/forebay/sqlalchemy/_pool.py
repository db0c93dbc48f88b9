"""SQLAlchemy's view of a Forebay pool."""

from typing import Any, cast

from sqlalchemy import exc
from sqlalchemy.pool import ConnectionPoolEntry, NullPool
from sqlalchemy.pool.base import _ConnectionRecord

import forebay

from ._lender import Lender

NO_LIMIT = 100_000  # the greatest `max_size`

# QueuePool's defaults, which programs have come to rely on.
_POOL_SIZE = 5
_MAX_OVERFLOW = 10


class CheckoutTimeout(exc.OperationalError, exc.TimeoutError):
    """No connection came in time. Handlers for a full pool and for a dead server both catch it."""


class ForebayPool(NullPool):
    """Keeps nothing: a checkout borrows from Forebay, and a checkin returns."""

    def __init__(
        self,
        creator: Any,
        pool_size: int | None = None,
        max_overflow: int | None = None,
        timeout: float | None = None,
        recycle: float = -1,
        use_lifo: bool = False,
        **arguments: Any,
    ) -> None:
        super().__init__(creator, **arguments)
        self._lender: Lender = cast("Any", self._dialect).lender
        self._lender.defaults["max_size"] = _POOL_SIZE + _MAX_OVERFLOW
        overrides = self._lender.overrides
        if pool_size is not None or max_overflow is not None:
            size = _POOL_SIZE if pool_size is None else pool_size
            overflow = _MAX_OVERFLOW if max_overflow is None else max_overflow
            overrides["max_size"] = NO_LIMIT if size == 0 or overflow < 0 else size + overflow
        if timeout is not None:
            overrides["timeout"] = timeout
        if recycle >= 0:
            overrides["max_lifetime"] = recycle or "1ms"  # to Forebay, 0 means never

    @property
    def forebay(self) -> "forebay.Pool | None":
        """The pool itself, from the first checkout until `dispose`."""
        return self._lender.pool

    def status(self) -> str:
        return "ForebayPool, not open" if self.forebay is None else repr(self.forebay)

    def dispose(self) -> None:
        self._lender.dispose()

    def _do_get(self) -> ConnectionPoolEntry:
        try:
            return _ConnectionRecord(self)
        except forebay.PoolTimeout as error:
            raise CheckoutTimeout(None, None, error) from error

    def _do_return_conn(self, record: ConnectionPoolEntry) -> None:
        if cast("_ConnectionRecord", record)._soft_invalidate_time:
            record.invalidate()
        record.close()
