"""Bars for the terminal: a plot, and a progress bar."""

import sys
from collections.abc import Sequence
from typing import TextIO

EIGHTHS = " ▏▎▍▌▋▊▉█"
PROGRESS_WIDTH = 30


def bar(share: float, width: int, stream: TextIO) -> str:
    """Exactly `width` characters. They are ASCII unless the stream takes UTF-8."""
    if not stream.encoding.lower().startswith("utf"):
        return ("#" * round(share * width)).ljust(width)
    whole, part = divmod(round(share * width * 8), 8)
    return (EIGHTHS[-1] * whole + EIGHTHS[part].strip()).ljust(width)


def bars(values: Sequence[float], width: int) -> list[str]:
    """A bar for each value, from 0, with the largest filling the width."""
    largest = max(values) or 1
    return [bar(value / largest, width, sys.stdout) for value in values]


class Progress:
    """On a terminal it is one line, erased at the end; in a log, a line for each size."""

    def __init__(self) -> None:
        self._in_place = sys.stderr.isatty()
        self._size = 0

    def __call__(self, share: float, size: int) -> None:
        line = f"[{bar(share, PROGRESS_WIDTH, sys.stderr)}] {share:4.0%}  size {size}"
        if self._in_place:
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        elif size != self._size:
            print(line, file=sys.stderr, flush=True)
        self._size = size

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._in_place:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
