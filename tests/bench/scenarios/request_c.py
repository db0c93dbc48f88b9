"""Borrow, a one-row query and return, from C"""

from ..report import NEAR_THE_FLOOR, SECONDS, compare
from ..workload import ENDINGS, LOOK_UP


def run(lab):
    for title, database in lab.databases().items():
        for ending in ENDINGS:
            with (
                lab.query_from_c(database.connection_string(), LOOK_UP, ending) as ours,
                lab.query_on_bare_driver(database, LOOK_UP, ending) as bare,
            ):
                loops = {"Forebay": ours.loop(), "bare driver": bare.loop()}
                placings = {f"{title}, {ending}": ()}
                if database.name != "sqlite":
                    placings[f"{title} on another core, {ending}"] = ours, bare
                for work, apart in placings.items():
                    times = lab.time_on_one_core(loops, apart)
                    yield from compare(work, SECONDS, times, {"Forebay": NEAR_THE_FLOOR})
