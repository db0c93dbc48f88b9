"""The transaction that `forebay tune` repeats: its arguments, and the checks before the sweep."""

import argparse
import enum
import random
import re

import forebay
from forebay import _native

from .inputs import read_text
from .output import Exit, Failure
from .sweep import Parameter, Script

MOST_SQL_BYTES = 1 << 20


class Effect(enum.IntEnum):
    """As in forebay.h."""

    NONE = 0
    UNDOABLE = 1
    UNKNOWN = 2
    LASTING = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # One list, so that each parameter goes with the statement before it.
    for name, metavar, read, text in (
        ("--sql", "STATEMENT", statement, "a statement; repeat it for a transaction of several"),
        ("--sql-file", "PATH", statement_in, "the same, from a file"),
        (
            "--param",
            "VALUE",
            parameter,
            "the value of the next ? in the statement before it: text, an integer, or LOW..HIGH "
            "for a random integer each time",
        ),
    ):
        parser.add_argument(
            name, dest="script", action="append", default=[], type=read, metavar=metavar, help=text
        )


def statement(text: str) -> Script:
    if not text.strip():
        raise argparse.ArgumentTypeError("the statement is empty")
    return [(utf8(text), [])]


def statement_in(path: str) -> Script:
    return statement(read_text(path, "the SQL file", MOST_SQL_BYTES))


def parameter(text: str) -> Parameter:
    numbers = re.fullmatch(r"(0|-?[1-9][0-9]{0,18})(?:\.\.(-?[0-9]{1,19}))?", text)
    if numbers is None:
        return utf8(text)
    low, high = int(numbers[1]), int(numbers[2] or numbers[1])
    if not -(2**63) <= low <= high < 2**63:
        raise argparse.ArgumentTypeError("integers have 64 bits, and LOW cannot be above HIGH")
    return low, high


def utf8(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("the text is not UTF-8") from None
    return text


def assemble(pieces: list[Script | Parameter]) -> Script:
    script: Script = []
    for piece in pieces:
        if isinstance(piece, list):
            script += piece
        elif script:
            script[-1][1].append(piece)
        else:
            raise Failure("put each --param after the --sql that it belongs to", Exit.USAGE)
    if not script:
        raise Failure('give the SQL to measure, as in --sql "select 1"', Exit.USAGE)
    return script


def effects_of(script: Script, conn: forebay.Connection) -> list[Effect]:
    return [Effect(_native.effect(conn._handle, sql)) for sql, _ in script]


def rehearse(script: Script, conn: forebay.Connection) -> None:
    """Runs it once, uncommitted, so that a mistake is told at once."""
    conn.autocommit = False
    for number, (sql, parameters) in enumerate(script, start=1):
        values = [it if isinstance(it, str) else random.randint(*it) for it in parameters]
        try:
            conn.execute(sql, values)
        except forebay.Error as error:
            raise Failure(f"statement {number} failed: {error}") from None
