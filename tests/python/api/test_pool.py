"""A pool's life, its control at run time, and its events."""

import copy
import inspect
import logging
import math
import time
from datetime import timedelta

import pytest

import forebay
from support.waiting import wait_until

from .helpers import SLACK, SLOW, ask, in_thread, value_of


def ids_of(pool, count):
    held = [pool.acquire() for _ in range(count)]
    return {conn.id for conn in held}


def test_life(database):
    with forebay.Pool(database.connection_string(), name="app", min_size=2, max_size=3) as pool:
        pool.wait_ready(timeout=timedelta(seconds=10))
        assert (pool.ready, pool.name) == (True, "app")
        with pool.acquire():
            stats = pool.stats()
            assert repr(pool) == "<forebay.Pool 'app' size=2 in_use=1>"
        assert (stats.min_size, stats.max_size, stats.idle, stats.in_use) == (2, 3, 1, 1)
        assert (stats.opened, stats.borrows, stats.waiting) == (2, 1, 0)
    assert (pool.stats().size, pool.stats().closed) == (0, 2)
    with pytest.raises(forebay.PoolClosed):
        pool.acquire()
    pool.close()


def test_a_pool_has_one_owner(open_pool, sqlite):
    pool = open_pool(sqlite)
    with pytest.raises(TypeError):
        copy.copy(pool)
    with pytest.raises(TypeError, match="once"):
        pool.__init__(sqlite.connection_string())


def test_options_take_pythons_types(open_pool, postgresql):
    pool = open_pool(
        postgresql,
        autocommit=True,
        timeout=math.inf,
        validate_after=1e-05,
        idle_timeout=timedelta(minutes=5),
        max_size=None,
        init_sql=["set my.a = 'one'", "set my.b = 'two'"],
    )
    assert pool.acquire().autocommit
    assert pool.stats().max_size == 10
    assert ask(pool, "select current_setting('my.a') || current_setting('my.b')") == "onetwo"
    pool.configure(init_sql=[])
    assert ask(pool, "select current_setting('my.a', true)") is None


def test_cache_counts(open_pool, sqlite):
    pool = open_pool(sqlite, max_size=1, statement_cache=1)
    for sql in ("select 1", "select 1", "select 1", "select 1", "select 2"):
        ask(pool, sql)
    stats = pool.stats()
    assert (stats.cache_hits, stats.cache_misses, stats.cache_evictions) == (3, 2, 1)


def test_close_fails_waiters_and_leaves_borrows_working(pool):
    conn = pool.acquire()
    waiter = in_thread(pool.acquire, -1)
    wait_until(lambda: pool.stats().waiting == 1)
    start = time.monotonic()
    pool.close(timeout=0.1)
    assert 0.1 <= time.monotonic() - start < SLACK
    assert isinstance(waiter.exception(SLACK), forebay.PoolClosed)
    assert value_of(conn, "select 1") == 1
    conn.close()
    wait_until(lambda: pool.stats().closed == 1)


def test_a_pool_closed_long_ago(sqlite):
    with forebay.Pool(sqlite.connection_string()) as pool:
        ask(pool)
    for _ in range(70):
        forebay.Pool(sqlite.connection_string(), min_size=0).close()
    assert pool.stats().borrows == 1
    with pytest.raises(forebay.PoolClosed):
        pool.acquire()
    pool.close()


def test_opens_while_the_database_is_down(open_pool, postgresql):
    postgresql.stop()
    pool = open_pool(postgresql, min_size=2)
    wait_until(lambda: pool.stats().connect_failures)
    assert not pool.ready
    postgresql.start()
    pool.wait_ready()
    assert pool.stats().size == 2


def test_memory_database_is_never_lost(open_pool):
    quick = dict.fromkeys(["idle_timeout", "max_lifetime", "reap_interval", "keepalive"], 0.02)
    pool = open_pool("DRIVER=SQLite3;DATABASE=:memory:", min_size=0, **quick)
    witness = open_pool("DRIVER=SQLite3;DATABASE=:memory:")
    with pool.acquire() as conn:
        conn.execute("create table kept as select 7 as n")
    pool.refresh()
    pool.purge()
    time.sleep(0.3)
    assert ask(pool, "select n from kept") == 7
    assert pool.stats().opened == 1
    assert ask(witness, "select count(*) from sqlite_master") == 0


def test_configure_is_all_or_nothing_and_wakes_waiters(pool):
    with pool.acquire():
        waiter = in_thread(ask, pool)
        wait_until(lambda: pool.stats().waiting == 1)
        with pytest.raises(forebay.ProgrammingError, match="timeout"):
            pool.configure(max_size=2, timeout="soon")
        assert pool.stats().max_size == 1
        pool.configure(max_size=2)
        assert waiter.result(SLACK) == 1


def test_suspend_and_resume(pool):
    ask(pool)
    pool.suspend()
    assert pool.stats().suspended is True
    with pytest.raises(forebay.PoolTimeout, match="suspended"):
        pool.acquire(timeout=0.05)
    waiter = in_thread(ask, pool)
    wait_until(lambda: pool.stats().waiting == 1)
    pool.resume()
    assert waiter.result(SLACK) == 1


def test_purge(open_pool, database):
    pool = open_pool(database, min_size=2, max_size=2)
    before = ids_of(pool, 2)
    with pool.acquire() as lent:
        pool.purge()
        assert value_of(lent, "select 1") == 1
    assert not ids_of(pool, 2) & before


def test_refresh_under_load(open_pool, database):
    pool, done = open_pool(database, min_size=3, max_size=3, timeout=SLACK), []
    before = ids_of(pool, 3)

    def load():
        count = 0
        while not done:
            count += ask(pool)
        return count

    workers = [in_thread(load) for _ in range(4)]
    try:
        wait_until(lambda: pool.stats().borrows > 50)
        pool.refresh()
        wait_until(lambda: pool.stats().closed >= 3)
    finally:
        done.append(True)
    assert sum(worker.result(SLACK) for worker in workers) > 0
    assert not ids_of(pool, 3) & before


def test_password_file_is_read_at_each_connect(open_pool, server, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("outdated\n")
    pool = open_pool(server.connection_string(password=None), password_file=secret)
    with pytest.raises(forebay.OperationalError) as caught:
        pool.acquire()
    assert caught.value.sqlstate == "28000"
    secret.write_text(server.password + "\n")
    wait_until(lambda: pool.ready, timeout=20)
    assert ask(pool) == 1


def events_of(pool, caplog):
    return [record for record in caplog.records if getattr(record, "pool", None) == pool.name]


def test_a_leak_is_the_first_thing_logged_with_its_file_and_line(pool, caplog):
    caplog.set_level(logging.DEBUG, "forebay")
    for _ in range(20):
        ask(pool)
    pool.acquire().discard()
    pool.configure(leak_warning=0.2)
    leaked, line = pool.acquire(), inspect.currentframe().f_lineno
    first = wait_until(lambda: events_of(pool, caplog))[0]
    assert (first.name, first.levelno) == ("forebay", logging.WARNING)
    assert f"{__file__}:{line}" in first.getMessage()
    assert pool.stats().leaks == 1
    assert value_of(leaked, "select 1") == 1


def test_a_long_query_is_no_orphan(pool, database):
    pool.configure(leak_warning=0.3, abandon_timeout=0.3)
    with pytest.raises(forebay.QueryTimeout):
        pool.acquire().execute(SLOW[database.name], timeout=0.7)
    assert (pool.stats().leaks, pool.stats().reclaimed) == (0, 0)
