"""A pool of any Python objects."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import TypeVar

from . import _native
from ._callbacks import Callbacks, Request, require_callable
from ._options import Assignments, Option, encode
from ._pool import BasePool, Holds

_T = TypeVar("_T")


class ObjectPool(BasePool[_native.Lease[_T]]):
    """A pool of whatever `create` makes. The callbacks run on Forebay's threads."""

    __module__ = "forebay"

    def __init__(
        self,
        create: Callable[[], _T] | Callable[[Request], _T],
        *,
        validate: Callable[[_T], object] | None = None,
        reset: Callable[[_T], object] | None = None,
        destroy: Callable[[_T], object] | None = None,
        match: Callable[[_T, Request], object] | None = None,
        reauthenticate: Callable[[_T, Request], object] | None = None,
        begin: Callable[[_T, str | None], object] | None = None,
        commit: Callable[[_T, str | None], object] | None = None,
        rollback: Callable[[_T, str | None], object] | None = None,
        prepare: Callable[[_T, str], object] | None = None,
        recover: Callable[[_T], Iterable[str]] | None = None,
        store: str | None = None,
        **options: Option,
    ) -> None:
        optional: dict[str, Callable[..., object] | None] = {
            "validate": validate,
            "reset": reset,
            "destroy": destroy,
            "match": match,
            "reauthenticate": reauthenticate,
            "begin": begin,
            "commit": commit,
            "rollback": rollback,
            "prepare": prepare,
            "recover": recover,
        }
        adapter = {name: each for name, each in optional.items() if each is not None}
        adapter["create"] = create
        for name, callback in adapter.items():
            require_callable(name, callback)
        if not _needs_argument(create):
            adapter["create"] = functools.partial(_without_request, create)
        callbacks = Callbacks(**adapter)
        if not isinstance(store, str | None):
            raise TypeError(f"store must be a str, not {type(store).__name__}")
        encoded_store = None if store is None else encode("store", store)

        def opener(texts: Assignments) -> int:
            self._holds = Holds.OBJECTS
            return _native.open_objects(self, callbacks, texts, encoded_store)

        self._open(opener, options, callbacks)


def _without_request(create: Callable[..., object], _request: Request) -> object:
    return create()


def _needs_argument(function: Callable[..., object]) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # as for `dict` and other built-in types
        return False
    return any(
        each.default is each.empty
        and each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
        for each in parameters
    )
