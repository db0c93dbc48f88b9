"""Borrow and return, and a one-row query, in Java on 16 PostgreSQL connections"""

from .. import machine
from ..measure import seconds_each
from ..report import RATE, SECONDS, compare, times_better
from ..workload import LOOK_UP

SIZE = 16


def run(lab):
    server = lab.database("postgresql")
    timing = lab.choose(full=(7, 0.15, 1.0), quick=(3, 0.05, 0.5))
    with lab.forebay_in_java(server, SIZE) as ours, lab.java("HikariBorrow", server, SIZE) as peer:
        for threads in (1, 2, 32):
            loops = {"Forebay": ours.loop(threads), "HikariCP": peer.loop(threads)}
            rates = {name: 1e-6 / each for name, each in seconds_each(loops, *timing).items()}
            work = f"borrow and return, {threads} thread{'s' * (threads > 1)}"
            yield from compare(work, RATE, rates, {"HikariCP": times_better(1)})

    arguments = server, SIZE, LOOK_UP.sql, LOOK_UP.parameter
    with lab.forebay_in_java(*arguments) as ours, lab.java("HikariQuery", *arguments) as peer:
        loops = {"Forebay": ours.loop(), "HikariCP + PgJDBC": peer.loop()}
        for loop in loops.values():
            loop(lab.choose(full=3, quick=0.5))  # the JIT compiler needs the other core
        with machine.one_core():
            times = seconds_each(loops, *timing)
    yield from compare("one-row request, autocommit", SECONDS, times)
