"""The options that shape a session hold for every borrower, after resets too."""

import contextlib
import glob
import os
import shutil
import subprocess
import sys

import pytest

import forebay

from .helpers import borrow, numbers, value

UNDO = {
    "postgresql": "reset all",
    "mariadb": "set time_zone = default, tx_read_only = 0, tx_isolation = default",
    "sqlite": "pragma query_only = 0",
}
ISOLATION = {"postgresql": "show transaction_isolation", "mariadb": "select @@tx_isolation"}
EPOCH_HOUR = {
    "postgresql": "select extract(hour from to_timestamp(0))::int",
    "mariadb": "select hour(from_unixtime(0))",
}


def each_borrow(pool, database):
    """A new session, and then one that a borrower has tried to undo the options in."""
    for _ in range(2):
        with contextlib.closing(pool.acquire()) as conn:
            yield conn
        borrow(pool, UNDO[database.name])


@pytest.mark.parametrize("autocommit", [False, True])
def test_autocommit(database, open_pool, autocommit):
    database.sql("create table t (n int)")
    for conn in each_borrow(open_pool(database, autocommit=autocommit), database):
        conn.execute("insert into t values (1)")
    assert numbers(database) == ([1, 1] if autocommit else [])


@pytest.mark.parametrize("autocommit", [False, True])
def test_read_only(database, open_pool, autocommit):
    database.sql("create table t (n int)")
    for conn in each_borrow(open_pool(database, read_only=True, autocommit=autocommit), database):
        assert value(conn, "select count(*) from t") == 0
        for write in ("insert into t values (1)", "create table u (n int)"):
            with pytest.raises(forebay.DatabaseError) as refusal:
                conn.execute(write)
            assert refusal.value.args[0] == "25006"
            conn.rollback()


@pytest.mark.parametrize("level", ["read_uncommitted", "serializable"])
def test_isolation(server, open_pool, level):
    for conn in each_borrow(open_pool(server, isolation=level), server):
        assert value(conn, ISOLATION[server.name]).lower().replace("-", " ").split() == (
            level.split("_")
        )


def test_a_serializable_sqlite_transaction_keeps_writers_out(sqlite, open_pool):
    sqlite.sql("create table t (n int)")
    writers = open_pool(sqlite, query_timeout=0.2)
    with open_pool(sqlite, isolation="serializable").acquire() as conn:
        conn.execute("select count(*) from t")
        with pytest.raises(forebay.QueryTimeout):
            borrow(writers, "insert into t values (1)")


@pytest.mark.parametrize(("zone", "hour"), [("+02:00", 2), ("-03:00", 21), ("UTC", 0)])
def test_time_zone(server, open_pool, zone, hour):
    for conn in each_borrow(open_pool(server, time_zone=zone), server):
        assert value(conn, EPOCH_HOUR[server.name]) == hour


def test_values_do_not_depend_on_the_defaults_of_a_postgresql_login(postgresql, open_pool):
    defaults = "-c TimeZone=Asia/Tokyo -c DateStyle=German -c extra_float_digits=0"
    pool = open_pool(f"{postgresql.connection_string()};pqopt={{options='{defaults}'}}")
    for conn in each_borrow(pool, postgresql):
        conn.execute("select 1")
        assert value(conn, EPOCH_HOUR["postgresql"]) == 0
        assert str(value(conn, "select date '2020-01-02'")) == "2020-01-02"
        assert value(conn, "select 0.1::float8 + 0.2::float8") == 0.1 + 0.2


def test_a_time_zone_is_never_sql(database):
    with pytest.raises(forebay.ProgrammingError, match="time_zone"):
        forebay.Pool(database.connection_string(), time_zone="UTC'; drop table t; --")


def test_init_sql(database, open_pool):
    statements = ["create temporary table seen (n int)", "insert into seen values (7)"]
    for conn in each_borrow(open_pool(database, init_sql=statements, read_only=True), database):
        assert value(conn, "select sum(n) from seen") == 7


