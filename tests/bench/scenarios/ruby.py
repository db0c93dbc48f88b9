"""Borrow and return, and a one-row query, in Ruby on 4 PostgreSQL connections"""

from ..report import SECONDS, compare, times_better
from ..workload import LOOK_UP

SIZE = 4
PLACES = {"the main thread": 0, "another thread": 1}


def run(lab):
    server = lab.database("postgresql")
    url = f"postgresql://{server.user}:{server.password}@{server.host}:{server.port}"
    for work, peer, query in (
        ("borrow and return", "connection_pool", ()),
        ("one-row request, autocommit", "connection_pool + pg", (LOOK_UP.sql, LOOK_UP.parameter)),
    ):
        with (
            lab.ruby("forebay", server.connection_string(), SIZE, *query) as ours,
            lab.ruby("connection_pool", f"{url}/{server.database}", SIZE, *query) as theirs,
        ):
            for place, threads in PLACES.items():
                loops = {"Forebay": ours.loop(threads), peer: theirs.loop(threads)}
                times = lab.time_on_one_core(loops)
                targets = {"connection_pool": times_better(2)}
                yield from compare(f"{work}, on {place}", SECONDS, times, targets)
