"""Promise 2: a commit that returns has committed."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay

from .helpers import borrow, numbers

TABLE = "create table t (n int primary key)"


def assert_only_rollback_works(conn):
    for attempt in (
        conn.commit,
        conn.commit,
        lambda: conn.execute("commit"),
        lambda: conn.execute("insert into t values (9)"),
        lambda: conn.execute("select 1"),
        lambda: setattr(conn, "autocommit", not conn.autocommit) or conn.commit(),
    ):
        with pytest.raises(forebay.Error, match="roll back"):
            attempt()
    conn.rollback()
    conn.execute("insert into t values (8)")
    conn.commit()


@contextlib.contextmanager
def transaction(pool):
    with contextlib.closing(pool.acquire()) as conn:
        if conn.autocommit:
            conn.execute("begin")
        yield conn


@pytest.mark.parametrize("autocommit", [False, True])
@pytest.mark.parametrize(
    ("name", "fatal"),
    [
        ("postgresql", "insert into t values (1)"),
        ("sqlite", "insert or rollback into t values (1)"),
    ],
)
def test_an_error_that_ends_the_transaction(request, open_pool, name, fatal, autocommit):
    database = request.getfixturevalue(name)
    database.sql(TABLE)
    with transaction(open_pool(database, autocommit=autocommit)) as conn:
        conn.execute("insert into t values (1)")
        with pytest.raises(forebay.IntegrityError):
            conn.execute(fatal)
        assert_only_rollback_works(conn)
    assert numbers(database) == [8]


@pytest.mark.parametrize("autocommit", [False, True])
def test_a_deadlock_ends_the_transaction(mariadb, open_pool, autocommit):
    mariadb.sql(f"{TABLE}; insert into t values (1), (2)")
    pool = open_pool(mariadb, max_size=2, autocommit=autocommit)
    with transaction(pool) as a, transaction(pool) as b, ThreadPoolExecutor() as threads:
        a.execute("delete from t where n = 1")
        b.execute("delete from t where n = 2")
        outcomes = {
            conn: threads.submit(conn.execute, "delete from t where n = ?", n)
            for conn, n in ((a, 2), (b, 1))
        }
        (victim,) = (conn for conn, outcome in outcomes.items() if outcome.exception())
        assert outcomes[victim].exception().args[0] == "40001"
        assert_only_rollback_works(victim)
    assert numbers(mariadb) == [1, 2, 8]


@pytest.mark.parametrize("name", ["mariadb", "sqlite"])
def test_an_error_that_ends_only_its_statement(request, open_pool, name):
    database = request.getfixturevalue(name)
    database.sql(TABLE)
    with open_pool(database).acquire() as conn:
        conn.execute("insert into t values (1)")
        with pytest.raises(forebay.IntegrityError):
            conn.execute("insert into t values (1)")
        conn.execute("insert into t values (2)")
    assert numbers(database) == [1, 2]


def test_a_statement_that_never_ran_ends_nothing(database, open_pool):
    database.sql(TABLE)
    with open_pool(database).acquire() as conn:
        conn.execute("insert into t values (1)")
        with pytest.raises(forebay.ProgrammingError):
            conn.execute("insert into t values (?)")
    assert numbers(database) == [1]


def test_an_error_in_autocommit_ends_nothing(database, open_pool):
    database.sql(TABLE)
    with open_pool(database, autocommit=True).acquire() as conn:
        for wrong in ("nonsense here", "select * from missing", "insert into t values (1), (1)"):
            with pytest.raises(forebay.DatabaseError):
                conn.execute(wrong)
        conn.execute("insert into t values (2)")
        assert numbers(database) == [2]


def test_a_savepoint_recovers_the_transaction(database, open_pool):
    database.sql(TABLE)
    pool = open_pool(database)
    with pool.acquire() as conn:
        conn.execute("insert into t values (1)")
        conn.execute("savepoint s")
        with pytest.raises(forebay.IntegrityError):
            conn.execute("insert into t values (1)")
        conn.execute("rollback to savepoint s")
        conn.execute("insert into t values (2)")
    assert numbers(database) == [1, 2]
    assert pool.stats().resets == 0


def test_an_error_hidden_in_several_statements(postgresql, open_pool):
    postgresql.sql(TABLE)
    with open_pool(postgresql, autocommit=True).acquire() as conn:
        with pytest.raises(forebay.DataError):
            conn.execute("begin; insert into t values (1); select 1 / 0")
        assert_only_rollback_works(conn)
    assert numbers(postgresql) == [8]


@pytest.mark.parametrize("name", ["postgresql", "sqlite"])
def test_a_commit_that_the_database_refuses_raises_each_time(request, open_pool, name):
    database = request.getfixturevalue(name)
    database.sql(f"{TABLE}; create table u (n int references t deferrable initially deferred)")
    pool = open_pool(database, init_sql=["pragma foreign_keys = 1"] if name == "sqlite" else [])
    with contextlib.closing(pool.acquire()) as conn:
        conn.execute("insert into u values (1)")
        with pytest.raises(forebay.IntegrityError):
            conn.autocommit = True
        with pytest.raises(forebay.DatabaseError):
            conn.commit()
    assert borrow(pool, "select count(*) from u") == 0


def test_transaction_control_written_in_sql(database, open_pool):
    database.sql(TABLE)
    with contextlib.closing(open_pool(database, autocommit=True).acquire()) as conn:
        for n, end in enumerate(["commit", "rollback", conn.commit, conn.rollback]):
            conn.execute("begin")
            conn.execute("insert into t values (?)", n)
            end() if callable(end) else conn.execute(end)
        assert numbers(database) == [0, 2]


def test_switching_autocommit_off_commits_nothing(database, open_pool):
    database.sql(TABLE)
    with transaction(open_pool(database, autocommit=True)) as conn:
        conn.execute("insert into t values (1)")
        conn.autocommit = False
        conn.execute("insert into t values (2)")
        conn.rollback()
        conn.execute("insert into t values (3)")
    assert numbers(database) == []


def test_commit_follows_an_autocommit_that_was_changed_in_sql(mariadb, open_pool):
    mariadb.sql(TABLE)
    with open_pool(mariadb, autocommit=True).acquire() as conn:
        conn.execute("set autocommit = 0")
        for n in (1, 2):
            conn.execute("insert into t values (?)", n)
            conn.commit()
        assert numbers(mariadb) == [1, 2]


@pytest.mark.parametrize("commit", [lambda c: c.commit(), lambda c: c.execute("commit")])
def test_a_commit_cut_short_is_unknown(server, proxy, open_pool, commit):
    server.sql(TABLE)
    link = proxy(server)
    with contextlib.closing(open_pool(link).acquire()) as conn:
        conn.execute("insert into t values (1)")
        link.cut_after_next_message(containing="commit")
        with pytest.raises(forebay.CommitUnknown):
            commit(conn)
    assert numbers(server) == [1]


def test_a_commit_after_the_connection_was_lost_raises(server, proxy, open_pool):
    server.sql(TABLE)
    link = proxy(server)
    with contextlib.closing(open_pool(link).acquire()) as conn:
        conn.execute("insert into t values (1)")
        link.cut()
        for attempt in (lambda: conn.execute("insert into t values (2)"), conn.commit):
            with pytest.raises(forebay.ConnectionLost):
                attempt()
    assert numbers(server) == []


def test_a_commit_that_breaks_off_in_the_server_is_unknown(mariadb, open_pool):
    mariadb.sql(TABLE)
    mariadb.sql(
        "create trigger failing after insert on t for each row "
        "signal sqlstate 'HY000' set mysql_errno = 1180, message_text = 'Got error during COMMIT'"
    )
    with (
        open_pool(mariadb, autocommit=True).acquire() as conn,
        pytest.raises(forebay.CommitUnknown),
    ):
        conn.execute("insert into t values (1)")
