"""Borrow, a one-row query and return, from Python on PostgreSQL"""

from .. import pools
from ..lab import DRIVER_KEYWORDS
from ..report import SECONDS, compare, times_better
from ..workload import ENDINGS, LOOK_UP


def run(lab):
    server = lab.database("postgresql")
    keywords = DRIVER_KEYWORDS[server.name]
    for ending in ENDINGS:
        autocommit = ending == "autocommit"
        with (
            pools.opened(server, size=1, autocommit=autocommit) as contenders,
            pools.QueuePool(server, size=1, autocommit=autocommit, keywords=keywords) as tuned,
            lab.query_on_bare_driver(server, LOOK_UP, ending) as bare,
        ):
            contenders[f"{tuned.name}, our keywords"] = tuned
            loops = {name: each.loop(LOOK_UP, ending) for name, each in contenders.items()}
            times = lab.time_on_one_core(loops | {"bare driver, from C": bare.loop()})
        targets = {pools.QueuePool.name: times_better(3 if autocommit else 2)}
        yield from compare(ending.capitalize(), SECONDS, times, targets)
