"""What the commands print, and how they end."""

import enum
import json
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO


class Exit(enum.IntEnum):
    WELL = 0
    PROBLEM = 1
    USAGE = 2
    NO_LISTENER = 3


class Failure(Exception):
    """Ends a command, with a message for the user."""

    def __init__(self, message: str, code: Exit = Exit.PROBLEM) -> None:
        super().__init__(message)
        self.code = code


def printable(text: str) -> str:
    """One line that cannot steer a terminal. Names and messages come from others."""
    return "".join(
        letter if letter.isprintable() else " " if letter.isspace() else ascii(letter)[1:-1]
        for letter in text
    )


def show(lines: Iterable[str], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    text = "".join(printable(line).rstrip() + "\n" for line in lines)
    stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding))
    stream.flush()


def warn(message: str) -> None:
    show(message.splitlines(), sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Lines of aligned columns. A head that starts with `>` puts its column to the right."""
    cells = [[head.lstrip(">") for head in heads]]
    cells += [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if head.startswith(">") else cell.ljust(width)
            for cell, width, head in zip(row, widths, heads, strict=True)
        )
        for row in cells
    ]


def section(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    """A table after an empty line; or nothing, if it has no rows."""
    return ["", *table(heads, rows)] if rows else []


def amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def duration(seconds: float) -> str:
    for unit, size in ("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{amount(seconds / size)} {unit}"
    return f"{amount(seconds * 1e6)} us" if seconds else "0"
