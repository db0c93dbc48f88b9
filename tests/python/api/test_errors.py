"""The exception tree, bad input, and promise 9: errors explain themselves."""

import inspect
import pickle
import time

import pytest

import forebay
from support import hostile
from support.waiting import wait_until

from .helpers import SLACK, ask, in_thread, value_of

TREE = {
    Exception: "Warning Error",
    forebay.Error: "InterfaceError DatabaseError",
    forebay.DatabaseError: "DataError OperationalError IntegrityError InternalError "
    "ProgrammingError NotSupportedError",
    forebay.OperationalError: "PoolTimeout PoolClosed TooManyWaiters ConnectionLost QueryTimeout "
    "CommitUnknown",
}


def test_tree():
    for base, names in TREE.items():
        assert {getattr(forebay, name).__base__ for name in names.split()} == {base}


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("insert into items values (1, 'a'), (1, 'b')", forebay.IntegrityError),
        ("select * from missing", forebay.ProgrammingError),
        ("selekt nothing", forebay.ProgrammingError),
        ("select ?, ?", forebay.ProgrammingError),
    ],
)
def test_class_follows_the_sqlstate(conn, sql, kind):
    with pytest.raises(kind):
        conn.execute(sql)
    conn.rollback()
    assert value_of(conn, "select 1") == 1


def test_an_error_reads_well_and_pickles(open_pool, mariadb):
    with pytest.raises(forebay.ProgrammingError) as caught:
        ask(open_pool(mariadb), "select * from missing")
    error = pickle.loads(pickle.dumps(caught.value))
    sqlstate, message = error.args
    assert type(error) is forebay.ProgrammingError
    assert (sqlstate, error.sqlstate, error.native_code) == ("42S02", "42S02", 1146)
    assert "missing" in message
    assert str(error) == f"[42S02] {message}"
    assert str(forebay.Error("made by hand")) == "made by hand"


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"max_sise": 3}, forebay.ProgrammingError, "max_size"),
        ({"max_size": 0}, forebay.ProgrammingError, "max_size"),
        ({"max_size": 2**80}, forebay.ProgrammingError, "max_size"),
        ({"max_size": True}, forebay.ProgrammingError, "max_size"),
        ({"max_size": [1, 2]}, TypeError, "max_size"),
        ({"min_size": 5, "max_size": 2}, forebay.ProgrammingError, "min_size.*max_size"),
        ({"timeout": float("nan")}, forebay.ProgrammingError, "timeout"),
        ({"timeout": -5}, forebay.ProgrammingError, "timeout"),
        ({"password": "a\0b"}, forebay.ProgrammingError, "password.*NUL"),
        ({"password": "\ud800"}, forebay.ProgrammingError, "password.*surrogate"),
        ({"password": b"a"}, TypeError, "password"),
    ],
)
def test_bad_option(sqlite, options, kind, words):
    with pytest.raises(kind, match=words):
        forebay.Pool(sqlite.connection_string(), **options)


def test_missing_driver():
    with pytest.raises(forebay.InterfaceError, match="Nonesuch"):
        forebay.Pool("DRIVER=Nonesuch")


