"""The sizes of bulk work, and how it is timed."""

import contextlib
import time
from typing import NamedTuple

import pyodbc

import forebay

from . import machine, measure, workload
from .report import Target, times_better

COLUMNS = ["id", "quantity", "price", "name", "added"]
REPEATS = {"narrow": 1, "wide": 4}

AHEAD = Target("ahead", lambda row: row.ratio > 1)


def columns(repeats):
    return ", ".join(f"{name} as {name}{n}" for n in range(repeats) for name in COLUMNS)


class Case(NamedTuple):
    title: str
    database: object
    repeats: int  # of the five columns
    rows: int
    is_headline: bool
    is_large: bool

    def target(self, factor):
        """`factor` binds for narrow rows on PostgreSQL; elsewhere it is enough to be ahead."""
        return times_better(factor) if self.is_headline else AHEAD

    def query(self):
        copies = 1 if self.rows * self.repeats <= workload.ROWS else 10
        source = "items" if copies == 1 else f"items, ({workload.DIGITS}) digits"
        sql = f"select {columns(self.repeats)} from {source} where id <= ?"
        return workload.Query(sql, self.rows // copies, self.rows)


def cases(lab, narrow_rows):
    """A wide case has as many values as the narrow one."""
    for title, database in lab.databases().items():
        for shape, repeats in REPEATS.items():
            usual = narrow_rows // repeats
            for rows in [1, usual, 10 * usual] if lab.large else [1, usual]:
                work = f"{title}, {rows:,} {shape} row{'s' * (rows > 1)}"
                is_headline = database.name == "postgresql" and rows == narrow_rows
                yield Case(work, database, repeats, rows, is_headline, rows > usual)


@contextlib.contextmanager
def connections(database, autocommit):
    """An open connection of Forebay's and one of pyodbc's, by name."""
    text = database.connection_string()
    with (
        forebay.Pool(text, max_size=1, autocommit=autocommit) as pool,
        contextlib.closing(pool.acquire()) as ours,
        contextlib.closing(pyodbc.connect(text, autocommit=autocommit)) as theirs,
    ):
        yield {"Forebay": ours, "pyodbc": theirs}


def loop(case, work, count_rows=len):
    """Times `work`. Checking its outcome, and freeing it, are not timed."""

    def run(seconds):
        operations, elapsed = 0, 0.0
        end = time.perf_counter() + seconds
        while operations == 0 or time.perf_counter() < end:
            started = time.perf_counter()
            outcome = work()
            elapsed += time.perf_counter() - started
            operations += 1
            if (rows := count_rows(outcome)) != case.rows:
                raise RuntimeError(f"{case.title}: got {rows} rows")
            del outcome
        return measure.Sample(operations, elapsed)

    return run


def times(lab, case, loops):
    rounds = lab.choose(full=11 if case.rows == 1 else 3, quick=1)
    warm_up = 0 if case.is_large else 0.01  # the median drops a cold first round
    with machine.one_core():
        return measure.seconds_each(loops, rounds, 0.005, warm_up)
