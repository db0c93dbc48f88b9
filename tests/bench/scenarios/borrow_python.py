"""Borrow and return in Python"""

from .. import pools
from ..measure import python_loop
from ..report import SECONDS, compare, times_better


def run(lab):
    with pools.opened(lab.database("postgresql"), size=4) as contenders:
        loops = {
            name: python_loop(contender.borrow_and_return, pool=contender.pool)
            for name, contender in contenders.items()
        }
        times = lab.time_on_one_core(loops)
    targets = {pools.PsycopgPool.name: times_better(5)}
    yield from compare("`acquire()` and `close()`", SECONDS, times, targets)
