"""The promises, as an unmodified pyodbc program meets them."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pyodbc
import pytest

from support.waiting import wait_until

from .helpers import SESSION_SQL, connected, session_of, single, value

SLOW_SQL = {
    "postgresql": "select pg_sleep(60)",
    "mariadb": "select sleep(60)",
    "sqlite": "with recursive c(n) as (select 1 union all select n from c) select max(n) from c",
}
ISOLATION_SQL = {"postgresql": "show transaction_isolation", "mariadb": "select @@tx_isolation"}


def test_nothing_of_a_borrower_is_left_to_the_next(database):
    database.sql("create table t (n int)")
    string = single(database)
    for _ in range(2):
        with connected(string, autocommit=True) as conn:
            assert conn.execute("select count(*) from t").fetchval() == 0
            conn.execute("create temporary table mine (n int)")
            conn.execute("begin")
            conn.execute("insert into t values (1)")
    assert database.sql("select count(*) from t") == [("0",)]


def test_plain_statements_keep_the_cheap_return(server, proxy):
    server.sql("create table t (n int)")
    network = proxy(server)
    string = single(network)

    def request():
        with connected(string, autocommit=True) as conn:
            assert conn.execute("select count(*) from t").fetchval() == 0

    request()
    network.reset_counts()
    for _ in range(10):
        request()
    assert (network.round_trips, network.connections) == (10, 0)


def test_the_last_insert_id_is_not_inherited(database):
    column, asking = {
        "postgresql": ("serial", "select lastval()"),
        "mariadb": ("serial", "select last_insert_id()"),
        "sqlite": ("integer primary key", "select last_insert_rowid()"),
    }[database.name]
    database.sql(f"create table t (id {column}, n int)")
    with connected(single(database), autocommit=True) as conn:
        conn.execute("insert into t (n) values (1)")
    if database.name == "postgresql":
        with pytest.raises(pyodbc.Error, match="not yet defined"):
            value(single(database), asking)
    else:
        assert int(value(single(database), asking)) == 0


@pytest.mark.parametrize("early", [True, False])
def test_attributes_last_for_one_borrow(server, early):
    server.sql("create table t (n int)")
    string, asking = single(server), ISOLATION_SQL[server.name]
    usual = value(string, asking)
    attributes = {
        pyodbc.SQL_ATTR_TXN_ISOLATION: pyodbc.SQL_TXN_SERIALIZABLE,
        pyodbc.SQL_ATTR_ACCESS_MODE: 1,
    }
    with connected(string, attrs_before=attributes if early else {}) as conn:
        for attribute in () if early else attributes.items():
            conn.set_attr(*attribute)
        assert conn.execute(asking).fetchval().lower() == "serializable"
        with pytest.raises(pyodbc.Error, match="25006"):
            conn.execute("insert into t values (1)")
    with connected(string) as conn:
        assert conn.execute(asking).fetchval() == usual
        conn.execute("insert into t values (1)")


def test_a_driver_that_left_rows_unread_is_not_lent_again(mariadb):
    with connected(single(mariadb), autocommit=True) as conn:
        session = session_of(conn, mariadb)
        conn.execute("values (1)")
    assert value(single(mariadb), SESSION_SQL["mariadb"]) != session


@pytest.mark.parametrize("commit", ["call", "text"])
def test_a_commit_whose_reply_is_lost_is_unknown(server, proxy, commit):
    server.sql("create table t (n int)")
    network = proxy(server)
    with connected(single(network)) as conn:
        conn.execute("insert into t values (1)")
        network.cut_after_next_message(containing="commit")
        with pytest.raises(pyodbc.Error, match="08007"):
            conn.commit() if commit == "call" else conn.execute("commit")
    wait_until(lambda: server.sql("select n from t") == [("1",)])


def test_a_commit_in_sql_commits(database):
    database.sql("create table t (n int)")
    with connected(single(database), autocommit=True) as conn:
        for ending in "commit", "rollback":
            conn.execute("begin")
            conn.execute("insert into t values (1)")
            cursor = conn.execute(ending)
            assert (cursor.description, cursor.nextset()) == (None, False)
    assert database.sql("select n from t") == [("1",)]


def test_a_commit_after_a_lost_connection_fails(server, proxy):
    server.sql("create table t (n int)")
    network = proxy(server)
    with connected(single(network)) as conn:
        conn.execute("insert into t values (1)")
        network.cut()
        for step in lambda: conn.execute("select 1"), conn.commit:
            with pytest.raises(pyodbc.OperationalError, match="08S01"):
                step()
    assert value(single(network), "select count(*) from t") == 0


def test_a_commit_after_an_error_that_ended_the_transaction_fails(sqlite):
    sqlite.sql("create table t (n int primary key)")
    with connected(single(sqlite)) as conn:
        conn.execute("insert into t values (1)")
        with pytest.raises(pyodbc.Error, match="UNIQUE"):
            conn.execute("insert or rollback into t values (1)")
        with pytest.raises(pyodbc.Error, match="25P02"):
            conn.commit()
        conn.rollback()
        conn.execute("insert into t values (2)").commit()
        conn.execute("insert into t values (3)").rollback()
    assert sqlite.sql("select n from t") == [("2",)]


def test_an_autocommit_write_is_never_run_twice(server, proxy):
    server.sql("create table t (n int)")
    network = proxy(server)
    with connected(single(network), autocommit=True) as conn:
        pass
    with connected(single(network), autocommit=True) as conn:
        network.cut_after_next_message(containing="insert")
        with pytest.raises(pyodbc.Error, match="08007"):
            conn.execute("insert into t values (1)")
    wait_until(lambda: server.sql("select n from t") == [("1",)])


def test_a_timeout_or_a_cancel_stops_a_statement(database):
    with pytest.raises(pyodbc.OperationalError, match="HYT00"):
        value(single(database, query_timeout="200ms"), SLOW_SQL[database.name])
    with connected(single(database), autocommit=True) as conn:
        cursor, stopped = conn.cursor(), threading.Event()

        def cancel():
            while not stopped.wait(0.1):
                cursor.cancel()

        canceller = threading.Thread(target=cancel)
        canceller.start()
        try:
            with pytest.raises(pyodbc.Error, match="HY008"):
                cursor.execute(SLOW_SQL[database.name])
        finally:
            stopped.set()
            canceller.join()
    assert value(single(database), "select 1") == 1


def test_deadlines_hold_on_a_frozen_server(server, proxy):
    server.sql("create table t (n int)")
    network = proxy(server)
    string = single(network, max_size=3, validation_timeout="1s")
    querying, committing, closing = conns = [pyodbc.connect(string) for _ in range(3)]
    cursors = [conn.execute("insert into t values (?)", 1) for conn in conns]
    querying.timeout = committing.timeout = 1
    network.freeze()
    began = time.monotonic()
    with pytest.raises(pyodbc.OperationalError, match="HYT00"):
        querying.execute("select 1")
    with pytest.raises(pyodbc.Error, match="08007"):
        committing.commit()
    for conn in conns:
        conn.close()
    assert closing.closed and time.monotonic() - began < 15
    del cursors


def test_a_restart_goes_unseen(server):
    server.sql("create table t (n int)")
    string = single(server, max_size=2, idle_timeout="1h")
    with connected(string) as conn, connected(string) as other:
        sessions = {session_of(conn, server), session_of(other, server)}
    with connected(string) as held:
        server.restart()
        held.execute("insert into t values (?)", len(sessions)).commit()
        assert value(string, "select n from t") == 2


@pytest.mark.parametrize("moment", ["select", "marked value"])
def test_a_first_read_that_finds_the_connection_dead_runs_again(server, proxy, moment):
    server.sql("create table t (name varchar(20)); insert into t values ('marked value')")
    network = proxy(server)
    value(single(network), "select 1")
    with connected(single(network), autocommit=True) as conn:
        network.cut_after_next_message(containing=moment)
        rows = conn.execute("select name from t where name = ?", "marked value").fetchall()
    assert [row.name for row in rows] == ["marked value"] and network.connections == 2


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_neither_uses_nor_ends_its_parents_connection(database):
    database.sql("create table t (n int)")
    string = single(database)
    with connected(string) as conn:
        cursor = conn.execute("insert into t values (?)", 1)
        if (child := os.fork()) == 0:
            status = 1
            try:
                with pytest.raises(pyodbc.Error, match="08003"):
                    conn.execute("insert into t values (2)")
                conn.close()
                status = value(string, "select count(*) from t")
            finally:
                os._exit(status)
        assert os.waitpid(child, 0)[1] == 0
        cursor.execute("insert into t values (?)", 3).commit()
    assert database.sql("select n from t order by n") == [("1",), ("3",)]


def test_threads_share_a_small_pool(database):
    database.sql("create table t (n int)")
    string = single(database, max_size=2)

    def insert(number):
        with connected(string) as conn:
            conn.execute("insert into t values (?)", number).commit()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(insert, range(120)))
    assert database.sql("select count(*) from t") == [("120",)]


def test_a_session_that_has_ended_is_lost_before_the_server_hangs_up(postgresql):
    postgresql.sql("create table t (n int)")
    with (
        connected(single(postgresql)) as conn,
        connected(postgresql.connection_string()) as holder,
    ):
        conn.execute("create temporary table own (n int)").commit()
        pid, schema = conn.execute(
            "select pg_backend_pid(), pg_my_temp_schema()::regnamespace::text"
        ).fetchone()
        conn.execute("insert into t values (1)")
        # The backend says farewell, then waits to drop its table with the socket still open.
        holder.execute(f"lock table {schema}.own in access share mode")
        postgresql.sql(f"select pg_terminate_backend({pid})")
        wait_until(lambda: postgresql.sql("select 1 from pg_locks where not granted"))
        with pytest.raises(pyodbc.Error, match="08S01"):
            conn.execute("insert into t values (?)", 2)
