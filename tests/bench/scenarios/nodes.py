"""Three nodes, each a proxy before one PostgreSQL server"""

import contextlib
import functools
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import forebay
from support.proxy import Proxy
from support.waiting import wait_until

from ..measure import seconds_each
from ..report import RATE, SECONDS, Row, Target, under

SIZE = 150
BORROW_SIZE = 18
WITHIN_A_TENTH = Target("within 10%", lambda row: row.ratio >= 0.9)


def wait_for_sizes(pool, *sizes):
    wait_until(lambda: sorted(pool.stats().nodes.values()) == sorted(sizes), timeout=60)


def time_to_rebalance(pool, address):
    started = time.perf_counter()
    pool.node_up(address)
    wait_for_sizes(pool, *[SIZE // 3] * 3)
    return time.perf_counter() - started


def last_borrow_on(pool, address, stop):
    """Borrows without a pause. Gives the start of the last borrow that got that node."""
    last = None
    while not stop.is_set():
        with contextlib.ExitStack() as borrows:
            for _ in range(6):
                started = time.perf_counter()
                if borrows.enter_context(pool.acquire()).node == address:
                    last = started
    return last


def times_to_take_out(pool, address):
    """Until no borrow gets the node, and until the call returns."""
    stop = threading.Event()
    with ThreadPoolExecutor() as threads:
        borrower = threads.submit(last_borrow_on, pool, address, stop)
        try:
            time.sleep(0.2)
            started = time.perf_counter()
            pool.node_down(address)
            returned = time.perf_counter()
            wait_for_sizes(pool, SIZE // 2, SIZE // 2, 0)
        finally:
            stop.set()
    return max(borrower.result() - started, 0), returned - started


def events(lab, server, addresses):
    *first, third = addresses
    ups, downs = [], []
    with forebay.Pool(
        server.connection_string(), nodes=first, min_size=SIZE, max_size=SIZE
    ) as pool:
        wait_for_sizes(pool, SIZE // 2, SIZE // 2)
        for _ in range(lab.choose(full=5, quick=1)):
            ups.append(time_to_rebalance(pool, third))
            downs.append(times_to_take_out(pool, third))
    lags, calls = zip(*downs, strict=True)
    row = functools.partial(Row, unit=SECONDS)
    yield row("DOWN until no borrow gets the node", figure=max(lags), target=under(0.010, SECONDS))
    yield row("The call of `node_down`, beside a busy thread", figure=statistics.median(calls))
    yield row(f"Rebalancing {SIZE}", figure=statistics.median(ups), target=under(2, SECONDS))


def borrows(lab, server, addresses):
    start = functools.partial(lab.native, "borrow", server.connection_string(), BORROW_SIZE)
    rounds, seconds = lab.choose(full=(9, 0.15), quick=(3, 0.05))
    with start(",".join(addresses)) as three, start() as one:
        for threads in (1, 2, 32):
            loops = {"three": three.loop(threads), "one": one.loop(threads)}
            times = seconds_each(loops, rounds, seconds, warm_up=seconds)
            work = f"Borrow and return, {threads} thread{'s' * (threads > 1)}"
            rates = 1e-6 / times["three"], "One server", 1e-6 / times["one"]
            yield Row(work, RATE, *rates, WITHIN_A_TENTH)


def run(lab):
    server = lab.database("postgresql")
    with contextlib.ExitStack() as stack:
        addresses = [stack.enter_context(Proxy(server)).address for _ in range(3)]
        yield from events(lab, server, addresses)
        yield from borrows(lab, server, addresses)
