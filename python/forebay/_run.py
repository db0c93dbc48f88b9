"""The attempts of one `run`. The library decides what is tried again, and when."""

import contextlib
import inspect
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, TypeVar

from . import _native
from ._errors import Error, PoolTimeout, status_of

_T = TypeVar("_T")


def finished(result: _T) -> _T:
    """Refuses a function whose body has yet to run: an empty transaction would be committed."""
    if inspect.iscoroutine(result) or inspect.isgenerator(result):
        result.close()
        raise TypeError(
            f"the function gave a {type(result).__name__}, whose work would come after the commit"
        )
    return result


class Attempts:
    """Enter it round each attempt. It swallows a failure that earns another, after `pause`."""

    def __init__(self, pool: _native.PoolBase[Any], timeout: float | timedelta | None) -> None:
        self._run = _native.Run(pool._handle, timeout)
        self._judged: Error | None = None
        self.pause = 0.0

    def time_left(self) -> float:
        milliseconds = self._run.time_left()
        return -1 if milliseconds < 0 else milliseconds / 1000

    @contextlib.contextmanager
    def on(self, conn: _native.Connection) -> Iterator[None]:
        """Round the user's function, whose failure is judged while the borrow lasts."""
        handle = conn._handle
        self._run.attach(handle)
        try:
            yield
        except Error as error:
            self._judge(error, handle)
            raise

    def _judge(self, error: Error, handle: int) -> None:
        self._judged = error
        pause = self._run.retry(handle, status_of(error), error.sqlstate, error.native_code)
        self.pause = pause / 1000

    def __enter__(self) -> None:
        self._earlier, self._judged = self._judged, None

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        if not isinstance(error, Error):
            return False
        if error is not self._judged:
            if isinstance(error, PoolTimeout):
                error.__cause__ = self._earlier
            self._judge(error, 0)
        return self.pause >= 0
