"""50 threads on 5 connections, each held 10 ms"""

import functools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from .. import pools
from ..measure import medians
from ..report import SECONDS, at_most, compare

THREADS = 50
SIZE = 5
HOLD = 0.010
IDEAL = (THREADS / SIZE - 1) * HOLD


def worst_wait(pool, seconds):
    start = threading.Barrier(THREADS)

    def work(_):
        start.wait()
        worst, end = 0.0, time.perf_counter() + seconds
        while (asked := time.perf_counter()) < end:
            connection = pool.acquire()
            worst = max(worst, time.perf_counter() - asked)
            time.sleep(HOLD)
            pool.release(connection)
        return worst

    with ThreadPoolExecutor(THREADS) as threads:
        return max(threads.map(work, range(THREADS)))


def run(lab):
    rounds, seconds = lab.choose(full=(3, 2.0), quick=(1, 0.5))
    with pools.opened(lab.database("postgresql"), SIZE) as contenders:
        trials = {
            name: functools.partial(worst_wait, pool, seconds) for name, pool in contenders.items()
        }
        waits = {"ideal": IDEAL} | medians(trials, rounds)
    targets = {"Forebay": at_most(1.5 * IDEAL, SECONDS)}
    yield from compare(f"Worst wait in {seconds:g} s", SECONDS, waits, targets)
