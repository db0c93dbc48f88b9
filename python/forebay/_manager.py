"""The process's pools, whichever language opened them."""

import os
from typing import Any, TypeAlias, cast

from . import _native
from ._callbacks import Callbacks
from ._errors import PoolClosed
from ._objects import ObjectPool
from ._options import encode
from ._pool import Holds, Pool, kept, known, lock

AnyPool: TypeAlias = Pool | ObjectPool[Any]


def load(path: str | os.PathLike[str] | None = None) -> None:
    """Opens the pools of a TOML file, by default FOREBAY_CONFIG's. Again, it applies changes."""
    _native.load(None if path is None else encode("path", os.fsdecode(path)))


# Typed as Any, since only the caller knows which kind of pool has the name.
def get_pool(name: str) -> Any:
    """The open `Pool` or `ObjectPool` of that name. Raises ProgrammingError if there is none."""
    if not isinstance(name, str):
        raise TypeError(f"a pool's name must be a str, not {type(name).__name__}")
    return _object_for(_native.find(encode("a pool's name", name)))


def pools() -> dict[str, AnyPool]:
    """The open pools by name, oldest first, without those of `connect`."""
    found = {}
    for handle in _native.handles():
        try:
            pool = _object_for(handle)
        except PoolClosed:  # since it was listed
            continue
        found[pool.name] = pool
    return found


def library_path() -> str:
    """The path of the libforebay.so.1 in use. C code that loads it sees the same pools."""
    return os.path.abspath(os.fsdecode(_native.library_path()))


def odbc_driver_path() -> str:
    """The path of Forebay's ODBC driver, for DRIVER= in a connection string, or odbcinst.ini."""
    return os.path.join(os.path.dirname(library_path()), "odbc", "libforebayodbc.so")


def _object_for(handle: int) -> AnyPool:
    with lock:
        pool = known.get(handle)
        if pool is None:
            # C, or a reload, may have closed some.
            for closed in kept.keys() - _native.handles():
                kept.pop(closed, None)
            if _native.is_odbc(handle):
                pool = Pool.__new__(Pool)
            else:
                pool = ObjectPool.__new__(ObjectPool)
                pool._holds = Holds.ADDRESSES
            pool._adopt(handle, Callbacks(), keep=True)
        return cast("AnyPool", pool)
