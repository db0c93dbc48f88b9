"""Health, metrics and advice for operators, and the listener that serves them."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import quote

from . import _native
from ._options import assignments


@dataclass(frozen=True, slots=True)
class Advice:
    """One finding about a pool. `pool.configure(**advice.changes)` follows it."""

    __module__ = "forebay"

    kind: str
    message: str
    setting: str
    current: str
    suggested: str
    changes: dict[str, str]
    numbers: dict[str, float]


class Listener:
    """A running admin listener. It lasts until it is closed, whether or not this object is kept."""

    __module__ = "forebay"

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self.url = _native.listener_url(handle)
        self.token = _native.listener_token(handle)

    @property
    def console_url(self) -> str:
        """Opens the console, signed in. It holds the token."""
        return f"{self.url}/#token={quote(self.token, safe='')}"

    def close(self) -> None:
        """Stops serving, and frees the port."""
        _native.listener_close(self._handle)

    def __enter__(self) -> "Listener":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<forebay.Listener {self.url}>"


def serve(
    listen: str | int | None = None,
    token: str | None = None,
    *,
    token_file: str | os.PathLike[str] | None = None,
    hosts: Sequence[str] = (),
) -> Listener:
    """Serves health, metrics, the console and its API, by default on 127.0.0.1:9090."""
    options = assignments({"listen": listen, "token": token, "token_file": token_file})
    for host in [hosts] if isinstance(hosts, str) else hosts:
        options += assignments({"hosts": host})
    return Listener(_native.serve(options))


def listeners() -> list[Listener]:
    """The open listeners, oldest first, such as the one that a file's [admin] has started."""
    return [Listener(handle) for handle in _native.listeners()]


def health() -> dict[str, Any]:
    """The body of /health/ready. Its "status" is "UP" or "DOWN"."""
    return cast("dict[str, Any]", json.loads(_native.health()))


def metrics() -> str:
    """The body of /metrics."""
    return _native.metrics()


def status() -> dict[str, Any]:
    """The body of /api/pools."""
    return cast("dict[str, Any]", json.loads(_native.status()))


def advice_for(pool: int) -> list[Advice]:
    return [Advice(**piece) for piece in json.loads(_native.advice(pool))]
