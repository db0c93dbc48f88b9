"""Connecting and closing, with no pool opened"""

import sys

from .. import connector
from ..program import Program
from ..report import SECONDS, Row, compare, times_better
from .keyed import growth

PEER = "pyodbc, pooled by unixODBC"


def timed(lab):
    connection_string = lab.database("postgresql").connection_string()

    def in_python(module):
        arguments = module, connection_string, "select pg_backend_pid()"
        return Program(sys.executable, "-m", connector.__name__, *arguments)

    with (
        in_python("forebay") as ours,
        in_python("pyodbc") as theirs,
        lab.native("connect", "time", connection_string) as native,
    ):
        programs = {"Forebay": ours, PEER: theirs, "C": native}
        times = lab.time_on_one_core({name: each.loop() for name, each in programs.items()})
    yield Row("`forebay_connect` and `forebay_release`", SECONDS, times.pop("C"))
    yield from compare("`connect()` and `close()`", SECONDS, times, {PEER: times_better(3)})


def run(lab):
    yield from timed(lab)
    for kind in ("spellings", "strings"):
        program = lab.native("connect", kind, lab.database("sqlite").connection_string())
        yield growth(program, kind, lab.choose(full=1_000_000, quick=10_000))
