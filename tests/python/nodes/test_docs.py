"""The examples in the docs, run as they stand there."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[3] / "docs"


def example(page):
    return re.search(r"```python\n(.*?)```", (DOCS / page).read_text(), re.S)[1]


def test_clusters(mariadb, proxy):
    nodes, names = [proxy(mariadb) for _ in range(3)], {}
    source = re.sub("DRIVER=.*secret", mariadb.connection_string(), example("clusters.md"))
    exec(re.sub(r"db(\d):3306", lambda name: nodes[int(name[1]) - 1].address, source), names)
    names["pool"].on_node(None)
    names["pool"].close()
    assert names["node"] in (nodes[1].address, nodes[2].address)


def test_retries(postgresql, open_pool):
    postgresql.sql("create table accounts (id, balance) as values (1, 50), (2, 0)")
    names = {"pool": open_pool([postgresql], 1)}
    exec(example("retries.md"), names)
    assert names["balance"] == 40
    assert postgresql.sql("select balance from accounts order by id") == [("40",), ("10",)]