@pytest.mark.parametrize(
    ("misuse", "kind", "words"),
    [
        (lambda c: c.execute(), TypeError, "SQL"),
        (lambda c: c.execute(b"select 1"), TypeError, "SQL"),
        (lambda c: c.execute("select '\ud800'"), forebay.ProgrammingError, "surrogate"),
        (lambda c: c.execute("select 1\0, 2"), forebay.ProgrammingError, "NUL"),
        (lambda c: c.execute("select ?, ?", 1, object()), forebay.ProgrammingError, "2 is a obj"),
        (lambda c: c.execute("select ?", {"a": 1}), forebay.ProgrammingError, "dict"),
        (lambda c: c.execute("select 1", 1), forebay.ProgrammingError, "parameter"),
        (lambda c: c.execute("select 1", timeot=1), TypeError, "timeot"),
        (lambda c: c.execute("select 1", timeout="1"), TypeError, "timeout"),
        (lambda c: c.commit(timeout=-2), forebay.ProgrammingError, "timeout"),
        (lambda c: c.commit(timeout=float("nan")), forebay.ProgrammingError, "timeout"),
        (lambda c: c.commit(1, timeout=1), TypeError, "multiple values"),
        (lambda c: c.commit(1, 1), TypeError, "at most 1"),
        (lambda c: c.cursor().executemany("select ?"), TypeError, "rows"),
        (lambda c: c.cursor().executemany("select ?", 1), TypeError, "iterable"),
        (lambda c: c.execute("select 1").fetchmany(-1), forebay.ProgrammingError, "size"),
        (lambda c: setattr(c.cursor(), "arraysize", 0), forebay.ProgrammingError, "arraysize"),
        (lambda c: delattr(c.cursor(), "arraysize"), TypeError, "integer"),
        (lambda c: setattr(c, "autocommit", "false"), TypeError, "autocommit"),
        (lambda c: delattr(c, "autocommit"), TypeError, "autocommit"),
        (pickle.dumps, TypeError, "pickle"),
        (lambda c: type(c)(), TypeError, "Connection"),
        (lambda c: forebay.Cursor(), TypeError, "Cursor"),
        (lambda c: forebay.Row((("a",),), ()), ValueError, "each column"),
        (lambda c: forebay.Row((1,), (1,)), TypeError, "int"),
    ],
)
def test_misuse(local, misuse, kind, words):
    with pytest.raises(kind, match=words):
        misuse(local)
    assert value_of(local, "select 1") == 1


def test_a_timeout_names_the_holders(pool):
    held, line = pool.acquire(), inspect.currentframe().f_lineno
    with pytest.raises(forebay.PoolTimeout) as caught:
        pool.acquire(timeout=0.2)
    assert f"test_errors.py:{line}" in str(caught.value)
    assert pool.stats().timeouts == 1
    held.close()


def test_a_timeout_gives_the_drivers_words(open_pool, server):
    with hostile.refusing() as nobody:
        pool = open_pool(server.connection_string(port=nobody.port))
        wait_until(lambda: pool.stats().connect_failures)
        for wait in (pool.acquire, pool.wait_ready):
            with pytest.raises(forebay.PoolTimeout, match=r"refused|Can't connect") as caught:
                wait(timeout=0.05)
            assert server.password not in str(caught.value)


def test_a_refused_login_fails_every_waiter_at_once(open_pool, server):
    pool = open_pool(server.connection_string(password="wrong-secret"), timeout=60)
    waiters = [in_thread(pool.acquire) for _ in range(5)] + [in_thread(pool.wait_ready, 60)]
    for waiter in waiters:
        error = waiter.exception(SLACK)
        assert (type(error), error.sqlstate) == (forebay.LoginRefused, "28000")
        assert server.user in str(error)
        assert "wrong-secret" not in f"{error!r} {pool!r} {pool.stats()}"


def test_a_refused_login_backs_off(open_pool, server, proxy):
    door = proxy(server)
    pool = open_pool(door.connection_string(password="wrong-secret"))
    start = time.monotonic()
    for _ in range(200):
        with pytest.raises(forebay.OperationalError):
            pool.acquire()
    assert 1 <= door.connections <= 4 + 2 * (time.monotonic() - start)


def test_a_statement_runs_again_after_an_error_amid_its_rows(open_pool, server):
    server.sql("create table t (n integer primary key); insert into t values (1), (2), (3)")
    sql = "select (select 1 from t u where u.n < t.n and t.n > ?) from t order by n"
    with open_pool(server, query_timeout=5).acquire() as conn:
        for _ in range(3):
            for _ in range(3):
                assert len(conn.execute(sql, 3).fetchall()) == 3
            with pytest.raises(forebay.ProgrammingError, match=r"more than (1|one) row"):
                conn.execute(sql, 0)
            conn.rollback()
