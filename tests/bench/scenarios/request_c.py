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
                times = lab.time_on_one_core({"Forebay": ours.loop(), "bare driver": bare.loop()})
            yield from compare(f"{title}, {ending}", SECONDS, times, {"Forebay": NEAR_THE_FLOOR})
