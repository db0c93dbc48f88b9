"""What scraping /metrics costs"""

import contextlib
import http.client
import statistics
import threading
import time

import forebay
from support.ports import reserve_port

from .. import builds
from ..measure import interleave
from ..program import Program
from ..report import SECONDS, Row, under

TOKEN = "benchmark"
POOLS = 1_000


def scrape(address):
    with contextlib.closing(http.client.HTTPConnection(address)) as connection:
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
        body = connection.getresponse().read()
    if b"db_client_connection_max{" not in body:
        raise RuntimeError(f"the scrape gave {body[:200]!r}")
    return body


@contextlib.contextmanager
def scraping(address):
    stop = threading.Event()

    def keep_scraping():
        while not stop.is_set():
            scrape(address)
            stop.wait(0.1)

    thread = threading.Thread(target=keep_scraping)
    thread.start()
    yield
    stop.set()
    thread.join()


def cost_to_borrows(lab, program, address, threads):
    rounds, seconds = lab.choose(full=(15, 0.3), quick=(3, 0.2))

    def rate(meanwhile):
        with meanwhile:
            sample = program.loop(threads)(seconds)
        return sample.operations / sample.seconds

    trials = {
        "left": lambda: rate(contextlib.nullcontext()),
        "scraped": lambda: rate(scraping(address)),
    }
    rates = interleave(trials, rounds)
    kept = statistics.median(a / b for a, b in zip(rates["scraped"], rates["left"], strict=True))
    work = f"Borrows lost to 10 scrapes a second, {threads} thread{'s' * (threads > 1)}"
    return Row(work, "%", 100 * (1 - kept), target=under(3, "%"))


def many_pools(lab):
    with contextlib.ExitStack() as stack:
        for number in range(POOLS):
            pool = stack.enter_context(forebay.ObjectPool(object, name=f"scraped-{number}"))
            with pool.acquire():
                pass
        address = stack.enter_context(forebay.serve(0, TOKEN)).url.removeprefix("http://")
        times = []
        for _ in range(lab.choose(full=21, quick=3)):
            started = time.perf_counter()
            body = scrape(address)
            times.append(time.perf_counter() - started)
    if body.count(b"\ndb_client_connection_max{") < POOLS:
        raise RuntimeError("the scrape left pools out")
    work = f"A scrape of {POOLS:,} pools, {len(body) / 1e6:.0f} MB"
    return Row(work, SECONDS, statistics.median(times), target=under(0.1, SECONDS))


def run(lab):
    with reserve_port() as reservation:
        address = "{}:{}".format(*reservation.getsockname())
        listener = [f"FOREBAY_ADMIN_LISTEN={address}", f"FOREBAY_ADMIN_TOKEN={TOKEN}"]
        borrow = [
            builds.NATIVE / "bench_borrow",
            lab.database("postgresql").connection_string(),
            16,
        ]
        with Program("env", *listener, *borrow) as program:
            for threads in (1, 2):
                yield cost_to_borrows(lab, program, address, threads)
    yield many_pools(lab)
