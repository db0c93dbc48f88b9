"""Round trips per request, background work included"""

from support.proxy import Proxy

from .. import pools
from ..measure import python_loop
from ..report import compare
from ..workload import ENDINGS, LOOK_UP, NOT_PLAIN, TITLES

KINDS = {"postgresql": pools.PYTHON_POOLS, "mariadb": [pools.Forebay, pools.QueuePool]}


def count(proxy, loops, seconds):
    counts = {}
    for name, loop in loops.items():
        loop(seconds)  # prepares the statement
        proxy.reset_counts()
        operations = loop(seconds).operations
        counts[name] = round(proxy.round_trips / operations, 1)
    return counts


def rows_for(lab, server, proxy, ending):
    seconds = lab.choose(full=0.15, quick=0.05)
    work = f"{TITLES[server.name]}, {ending}"
    options = {"proxy": proxy, "autocommit": ending == "autocommit"}
    with (
        pools.opened(server, 1, KINDS[server.name], **options) as contenders,
        lab.query_on_bare_driver(server, LOOK_UP, ending, proxy) as bare,
    ):
        plain = {name: pool.loop(LOOK_UP, ending) for name, pool in contenders.items()}
        plain["bare driver"] = bare.loop()
        yield from compare(f"{work}, plain", "", count(proxy, plain, seconds))
        if ending == "autocommit":
            sql = NOT_PLAIN[server.name]
            stateful = {
                name: python_loop("pool.request(sql)", pool=pool, sql=sql)
                for name, pool in contenders.items()
            }
            yield from compare(f"{work}, not plain", "", count(proxy, stateful, seconds))


def run(lab):
    for server in map(lab.database, KINDS):
        with Proxy(server) as proxy:
            for ending in ENDINGS:
                yield from rows_for(lab, server, proxy, ending)
