"""Servers that never let a client in. Each is a context manager, whose value has a `port`."""

import contextlib
from types import SimpleNamespace

from .ports import reserve_port
from .proxy import Proxy


@contextlib.contextmanager
def refusing():
    """Refuses every connection."""
    with reserve_port() as reservation:
        yield SimpleNamespace(port=reservation.getsockname()[1])


@contextlib.contextmanager
def closing():
    """Accepts each connection and closes it at once. Counts them in `connections`."""
    with refusing() as nobody, Proxy(nobody) as proxy:
        yield proxy


@contextlib.contextmanager
def silent():
    """Accepts each connection and never speaks. Counts them in `connections`."""
    with closing() as proxy:
        proxy.freeze()
        yield proxy
