"""The promises hold behind PgBouncer's session mode. Its other modes are refused."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay
from support.pgbouncer import PgBouncer
from support.waiting import wait_until

from .helpers import SLOW_QUERY, borrow, numbers, value, within


@pytest.fixture
def bouncer(postgresql):
    with PgBouncer(postgresql) as started:
        yield started


@pytest.mark.parametrize("mode", ["transaction", "transaction_of_one", "statement"])
def test_shared_sessions_are_refused(bouncer, mode):
    string = bouncer.connection_string(mode)
    with forebay.Pool(string) as pool, pytest.raises(forebay.NotSupportedError, match="pool_mode"):
        pool.acquire(timeout=20)


def test_the_check_needs_no_spare_session(bouncer, open_pool):
    assert borrow(open_pool(bouncer.connection_string("session_of_one")), "select 1") == 1


def test_a_session_is_cleaned_and_keeps_its_plans(bouncer, open_pool):
    pool = open_pool(bouncer)
    for number in range(4):
        with pool.acquire() as conn:
            assert value(conn, "select ? + 1", (number,)) == number + 1
    backend = borrow(pool, "set work_mem = '77MB'", "select pg_backend_pid()")
    assert borrow(pool, "show work_mem") != "77MB"
    assert borrow(pool, "select pg_backend_pid()") == backend
    assert borrow(pool, "select count(*) from pg_prepared_statements") > 0


def test_a_commit_fails_once_the_server_has_ended_the_session(postgresql, bouncer, open_pool):
    postgresql.sql("create table t (n int)")
    pool = open_pool(bouncer)
    borrow(pool, "insert into t values (1)")
    conn = pool.acquire()
    conn.execute("insert into t values (2)")
    postgresql.sql(f"select pg_terminate_backend({value(conn, 'select pg_backend_pid()')}, 20000)")
    with pytest.raises((forebay.ConnectionLost, forebay.CommitUnknown)):
        conn.commit()
    assert numbers(postgresql) == [1]


@pytest.mark.parametrize("frozen", [False, True])
def test_a_deadline_holds(postgresql, bouncer, open_pool, frozen):
    conn = open_pool(bouncer).acquire()
    conn.timeout = 0.2
    if frozen:
        postgresql.freeze()
    with within(5), pytest.raises(forebay.QueryTimeout):
        conn.execute(SLOW_QUERY["postgresql"])
    postgresql.thaw()


def test_a_cancel_reaches_the_server(postgresql, bouncer, open_pool):
    def sleepers():
        return postgresql.sql("select pid from pg_stat_activity where wait_event = 'PgSleep'")

    conn = open_pool(bouncer).acquire()
    with ThreadPoolExecutor() as threads:
        query = threads.submit(conn.execute, SLOW_QUERY["postgresql"])
        wait_until(sleepers)
        conn.cancel()
        assert isinstance(query.exception(20), forebay.Error)
    wait_until(lambda: not sleepers())


@pytest.mark.parametrize(
    ("login", "sqlstate"), [({"password": "wrong"}, "28000"), ({"database": "none"}, "3D000")]
)
def test_its_refusals_fail_waiters_at_once(bouncer, login, sqlstate):
    string = bouncer.connection_string(**login)
    with forebay.Pool(string) as pool, pytest.raises(forebay.Error) as caught:
        pool.acquire(timeout=20)
    assert caught.value.sqlstate == sqlstate
