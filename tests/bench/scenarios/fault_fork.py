"""Four forked children use a pool of 4 PostgreSQL connections that their parent opened"""

import math
import multiprocessing
import os
import time

from .. import pools
from ..report import SECONDS, at_most, compare

CHILDREN = 4
QUERIES = 200
RIGHT, WRONG = 1, 2  # 0 is an error, or a query never answered

forking = multiprocessing.get_context("fork")


def query(pool, numbers, outcomes):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # libpq reports each stray reply
    for number in numbers:
        try:
            rows = pool.request(f"select {number}", commit=True)
            outcomes[number] = RIGHT if [tuple(row) for row in rows] == [(number,)] else WRONG
        except Exception:
            continue


def fork_and_query(pool, patience):
    """Gives the outcomes, and the time until all were right."""
    outcomes = forking.RawArray("b", CHILDREN * QUERIES)
    children = [
        forking.Process(target=query, args=(pool, range(first, first + QUERIES), outcomes))
        for first in range(0, len(outcomes), QUERIES)
    ]
    started = time.perf_counter()
    for child in children:
        child.start()
    for child in children:
        child.join(max(0, started + patience - time.perf_counter()))
        child.kill()
        child.join()
    return list(outcomes), time.perf_counter() - started if set(outcomes) == {RIGHT} else math.inf


def run(lab):
    server = lab.database("postgresql")
    wrong, failed, times = {}, {}, {}
    for kind in pools.PYTHON_POOLS:
        with kind(server, size=4) as pool:
            outcomes, times[kind.name] = fork_and_query(pool, lab.choose(full=3, quick=1))
        wrong[kind.name], failed[kind.name] = outcomes.count(WRONG), outcomes.count(0)
    none = {"Forebay": at_most(0)}
    yield from compare(f"Wrong answers, of {len(outcomes)}", "", wrong, none)
    yield from compare(f"Failed or unanswered, of {len(outcomes)}", "", failed, none)
    yield from compare("Time until all are answered rightly", SECONDS, times)
