"""Sends the pools' events to the `forebay` logger."""

import atexit
import logging

from . import _native

_logger = logging.getLogger("forebay")


def _log(level: int, pool: str, message: str) -> None:
    _logger.log(level, "%s: %s", pool, message, extra={"pool": pool})


def start() -> None:
    _native.start_events(_log)
    # No thread of the library may enter an interpreter that is being torn down.
    atexit.register(_native.stop_callbacks)
