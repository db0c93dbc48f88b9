"""Borrow and return through the C ABI, on 16 PostgreSQL connections"""

from ..measure import seconds_each
from ..report import RATE, compare, times_better

SIZE = 16
TARGETS = {"HikariCP": times_better(4), "Stormpot": times_better(2)}


def run(lab):
    server = lab.database("postgresql")
    rounds, seconds, warm_up = lab.choose(full=(7, 0.2, 2.0), quick=(3, 0.05, 0.5))
    with (
        lab.native("borrow", server.connection_string(), SIZE) as ours,
        lab.java("HikariBorrow", server, SIZE) as hikari,
        lab.java("StormpotBorrow", server, SIZE) as stormpot,
    ):
        programs = {"Forebay": ours, "HikariCP": hikari, "Stormpot": stormpot}
        for threads in (1, 2, 32):
            loops = {name: program.loop(threads) for name, program in programs.items()}
            times = seconds_each(loops, rounds, seconds, warm_up)
            rates = {name: 1e-6 / each for name, each in times.items()}
            yield from compare(f"{threads} thread{'s' * (threads > 1)}", RATE, rates, TARGETS)
