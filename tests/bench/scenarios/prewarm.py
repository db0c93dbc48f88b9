"""Pre-warming, with 20 ms added to each login"""

import functools
import time

from support.proxy import Proxy

from .. import pools, workload
from ..measure import medians
from ..report import SECONDS, compare, times_better

SERIAL = "Forebay, one at a time"


def time_to_open(kind, *arguments, **options):
    started = time.perf_counter()
    with kind(*arguments, **options):
        return time.perf_counter() - started


def measure(lab, name, peers):
    server = lab.database(name)
    rounds, size = lab.choose(full=(3, 100), quick=(1, 40))
    with Proxy(server, login_delay=0.020) as proxy:

        def trial(kind, **options):
            return functools.partial(time_to_open, kind, server, size, proxy, **options)

        trials = {
            "Forebay": trial(pools.Forebay),
            SERIAL: trial(pools.Forebay, connect_concurrency=1),
        } | {peer.name: trial(peer) for peer in peers}
        times = medians(trials, rounds)
    work = f"{workload.TITLES[name]}, {size} connections"
    return compare(work, SECONDS, times, {SERIAL: times_better(3)})


def run(lab):
    yield from measure(lab, "postgresql", [pools.PsycopgPool])
    yield from measure(lab, "mariadb", [])
