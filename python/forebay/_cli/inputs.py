"""Reads arguments that several commands take."""

import argparse
import math
import os
from pathlib import Path

from .output import Exit, Failure

LONGEST_WAIT = 86_400


def seconds(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= LONGEST_WAIT:
        raise argparse.ArgumentTypeError(f"give seconds, above 0 and up to {LONGEST_WAIT}")
    return value


def read_text(path: str, what: str, most_bytes: int) -> str:
    try:
        with Path(path).open("rb") as file:
            contents = file.read(most_bytes + 1)
        if len(contents) > most_bytes:
            raise Failure(f"{what} {path} has more than {most_bytes} bytes", Exit.USAGE)
        return contents.decode("utf-8-sig")
    except OSError as error:
        raise Failure(f"cannot read {what} {path}: {error.strerror}", Exit.USAGE) from None
    except UnicodeDecodeError:
        raise Failure(f"{what} {path} is not UTF-8; save it as that", Exit.USAGE) from None


def from_environment(name: str) -> str | None:
    return os.environ.get(name) or None
