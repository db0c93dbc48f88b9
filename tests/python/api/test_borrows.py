"""Promise 5, a returned handle is dead, and promise 6, nobody starves and no slot is lost."""

import contextlib
import gc
import random
import time
import weakref

import pytest

import forebay
from support.waiting import wait_until

from .helpers import SLACK, TEN_THOUSAND, ask, in_thread, stored_ids, value_of

WRITE = "insert into items values (1, 'stale')"
USES = [
    lambda conn, _: conn.cursor(),
    lambda conn, _: conn.execute(WRITE),
    lambda conn, _: conn.commit(),
    lambda conn, _: conn.rollback(),
    lambda conn, _: conn.cancel(),
    lambda conn, _: conn.id,
    lambda conn, _: conn.autocommit,
    lambda conn, _: setattr(conn, "autocommit", True),
    lambda conn, _: conn.__enter__(),
    lambda _, cursor: cursor.fetchone(),
    lambda _, cursor: cursor.fetchmany(),
    lambda _, cursor: cursor.fetchall(),
    lambda _, cursor: next(cursor),
    lambda _, cursor: cursor.cancel(),
    lambda _, cursor: cursor.execute(WRITE),
    lambda _, cursor: cursor.executemany(WRITE, [()]),
]


def assert_dead(conn, cursor):
    assert conn.closed
    for use in USES:
        with pytest.raises(forebay.ProgrammingError):
            use(conn, cursor)
    cursor.close()
    conn.close()
    conn.discard()


@pytest.mark.parametrize("end", ["close", "discard"])
def test_a_returned_handle_cannot_touch_the_next_borrow(pool, database, end):
    old = pool.acquire()
    old_id, cursor = old.id, old.execute(TEN_THOUSAND)
    row = cursor.fetchone()
    getattr(old, end)()
    with pool.acquire() as new:
        new.execute("insert into items values (2, 'new')")
        assert_dead(old, cursor)
        assert end == "close" or new.id != old_id
    assert stored_ids(database) == [2]
    assert row.n == 0


def test_a_returned_handle_reaches_no_server(open_pool, server, proxy):
    door = proxy(server)
    pool = open_pool(door, max_size=1)
    conn = pool.acquire()
    cursor = conn.execute("select 1 union all select 2")
    conn.close()
    with pool.acquire():
        door.freeze()
        in_thread(assert_dead, conn, cursor).result(SLACK)
        door.thaw()


def test_a_handle_that_was_taken_back_is_dead(pool, database):
    pool.configure(abandon_timeout=0.5)
    with pytest.raises(forebay.ProgrammingError), pool.acquire() as conn:
        conn.execute(WRITE)
        cursor = conn.execute("select id from items")
        assert ask(pool, "select count(*) from items") == 0
        with pytest.raises(forebay.ProgrammingError):
            cursor.fetchone()
    assert_dead(conn, cursor)
    assert stored_ids(database) == []
    assert pool.stats().reclaimed >= 1


def test_a_dropped_connection_is_rolled_back_and_returned(pool):
    pool.acquire().execute(WRITE)
    assert pool.stats().in_use == 0
    assert pool.acquire().execute("select * from items").fetchall() == []


def test_a_cursor_keeps_its_connection(pool):
    cursor = pool.acquire().execute(TEN_THOUSAND)
    assert pool.stats().in_use == 1
    assert len(cursor.fetchall()) == 10_000
    del cursor
    assert pool.stats().in_use == 0


def test_a_borrow_keeps_its_pool_and_a_dropped_pool_closes(server, proxy):
    door = proxy(server)
    pool = forebay.Pool(door.connection_string())
    conn, alive = pool.acquire(), weakref.ref(pool)
    del pool
    assert value_of(conn, "select 1") == 1
    conn.close()
    assert alive() is None
    wait_until(lambda: door.open_connections == 0)


def test_a_cycle_through_the_pool_is_collected(sqlite):
    pool = forebay.Pool(sqlite.connection_string())
    pool.cursor, alive = pool.acquire().execute(TEN_THOUSAND), weakref.ref(pool)
    del pool
    gc.collect()
    assert alive() is None


def test_waiters_are_served_in_order(pool):
    held, served, waiters = pool.acquire(), [], []

    def take_turn(n):
        with pool.acquire():
            served.append(n)

    for n in range(8):
        waiters.append(in_thread(take_turn, n))
        wait_until(lambda: pool.stats().waiting == len(waiters))
    held.close()
    for waiter in waiters:
        waiter.result(SLACK)
    assert served == list(range(8))


def test_greedy_borrowers_do_not_starve_the_main_thread(open_pool, sqlite):
    pool, done = open_pool(sqlite, max_size=1), []

    def hog():
        while not done:
            with pool.acquire():
                time.sleep(0.01)

    hogs = [in_thread(hog) for _ in range(4)]
    try:
        for _ in range(3):
            pool.acquire(timeout=SLACK).close()
    finally:
        done.append(True)
    assert [future.exception(SLACK) for future in hogs] == [None] * 4


def test_max_waiting(open_pool, sqlite):
    pool = open_pool(sqlite, max_size=1, max_waiting=1)
    with pool.acquire():
        waiter = in_thread(ask, pool)
        wait_until(lambda: pool.stats().waiting == 1)
        with pytest.raises(forebay.TooManyWaiters):
            pool.acquire()
    assert waiter.result(SLACK) == 1


def test_no_slot_is_lost(open_pool, database):
    pool = open_pool(database, max_size=3)

    def churn(seed):
        rng = random.Random(seed)
        for _ in range(60):
            with contextlib.suppress(forebay.PoolTimeout, forebay.ProgrammingError):
                conn = pool.acquire(timeout=rng.choice([0, 0.001, 5]))
                conn.execute(rng.choice(["select 1", "select 2", "select nonsense"]))
                rng.choice([conn.close, conn.close, conn.discard, conn.cursor])()
            conn = None

    for future in [in_thread(churn, seed) for seed in range(8)]:
        future.result(60)
    assert (pool.stats().in_use, pool.stats().waiting) == (0, 0)
    held = [pool.acquire(timeout=SLACK) for _ in range(3)]
    assert len({conn.id for conn in held}) == 3
