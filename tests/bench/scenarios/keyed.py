"""Borrows by login and by exact labels, from C over a callback adapter"""

import contextlib

from .. import machine
from ..measure import seconds_each
from ..report import SECONDS, Row, under
from .scale import FLAT, SIZES, SMALLEST

CHURNED_SIZE = 16
WARM_UP_KEYS = 10_000


def timed(lab, kind):
    with contextlib.ExitStack() as stack:
        loops = {
            size: stack.enter_context(lab.native("keyed", kind, "time", size)).loop()
            for size in SIZES
        }
        # Long rounds, as each starts with one borrow under the pool's lock for every key.
        rounds, seconds = lab.choose(full=(5, 0.3), quick=(1, 0.1))
        with machine.one_core():
            times = seconds_each(loops, rounds, seconds, warm_up=seconds / 2)
    for size in SIZES:
        work = f"Per borrow, among {size:,} {kind}"
        yield Row(work, SECONDS, times[size], target=under(200e-9, SECONDS))
        if size != SMALLEST:
            yield Row(work, SECONDS, times[size], f"{SMALLEST} {kind}", times[SMALLEST], FLAT)


def growth(program, kind, count, most_kib=1024):
    with program, machine.one_core():
        program.ask(WARM_UP_KEYS)
        before = machine.private_bytes(program.pid)
        program.ask(count)
        grown = (machine.private_bytes(program.pid) - before) / 1024
    work = f"Growth over {count:,} distinct {kind}"
    return Row(work, "KiB", grown, target=under(most_kib, "KiB"))


def run(lab):
    for kind in ("users", "labels"):
        yield from timed(lab, kind)
        program = lab.native("keyed", kind, "churn", CHURNED_SIZE)
        yield growth(program, kind, lab.choose(full=1_000_000, quick=50_000))
