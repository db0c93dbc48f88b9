"""Members that pass straight on to the synchronous object in `_sync`."""

import functools
import operator
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")


def attribute(name: str) -> Any:
    return property(
        operator.attrgetter(f"_sync.{name}"), lambda self, value: setattr(self._sync, name, value)
    )


def at_once(method: Callable[Concatenate[Any, _P], _T]) -> Callable[Concatenate[Any, _P], _T]:
    """For a method that never blocks."""

    @functools.wraps(method)
    def forward(self: Any, /, *arguments: _P.args, **keywords: _P.kwargs) -> _T:
        return method(self._sync, *arguments, **keywords)

    return forward