def test_the_drivers_own_connect_statements_hold_too(postgresql, open_pool):
    pool = open_pool(postgresql.connection_string() + ";ConnSettings={set work_mem = '7MB'}")
    for conn in each_borrow(pool, postgresql):
        assert value(conn, "show work_mem") == "7MB"


def test_a_failing_init_sql_fails_at_once(database, open_pool):
    with pytest.raises(forebay.ProgrammingError, match=r"statement 2 of `init_sql`.*missing"):
        open_pool(database, init_sql=["select 1", "select * from missing"])


def test_session_reset_always(database, open_pool):
    pool = open_pool(database, session_reset="always")
    borrow(pool, "select 1")
    assert pool.stats().resets == 1


def test_session_reset_never_still_rolls_back(database, open_pool):
    pool = open_pool(database, session_reset="never")
    borrow(pool, "create temporary table kept (n int)", "insert into kept values (1)")
    with contextlib.closing(pool.acquire()) as conn:
        conn.execute("insert into kept values (2)")
    assert borrow(pool, "select sum(n) from kept") == 1


def test_the_driver_may_not_reconnect_by_itself(mariadb, proxy, open_pool):
    link = proxy(mariadb)
    pool = open_pool(link.connection_string() + ";AUTO_RECONNECT=1;OPTION=4194304", autocommit=True)
    with contextlib.closing(pool.acquire()) as conn:
        conn.execute("set @x = 1")
        link.cut()
        with pytest.raises(forebay.ConnectionLost):
            conn.execute("select 1")


def test_a_driver_under_another_name_gets_its_profile(postgresql, open_pool, tmp_path):
    (library,) = glob.glob("/usr/lib/*/odbc/psqlodbcw.so")
    renamed = shutil.copy(library, tmp_path / "driver.so")
    pool = open_pool(f"{postgresql.connection_string()};DRIVER={renamed}")
    borrow(pool, "set work_mem = '7MB'")
    assert borrow(pool, "show work_mem") != "7MB"
    assert pool.stats().opened == 1  # the generic profile would have replaced it


def test_psqlodbc_leaves_no_log_file(postgresql, tmp_path):
    (tmp_path / "odbcinst.ini").write_text(
        f"[{postgresql.driver}]\nDriver=psqlodbcw.so\nCommLog=1\nLogdir={tmp_path}\n"
    )
    script = "import forebay, sys\nwith forebay.Pool(sys.argv[1]) as pool: pool.wait_ready()"
    with subprocess.Popen(
        [sys.executable, "-c", script, postgresql.connection_string()],
        env=os.environ | {"ODBCSYSINI": str(tmp_path)},
    ) as child:
        assert child.wait() == 0
    for folder in (tmp_path, "/tmp"):
        assert not glob.glob(f"{folder}/psqlodbc_*[a-z_]{child.pid}.log")


def test_sqlite_needs_a_file_name():
    with pytest.raises(forebay.ProgrammingError, match="DATABASE="):
        forebay.Pool("DRIVER=SQLite3;Timeout=5")


def test_a_relative_sqlite_path_survives_chdir(open_pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pool = open_pool("DRIVER={SQLite3};DATABASE={my app.db}")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    borrow(pool, "create table t (n int)")
    assert borrow(pool, "select count(*) from t") == 0
    assert (tmp_path / "my app.db").exists()


@pytest.mark.parametrize(
    ("statement", "sqlstate"),
    [
        ("insert into t values (1), (1)", "23000"),
        ("insert into t values ('a')", "22018"),
        ("selec 1", "42000"),
        ("select * from missing", "42S02"),
        ("select missing from t", "42S22"),
    ],
)
def test_sqlite_errors_have_a_class(sqlite, open_pool, statement, sqlstate):
    sqlite.sql("create table t (n integer primary key)")
    with pytest.raises(forebay.DatabaseError) as error:
        borrow(open_pool(sqlite), statement)
    assert error.value.args[0] == sqlstate
