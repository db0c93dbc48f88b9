"""Where connections and borrows go."""

import collections
import itertools
import os
import time

import pytest

import forebay
from support.waiting import wait_until

from .helpers import PATIENCE, load, select_one, wait_for_sizes

on_postgresql = pytest.mark.parametrize("server", ["postgresql"], indirect=True)


def test_connections_spread_evenly(nodes, open_pool):
    pool = open_pool(nodes, 9)
    wait_for_sizes(pool, nodes, 3, 3, 3)
    wait_until(lambda: [node.open_connections for node in nodes] == [3, 3, 3])
    with pool.acquire() as conn:
        assert sorted(pool.nodes(), key=lambda node: node.in_use)[-1] == forebay.Node(
            conn.node, "up", "", size=3, in_use=1
        )


@on_postgresql
def test_borrows_spread_under_load(nodes, open_pool):
    pool, served = open_pool(nodes, 30), []
    wait_for_sizes(pool, nodes, 10, 10, 10)

    def work():
        with pool.acquire() as conn:
            served.append(conn.node)
            time.sleep(0.002)

    with load(work, threads=6):
        wait_until(lambda: len(served) >= 1500, PATIENCE)
    counts = collections.Counter(served)
    assert len(counts) == 3
    assert min(counts.values()) > len(served) / 5


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
def test_a_third_node_takes_its_share_of_150(nodes, open_pool):
    pool = open_pool(nodes[:2], 150)
    wait_for_sizes(pool, nodes, 75, 75, 0)

    def work():
        select_one(pool)
        stats = pool.stats()
        assert stats.size + stats.opening + stats.closing <= 150

    with load(work):
        pool.node_up(nodes[2].address)
        wait_for_sizes(pool, nodes, 50, 50, 50)
    wait_until(lambda: [node.open_connections for node in nodes] == [50, 50, 50])
    assert nodes[2].connections == 50


@on_postgresql
def test_lent_connections_move_when_they_come_back(nodes, open_pool):
    pool = open_pool(nodes[:1], 4)
    held = [pool.acquire() for _ in range(4)]
    pool.node_up(nodes[1].address)
    for conn in held:
        conn.execute("select 1")
        assert conn.node == nodes[0].address
        conn.close()
    wait_for_sizes(pool, nodes, 2, 2, 0)


@on_postgresql
def test_logins_and_labels_hold_while_connections_move(server, nodes, open_pool):
    server.sql("drop user if exists mover; create user mover password 'secret'")

    def set_up(conn, unmatched):
        conn.execute("select set_config('app.tenant', ?, false)", unmatched["tenant"])

    pool = open_pool(nodes[:1], 12, min_size=0, on_labels=set_up)
    logins = [{"user": "mover", "password": "secret"}, {}]
    requests = list(itertools.product(logins, "ab"))

    def borrow(login, tenant):
        conn = pool.acquire(labels={"tenant": tenant}, **login)
        row = conn.execute("select current_user::text, current_setting('app.tenant')").fetchone()
        assert row == (login.get("user", server.user), tenant)
        return conn

    for conn in [borrow(*request) for request in requests * 3]:
        conn.close()
    turns = itertools.cycle(requests)
    with load(lambda: borrow(*next(turns)).close()):
        pool.node_up(nodes[1].address)
        pool.node_up(nodes[2].address)
        wait_for_sizes(pool, nodes, 4, 4, 4)
    pool.close()
    server.sql("drop user mover")


@on_postgresql
def test_a_reload_changes_the_nodes_and_keeps_what_it_can(server, nodes, tmp_path):
    path = tmp_path / "pools.toml"

    def list_nodes(*listed):
        path.write_text(
            f"[pools.reloaded]\nconnection_string = '{server.connection_string()}'\n"
            f"min_size = 4\nmax_size = 4\nnodes = {[node.address for node in listed]}"
        )
        forebay.load(path)

    list_nodes(nodes[0], nodes[1])
    with forebay.get_pool("reloaded") as pool:
        wait_for_sizes(pool, nodes, 2, 2, 0)
        nodes[1].reset_counts()
        with load(lambda: select_one(pool)):
            list_nodes(nodes[1], nodes[2])
            wait_for_sizes(pool, nodes, 0, 2, 2)
        assert nodes[1].connections <= 2
        pool.configure(nodes=None)
        assert (select_one(pool), pool.nodes()) == (None, [])
        pool.configure(nodes=nodes[0].address)
        assert select_one(pool) == nodes[0].address


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_spreads_its_own_connections(nodes, open_pool):
    pool = open_pool(nodes)
    pool.node_down(nodes[0].address)
    wait_for_sizes(pool, nodes, 0, 3, 3)
    child = os.fork()
    if child == 0:
        status = 1
        try:
            select_one(pool)
            wait_for_sizes(pool, nodes, 0, 3, 3)
            pool.node_up(nodes[0].address)
            wait_for_sizes(pool, nodes, 2, 2, 2)
            status = 0
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert select_one(pool) != nodes[0].address
    assert pool.stats().lost == 0
