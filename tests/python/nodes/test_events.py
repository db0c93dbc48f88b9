"""Nodes that go down and come back."""

import asyncio
import contextlib
import itertools
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay
from support.waiting import wait_until

from .helpers import PATIENCE, borrow_on, load, select_one, wait_for_sizes, wait_for_state


def test_down_lends_nothing_more_and_refills(nodes, open_pool):
    pool, events = open_pool(nodes), []
    wait_for_sizes(pool, nodes, 2, 2, 2)
    pool.on_node(events.append)
    gone = nodes[0].address
    pool.node_down(gone)
    with contextlib.ExitStack() as borrows:
        assert gone not in {borrows.enter_context(pool.acquire()).node for _ in range(6)}
    wait_for_sizes(pool, nodes, 0, 3, 3)
    wait_until(lambda: nodes[0].open_connections == 0)
    pool.node_up(gone)
    wait_for_sizes(pool, nodes, 2, 2, 2)
    wait_until(lambda: len(events) >= 2)
    assert [(each.address, each.state) for each in events] == [(gone, "down"), (gone, "up")]


@pytest.mark.parametrize("last_step", ["blocked read", "commit", "autocommit write"])
def test_down_cuts_work_in_flight_and_no_outcome_is_unknown(server, nodes, open_pool, last_step):
    pool = open_pool(nodes, 3)
    wait_for_sizes(pool, nodes, 1, 1, 1)
    conn = borrow_on(pool, nodes[0])
    conn.autocommit = last_step == "autocommit write"
    conn.execute("select 1" if conn.autocommit else "insert into t values (1)")
    nodes[0].freeze()
    with ThreadPoolExecutor() as threads, pytest.raises(forebay.ConnectionLost):
        if last_step == "blocked read":
            blocked = threads.submit(conn.execute, "select 2")
            wait_until(blocked.running)
            pool.node_down(nodes[0].address)
            blocked.result(PATIENCE)
        pool.node_down(nodes[0].address)
        conn.commit() if last_step == "commit" else conn.execute("insert into t values (2)")
    assert server.sql("select n from t") == []


def test_a_drain_lets_work_finish(server, nodes, open_pool):
    pool = open_pool(nodes)
    wait_for_sizes(pool, nodes, 2, 2, 2)
    with borrow_on(pool, nodes[0]) as conn:
        conn.execute("insert into t values (1)")
        pool.node_down(nodes[0].address, drain=True)
        wait_for_state(pool, nodes[0], "draining")
        conn.execute("insert into t values (2)")
    wait_for_state(pool, nodes[0], "down")
    wait_for_sizes(pool, nodes, 0, 3, 3)
    assert server.sql("select count(*) from t") == [("2",)]


def test_a_node_that_dies_under_load_costs_no_write(server, nodes, open_pool, proxy):
    pool, numbers, acknowledged = open_pool(nodes), itertools.count(), []
    wait_for_sizes(pool, nodes, 2, 2, 2)

    def write():
        number = next(numbers)
        with contextlib.suppress(forebay.CommitUnknown):
            pool.run(lambda conn: conn.execute("insert into t values (?)", number))
            acknowledged.append(str(number))

    with load(write):
        wait_until(lambda: len(acknowledged) > 20)
        nodes[0].close()
        wait_for_state(pool, nodes[0], "down")
        wait_for_sizes(pool, nodes, 0, 3, 3)
        proxy(server, port=nodes[0].port)
        wait_for_sizes(pool, nodes, 2, 2, 2)
    assert set(acknowledged) <= {number for (number,) in server.sql("select n from t")}


def test_a_silent_node_is_found_out_and_its_work_freed(nodes, open_pool):
    pool = open_pool(nodes, validation_timeout=1)
    wait_for_sizes(pool, nodes, 2, 2, 2)
    conn = borrow_on(pool, nodes[0])
    conn.execute("insert into t values (1)")
    nodes[0].freeze()
    with pytest.raises(forebay.ConnectionLost):
        conn.execute("select 1", timeout=PATIENCE)
    conn.close()
    wait_for_state(pool, nodes[0], "down")
    assert select_one(pool) != nodes[0].address


def test_a_borrowers_error_touches_no_node(nodes, open_pool):
    pool, events = open_pool(nodes), []
    wait_for_sizes(pool, nodes, 2, 2, 2)
    pool.on_node(events.append)
    pool.run(lambda conn: conn.execute("insert into t values (1)"))
    for statement in ["insert into t values (1)", "select from from"] * 10:
        with pytest.raises((forebay.IntegrityError, forebay.ProgrammingError)):
            pool.run(lambda conn, sql=statement: conn.execute(sql))
    assert (events, pool.stats().lost) == ([], 0)


def test_a_timeout_says_what_is_wrong_with_each_node(nodes, open_pool):
    pool = open_pool(nodes[:2], 2)
    nodes[0].close()
    pool.node_down(nodes[1].address)
    wait_for_state(pool, nodes[0], "down")
    with pytest.raises(forebay.PoolTimeout) as caught:
        pool.acquire(timeout=0.05)
    assert f"{nodes[0].address}: " in str(caught.value)
    assert f"{nodes[1].address}: it was taken out" in str(caught.value)


def test_objects_are_made_for_their_nodes(caplog):
    addresses = ["127.0.0.1:1", "[::1]:2"]
    with forebay.ObjectPool(lambda request: request.node, nodes=addresses, min_size=4) as pool:
        wait_until(lambda: pool.stats().nodes == dict.fromkeys(addresses, 2))
        pool.on_node(lambda _: 1 / 0)
        pool.node_down(addresses[0])
        lease = pool.acquire()
        assert lease.object == lease.node == addresses[1]
        lease.close()
        wait_until(lambda: any(each.levelno == logging.ERROR for each in caplog.records))
        assert "ZeroDivisionError" in caplog.text


@pytest.mark.parametrize("server", ["postgresql"], indirect=True)
def test_asyncio(nodes, open_pool):
    pool, events = forebay.aio.Pool.wrap(open_pool(nodes[:1], 1)), []

    async def node_of(conn):
        return conn.node

    pool.on_node(events.append)
    pool.node_up(nodes[1].address)
    pool.node_down(nodes[0].address, drain=True)
    assert asyncio.run(pool.run(node_of)) == nodes[1].address
    assert {node.state for node in pool.nodes()} == {"up", "down"}
    wait_until(lambda: forebay.NodeEvent(nodes[1].address, "up", "") in events)


def test_bad_input(sqlite):
    with pytest.raises(forebay.ProgrammingError, match="SQLite has no server"):
        forebay.Pool(sqlite.connection_string(), nodes=["127.0.0.1:1"])
    with forebay.Pool(sqlite.connection_string()) as pool:
        assert (pool.nodes(), pool.stats().nodes, pool.acquire().node) == ([], {}, None)
        with pytest.raises(forebay.Error, match="nodes"):
            pool.node_up("127.0.0.1:1")
    with forebay.ObjectPool(object, nodes="127.0.0.1:1") as pool:
        for address in "", "127.0.0.1", "127.0.0.1:1;PWD=x", "127.0.0.1:1\0", "127.0.0.1:65536":
            with pytest.raises(forebay.ProgrammingError):
                pool.node_up(address)
        with pytest.raises(forebay.ProgrammingError, match="has no node"):
            pool.node_down("127.0.0.1:2")
        with pytest.raises(TypeError, match="must be a str"):
            pool.node_down(("127.0.0.1", 1))
        with pytest.raises(TypeError, match="callable"):
            pool.on_node("print")
