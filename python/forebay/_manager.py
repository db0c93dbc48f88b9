"""The process's pools, whichever language opened them."""

import os

from . import _native


def library_path() -> str:
    """The path of the libforebay.so.1 in use. C code that loads it sees the same pools."""
    return os.path.abspath(os.fsdecode(_native.library_path()))
