"""Where `connect()` behaves as an unpooled connection does, and the promises still hold."""

import contextlib
from datetime import UTC, datetime

import pytest

import forebay

from .helpers import borrow, numbers, value


def connected(string, **options):
    return contextlib.closing(forebay.connect(string, **options))


@pytest.mark.parametrize("insert", ["insert into t values ({})", "insert into t values (?)"])
@pytest.mark.parametrize(
    ("protocol", "kept"), [("", [1, 2]), (";Protocol=7.4-1", []), (";Protocol=7.4-0", [])]
)
def test_an_error_undoes_what_the_driver_would(postgresql, insert, protocol, kept):
    postgresql.sql("create table t (n int primary key)")
    with connected(postgresql.connection_string() + protocol) as conn:

        def add(number):
            conn.execute(insert.format(number), [number] * insert.count("?"))

        add(1)
        with pytest.raises(forebay.IntegrityError):
            add(1)
        if kept:
            add(2)
            conn.commit()
        else:
            with pytest.raises(forebay.DatabaseError, match="roll back"):
                conn.commit()
    assert numbers(postgresql) == kept


def test_work_goes_on_after_errors_in_its_first_statements(postgresql):
    postgresql.sql("create table t (n int unique deferrable initially deferred)")
    with connected(postgresql.connection_string()) as conn:
        for _ in range(2):
            with pytest.raises(forebay.ProgrammingError, match="missing"):
                conn.execute("insert into missing values (1)")
        # Enough for the statement to be prepared, under a savepoint, amid the driver's own.
        for number in range(12):
            conn.execute("insert into t values (?)", number)
        with pytest.raises(forebay.DataError):
            conn.execute("select 1 / 0")
        conn.commit()
        conn.execute("insert into t values (1)")
        with pytest.raises(forebay.IntegrityError):
            conn.commit()
    assert numbers(postgresql) == list(range(12))


def test_a_transaction_begun_in_sql_commits_honestly(postgresql):
    postgresql.sql("create table t (n int primary key)")
    committed = False
    with connected(postgresql.connection_string(), autocommit=True) as conn:
        conn.execute("begin")
        conn.execute("insert into t values (1)")
        with pytest.raises(forebay.IntegrityError):
            conn.execute("insert into t values (1)")
        with contextlib.suppress(forebay.DatabaseError):
            conn.execute("commit")
            committed = True
    assert numbers(postgresql) == [1] * committed


def test_the_servers_time_zone_is_kept(postgresql, open_pool):
    string = postgresql.connection_string() + ";pqopt={options='-c timezone=Asia/Tokyo'}"
    instant = datetime(2020, 3, 4, 5, 6, tzinfo=UTC)
    for _ in range(2):
        with connected(string) as conn:
            assert value(conn, "show timezone") == "Asia/Tokyo"
            assert value(conn, "select timestamptz '2020-03-04 14:06'") == instant
            assert value(conn, "select ?", instant) == instant
            conn.execute("set time zone 'UTC'")
            conn.commit()
    assert borrow(open_pool(string), "show timezone") == "UTC"


@pytest.mark.parametrize("replaced", [False, True])
def test_a_sqlite_file_that_has_gone_is_not_used(tmp_path, open_pool, replaced):
    path, other = tmp_path / "app.db", tmp_path / "other.db"
    string = f"DRIVER=SQLite3;DATABASE={path}"
    tables = "select group_concat(name) from sqlite_master"
    pool = open_pool(string, validate_after=0)
    borrow(pool, "create table old (n int)")
    assert borrow(pool, tables) == "old"
    with connected(string) as conn:
        assert value(conn, tables) == "old"
    if replaced:
        borrow(open_pool(f"DRIVER=SQLite3;DATABASE={other}"), "create table new (n int)")
        other.replace(path)
    else:
        path.unlink()
    with connected(string) as conn:
        assert value(conn, tables) == borrow(pool, tables) == ("new" if replaced else None)
