"""The same work through each interface, beside its best peer and the bare driver"""

import contextlib
from typing import NamedTuple

from .. import machine, measure
from ..interfaces.contenders import BARE, interfaces
from ..interfaces.orders import ROWS, Orders
from ..report import SECONDS, Row


class Work(NamedTuple):
    title: str
    name: str
    number: int = 0
    jit_seconds: float = 0.3  # of warm-up in a JVM
    rounds: int = 7


KEY = 4_321
WORKS = [
    Work("one-row request", "request", KEY, jit_seconds=1.5, rounds=11),
    Work("one-row request off the main thread", "thread", KEY, rounds=11),
    Work("request in a scope", "scope", KEY, jit_seconds=0.7),
    Work("read of 120 rows", "read", 120, jit_seconds=0.5),
    Work(f"read of {ROWS:,} rows", "read", ROWS, rounds=3),
    Work("write of 60 rows", "write", 60, jit_seconds=0.5, rounds=11),
    Work("write of 3,000 rows", "write", 3_000, rounds=5),
    Work("borrow by identity", "identity", rounds=5),
    Work("borrow by labels", "labels", rounds=5),
]
KEYED = {"identity", "labels"}


def loops_of(work, orders, programs):
    """By interface and contender. No peer has keyed borrows, so a plain one stands in."""
    loops = {}
    for (interface, side), program in programs.items():
        is_plain = side != "Forebay" and work.name in KEYED
        if work.name in interface.works and not (is_plain and side == BARE):
            loop = program.loop(f"{'borrow' if is_plain else work.name} {work.number}")
            if work.name == "write":
                loop = orders.checked_writes(f"{interface.name}, {side}", loop, work.number)
            loops[interface.name, side] = loop
    return loops


def timed(lab, work, loops):
    for (interface, _), loop in loops.items():
        # On all cores, as a JIT compiler needs one of its own.
        loop(lab.choose(full=work.jit_seconds, quick=0.05) if interface == "Java" else 0.02)
    with machine.one_core():
        return measure.seconds_each(loops, lab.choose(work.rounds, quick=1), 0.015, warm_up=0)


def rows_on(lab, title, orders, offered, works):
    with contextlib.ExitStack() as stack:
        programs = {}
        for each in offered:
            programs[each, "Forebay"] = stack.enter_context(each.ours())
            programs[each, each.peer] = stack.enter_context(each.theirs())
        for work in works:
            if work.name == "identity" and orders.database.name == "sqlite":
                continue
            times = timed(lab, work, loops_of(work, orders, programs))
            ours = [each for each in offered if work.name in each.works]
            if work.name == "identity" and orders.clerk_sessions() < len(ours):
                raise RuntimeError("a borrow by identity did not log in as its user")
            for each in ours:
                name = f"{work.title}, {title}, {each.name}"
                peers = {each.peer: times.get((each.name, each.peer)), BARE: times.get(("C", BARE))}
                peers = {peer: theirs for peer, theirs in peers.items() if theirs} or {"": None}
                for peer, theirs in peers.items():
                    yield Row(name, SECONDS, times[each.name, "Forebay"], peer, theirs)


def run(lab):
    for title, database in lab.databases().items():
        with Orders(database) as orders:
            yield from rows_on(lab, title, orders, list(interfaces(lab, database)), WORKS)
