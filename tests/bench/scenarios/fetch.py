"""Fetching rows of five columns, with autocommit"""

from .. import pools, workload
from ..report import SECONDS, Row

KINDS = [pools.Forebay, pools.QueuePool]


def run(lab):
    for title, database in lab.databases().items():
        for rows in (1, 1_000, workload.ROWS):
            query = workload.first(rows)
            with (
                pools.opened(database, 1, KINDS, autocommit=True) as contenders,
                lab.query_from_c(database.connection_string(), query, "autocommit") as from_c,
                lab.query_on_bare_driver(database, query, "autocommit") as bare,
            ):
                loops = {name: each.loop(query, "autocommit") for name, each in contenders.items()}
                loops |= {"C": from_c.loop(), "bare": bare.loop()}
                times = lab.time_on_one_core(loops, long_operations=rows == workload.ROWS)
            work = f"{title}, {rows:,} row{'s' * (rows > 1)}"
            yield Row(f"{work}, C", SECONDS, times["C"], "bare driver", times["bare"])
            peer = pools.QueuePool.name
            yield Row(f"{work}, Python", SECONDS, times["Forebay"], peer, times[peer])
