"""Labelled connections, while nodes come and go. The nodes are proxies before one server."""

import asyncio
import contextlib

import pytest

import forebay

from ..aio.helpers import BLOCKAGE, heartbeat
from ..nodes.helpers import wait_for_sizes
from .helpers import Zones, on_postgresql, traffic


@pytest.fixture
def nodes(server, proxy):
    server.sql("create table visits (id int primary key, zone varchar(40))")
    return [proxy(server) for _ in range(2)]


@pytest.fixture
def open_spread(server, nodes, open_pool):
    addresses = [node.address for node in nodes]
    return lambda **options: open_pool(server, nodes=addresses, min_size=4, max_size=4, **options)


def shake(pool, nodes, more):
    pool.node_down(nodes[0].address, drain=True)
    more()
    pool.node_up(nodes[0].address)
    pool.node_down(nodes[1].address)
    more()
    pool.node_up(nodes[1].address)
    for _ in range(5):
        for node in nodes:
            node.cut()
        more()


@pytest.mark.parametrize("by_callback", [False, True])
def test_no_borrow_has_another_state_than_its_labels(server, nodes, open_spread, by_callback):
    zones = Zones(server)
    pool = open_spread(on_labels=zones.set_up if by_callback else None)

    def request(number):
        zone = [None, "1", "2"][number % 3]
        with (
            contextlib.suppress(forebay.ConnectionLost, forebay.CommitUnknown),
            pool.acquire(labels=zone and {"zone": zone}) as conn,
        ):
            if not by_callback and (unmatched := conn.unmatched_labels):
                zones.set_up(conn, unmatched)
                conn.commit()
                conn.set_labels(unmatched)
            assert zones.of(conn) == zone

    with traffic(request) as more:
        shake(pool, nodes, more)
    wait_for_sizes(pool, nodes, 2, 2)


def test_a_run_has_its_labels_in_every_attempt(server, nodes, open_spread):
    zones = Zones(server)
    pool = open_spread(on_labels=zones.set_up)
    written = set()

    def request(number):
        def visit(conn):
            assert zones.of(conn) == zone
            conn.execute("insert into visits values (?, ?)", number, zone)

        zone = str(number % 2 + 1)
        with contextlib.suppress(forebay.CommitUnknown):
            pool.run(visit, labels={"zone": zone})
            written.add(number)

    with traffic(request) as more:
        shake(pool, nodes, more)
    assert written <= {int(number) for (number,) in server.sql("select id from visits")}


@pytest.mark.parametrize("lost_in", ["set ", "commit"])
def test_a_run_goes_on_if_its_connection_is_lost_in_the_set_up(server, proxy, open_pool, lost_in):
    zones, network, set_ups = Zones(server), proxy(server), []

    def set_up(conn, unmatched):
        conn.execute("select 1")
        if not set_ups:
            network.cut_after_next_message(containing=lost_in)
        set_ups.append(conn.id)
        zones.set_up(conn, unmatched)

    pool = open_pool(network, max_size=1, on_labels=set_up)
    assert pool.run(zones.of, labels={"zone": "1"}) == "1"
    assert len(set(set_ups)) == 2


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
@pytest.mark.parametrize(
    ("set_up", "attempts"),
    [("set time_zone = '+01:00'", 2), ("use forebay", 2), ("set autocommit = 1", 1)],
)
def test_a_run_goes_on_after_a_set_up_unless_it_may_have_committed(
    server, nodes, open_pool, set_up, attempts
):
    pool = open_pool(nodes[0], max_size=1, on_labels=lambda conn, _: conn.execute(set_up))
    # This has the catalogue read, which would put autocommit back.
    pool.run(lambda conn: conn.execute("select * from visits"), labels={"zone": "2"})
    ids = []

    def visit(conn):
        ids.append(conn.id)
        conn.execute("insert into visits values (?, '1')", len(ids))
        if len(ids) == 1:
            nodes[0].cut()
            conn.execute("select 1")

    with pytest.raises(forebay.ConnectionLost) if attempts == 1 else contextlib.nullcontext():
        pool.run(visit, labels={"zone": "1"})
    assert server.sql("select id from visits") == [(str(attempts),)]


def test_a_second_look_at_the_labels_replaces_nothing(server, proxy, open_pool):
    zones, network = Zones(server), proxy(server)
    pool = open_pool(network, max_size=1, on_labels=zones.set_up)
    pool.acquire(labels={"zone": "1"}).close()
    conn = pool.acquire(labels={"zone": "1"})
    network.cut()
    assert conn.labels == {"zone": "1"}
    with pytest.raises(forebay.ConnectionLost):
        zones.of(conn)


@on_postgresql
async def test_the_loop_never_waits_for_a_labelled_connection_to_be_replaced(
    server, proxy, open_pool
):
    network, labels = proxy(server), {"zone": "1"}
    pool = forebay.aio.Pool.wrap(open_pool(network, max_size=1, validate_after="1h"))
    await (await pool.acquire()).close(labels=labels)
    network.cut()
    network.set_login_delay(BLOCKAGE)
    await asyncio.sleep(0)
    async with heartbeat(), pool.acquire(labels=labels) as conn:
        assert conn.unmatched_labels == labels
