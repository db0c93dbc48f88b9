"""A real Galera cluster, under constant writes."""

import pytest

import forebay
from support.galera import Galera

from ..api.helpers import in_thread
from ..nodes.helpers import PATIENCE, borrow_on
from .helpers import print_logs, wait_for_spread


@pytest.fixture(scope="module")
def shared_galera():
    with Galera(size=2) as cluster:
        yield cluster


@pytest.fixture
def galera(shared_galera):
    shared_galera.heal()
    if len(shared_galera.nodes) < 3:
        shared_galera.add()
    yield shared_galera
    print_logs(shared_galera)


@pytest.fixture
def pool(galera, open_pool):
    return pool_from_one_seed(open_pool, galera)


def pool_from_one_seed(open_pool, galera):
    seed = galera.nodes[-1]
    pool = open_pool(seed, nodes=[seed.address], discovery="galera")
    wait_for_spread(pool, *galera.nodes)
    return pool


def test_a_new_node_gets_its_share(shared_galera, open_pool, writing):
    shared_galera.heal()
    pool = pool_from_one_seed(open_pool, shared_galera)
    with writing(pool, shared_galera):
        added = shared_galera.add()
        wait_for_spread(pool, *shared_galera.nodes)
        with borrow_on(pool, added) as conn:
            assert conn.execute("select @@port").fetchone()[0] == added.port


def test_a_read_on_any_node_sees_the_last_commit(galera, pool):
    galera.sql(
        "create or replace table counter (n int primary key); insert into counter values (0)"
    )
    for number in range(1, 100):
        writer, reader = (galera.nodes[(number + step) % 3] for step in (0, 1))
        with borrow_on(pool, reader) as reading:
            with borrow_on(pool, writer) as conn:
                conn.execute("update counter set n = ?", (number,))
            assert reading.execute("select n from counter").fetchval() == number


def test_the_seed_is_killed_and_comes_back(galera, pool, writing):
    *survivors, victim = galera.nodes
    with writing(pool, galera) as load:
        victim.kill()
        wait_for_spread(pool, *survivors)
        assert victim.address not in load.next_writes()
        victim.start()
        wait_for_spread(pool, *galera.nodes)


def test_work_on_a_frozen_node_is_cut_short(galera, pool, writing):
    *survivors, victim = galera.nodes
    with writing(pool, galera) as load:
        conn = borrow_on(pool, victim)
        conn.execute("select 1")
        victim.freeze()
        with pytest.raises(forebay.ConnectionLost):
            in_thread(conn.execute, "select 2").result(PATIENCE)
        conn.close()
        wait_for_spread(pool, *survivors)
        assert victim.address not in load.next_writes()
        galera.heal()
        wait_for_spread(pool, *galera.nodes)


def test_a_node_outside_the_primary_component_is_taken_out(galera, pool, writing):
    *survivors, victim = galera.nodes
    with writing(pool, galera) as load:
        victim.isolate()
        wait_for_spread(pool, *survivors)
        assert victim.sql("select 1", database=None) == [("1",)]
        assert victim.address not in load.next_writes()
        victim.rejoin()
        wait_for_spread(pool, *galera.nodes)


def test_it_is_refused_for_two_phase_commit_before_any_work(galera):
    with (
        forebay.Pool(galera.nodes[0].connection_string(), transactions="xa") as pool,
        forebay.transaction(),
        pytest.raises(forebay.NotSupportedError, match=r"Galera.*`transactions` to local"),
    ):
        pool.acquire()
