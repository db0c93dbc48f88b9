import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

from support.waiting import wait_until

PATIENCE = 30


def wait_for_sizes(pool, nodes, *sizes):
    def spread():
        counts = pool.stats().nodes
        return tuple(counts.get(node.address, 0) for node in nodes)

    with contextlib.suppress(TimeoutError):
        wait_until(lambda: spread() == sizes, PATIENCE)
        return
    raise AssertionError(f"{spread()} never became {sizes}: {pool.nodes()}")


def wait_for_state(pool, node, state):
    """Gives the reason."""
    wanted = node.address, state
    found = wait_until(
        lambda: [n for n in pool.nodes() if (n.address, n.state) == wanted], PATIENCE
    )
    return found[0].reason


def borrow_on(pool, node):
    with contextlib.ExitStack() as others:
        while (conn := pool.acquire()).node != node.address:
            others.enter_context(conn)
        return conn


@contextlib.contextmanager
def load(work, threads=4):
    """Repeats `work` on threads while the block runs, and raises what it raises."""
    stop = threading.Event()

    def repeat():
        while not stop.wait(0.002):
            work()

    with ThreadPoolExecutor(threads) as executor:
        futures = [executor.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            stop.set()
    for future in futures:
        future.result()


def select_one(pool):
    """Gives the node that answered."""
    with pool.acquire() as conn:
        assert conn.execute("select 1").fetchval() == 1
        return conn.node
