"""The advised `max_size`, against a sweep, on PostgreSQL"""

import contextlib
import threading
import time

import forebay

from ..report import Row, Target

THREADS = 48
SIZES = [1, 2, 4, 8, 16, 32, 48]
MOST_STEPS = 8
WORKLOADS = {
    "Bound by the server's cores": "select count(*) from generate_series(1, 20000)",
    "Queueing on 4 locks": (
        "select pg_sleep(0.002) from pg_advisory_xact_lock(mod(txid_current(), 4))"
    ),
    "Waiting on a slow disk": "select pg_sleep(0.02)",
}
NEAR_THE_BEST = Target("at least 90%", lambda row: row.figure >= 90)


@contextlib.contextmanager
def loaded(pool, sql):
    stop = threading.Event()

    def work():
        while not stop.is_set():
            with pool.acquire() as conn:
                conn.execute(sql)

    threads = [threading.Thread(target=work) for _ in range(THREADS)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def follow_advice(pool):
    """Gives the sizes that it led through."""
    sizes = [pool.stats().max_size]
    while len(sizes) <= MOST_STEPS:
        time.sleep(1.2)
        changes = [each.changes for each in pool.advice() if "max_size" in each.changes]
        if not changes:
            break
        pool.configure(**changes[0])
        sizes.append(pool.stats().max_size)
    return sizes


def throughput(pool, size, seconds):
    pool.configure(max_size=size)
    while pool.stats().opening or pool.stats().size > size:
        time.sleep(0.01)
    before, started = pool.stats().borrows, time.perf_counter()
    time.sleep(seconds)
    return (pool.stats().borrows - before) / (time.perf_counter() - started)


def run(lab):
    text = lab.database("postgresql").connection_string()
    seconds = lab.choose(full=0.5, quick=0.1)
    for title, sql in WORKLOADS.items():
        # pg_sleep is not known to leave the session alone, and a reset would be the whole cost.
        with forebay.Pool(text, autocommit=True, session_reset="never") as pool, loaded(pool, sql):
            path = follow_advice(pool)
            rates = {size: throughput(pool, size, seconds) for size in sorted({*SIZES, path[-1]})}
        best = max(rates, key=rates.get)
        work = f"{title}: advised {' to '.join(map(str, path))}; the sweep's best is {best}"
        yield Row(work, "%", 100 * rates[path[-1]] / rates[best], target=NEAR_THE_BEST)
