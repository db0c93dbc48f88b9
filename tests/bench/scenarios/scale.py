"""Pools of 10 to 10,000 fake connections, on the engine itself"""

import contextlib
import time

from .. import machine
from ..report import SECONDS, Row, Target, under

SIZES = [10, 100, 1_000, 10_000]
SMALLEST, LARGEST = SIZES[0], SIZES[-1]
FLAT = Target("flat: at most 1.5x the cost", lambda row: row.figure <= 1.5 * row.peer_figure)
SETTLING = 1.0


def timed(lab, work, programs):
    times = lab.time_on_one_core({size: program.loop() for size, program in programs.items()})
    for size in SIZES[1:]:
        peer = f"a pool of {SMALLEST}"
        yield Row(work.format(size), SECONDS, times[size], peer, times[SMALLEST], FLAT)


def at_rest(lab, programs):
    time.sleep(SETTLING)
    seconds = lab.choose(full=4, quick=0.5)
    before = {size: machine.cpu_seconds(program.pid) for size, program in programs.items()}
    time.sleep(seconds)
    for size, program in programs.items():
        share = (machine.cpu_seconds(program.pid) - before[size]) / seconds
        yield Row(f"CPU when idle, pool of {size:,}", "%", 100 * share, target=under(0.1, "%"))
    small, large = (machine.private_bytes(programs[size].pid) for size in (SMALLEST, LARGEST))
    each = (large - small) / (LARGEST - SMALLEST)
    yield Row("Memory per connection", "bytes", each, target=under(1000, "bytes"))


@contextlib.contextmanager
def started(lab, hold_all):
    with contextlib.ExitStack() as stack:
        yield {
            size: stack.enter_context(lab.native("scale", size, size if hold_all else 1))
            for size in SIZES
        }


def run(lab):
    with started(lab, hold_all=False) as programs:
        yield from timed(lab, "Per borrow, one at a time from {:,}", programs)
    with started(lab, hold_all=True) as programs:
        yield from timed(lab, "Per borrow, holding all {:,}", programs)
        yield from at_rest(lab, programs)
