"""Labels: the one way to keep state, within promises 1 and 4."""

import contextlib
from datetime import UTC, datetime

import pytest

import forebay
from support.waiting import wait_until

from .helpers import SERIAL, borrow, numbers, round_trips, value

A, B = {"a": "1"}, {"b": "1"}
# A setting that a label can stand for, and how to read it.
KNOB = {
    "postgresql": ("set geqo_pool_size = {}", "select current_setting('geqo_pool_size')::int"),
    "mariadb": ("set div_precision_increment = {}", "select length(1 / 3) - 2"),
    "sqlite": ("pragma cache_size = {}", "select cache_size from pragma_cache_size"),
}


def turn(conn, database, number):
    conn.execute(KNOB[database.name][0].format(number))


def knob(pool, database, labels=None):
    return borrow(pool, KNOB[database.name][1], labels=labels)


def label(pool, labels, *statements):
    with pool.acquire(labels=labels) as conn:
        for statement in statements:
            conn.execute(statement)
        conn.set_labels(labels)


def held(pool, labels):
    """The labels that a request for these gets."""
    with pool.acquire(labels=labels) as conn:
        return conn.labels


def lent(pool, labels=None):
    return contextlib.closing(pool.acquire(labels=labels))


@pytest.mark.parametrize(
    "options", [{}, {"autocommit": True}, {"session_reset": "always"}, {"session_reset": "never"}]
)
def test_state_stays_only_for_those_who_ask(database, open_pool, options):
    pool = open_pool(database, **options)
    with lent(pool, A) as conn:
        assert conn.unmatched_labels == A
        turn(conn, database, 7)
        if not conn.autocommit:
            conn.commit()
        conn.close(labels=A)
    assert [knob(pool, database, A), knob(pool, database, A)] == [7, 7]
    assert pool.stats().resets == 0
    assert knob(pool, database) != 7


def test_a_labelled_borrow_costs_what_a_plain_one_does(server, proxy, open_pool):
    link = proxy(server)
    pool = open_pool(link, autocommit=True)
    label(pool, A, KNOB[server.name][0].format(7))
    assert round_trips(link, lambda: knob(pool, server, A)) == 1


@pytest.mark.parametrize("session_reset", ["auto", "never"])
def test_a_statement_that_is_not_plain_drops_them(database, open_pool, session_reset):
    pool = open_pool(database, session_reset=session_reset)
    label(pool, A)
    with pool.acquire(labels=A) as conn:
        turn(conn, database, 7)
        assert (conn.labels, conn.unmatched_labels) == ({}, A)
    assert held(pool, A) == {}
    assert knob(pool, database, A) != 7


def test_labelling_again_keeps_the_earlier_ones(database, open_pool):
    pool = open_pool(database)
    label(pool, A)
    with pool.acquire(labels=A) as conn:
        turn(conn, database, 7)
        conn.set_labels(B)
        assert conn.labels == A | B
    assert knob(pool, database, A | B) == 7
    assert knob(pool, database, A) != 7


def test_labels_set_in_a_transaction_wait_for_its_commit(database, open_pool):
    database.sql("create table t (n int)")
    pool = open_pool(database)
    label(pool, A)
    with lent(pool, A) as conn:
        conn.execute("insert into t values (1)")
        conn.set_labels(B)
        conn.rollback()
        assert conn.labels == A
        conn.execute("insert into t values (1)")
        conn.set_labels(B)
    assert held(pool, A) == A


@pytest.mark.parametrize("autocommit", [False, True])
@pytest.mark.parametrize(
    "steps",
    [
        "turn label",
        "turn label rollback",
        "turn label rollback other",
        "turn rollback label",
        "savepoint turn undo label commit",
        "turn commit begin label rollback other",
    ],
)
def test_no_label_outlasts_a_rollback_of_state(database, open_pool, autocommit, steps):
    database.sql("create table t (n int)")
    pool = open_pool(database, autocommit=autocommit, closest_match=True)
    label(pool, A, KNOB[database.name][0].format(7))
    with lent(pool, A) as conn:

        def begin():
            if autocommit:
                conn.execute("begin")
            conn.execute("insert into t values (1)")

        actions = {
            "begin": begin,
            "turn": lambda: turn(conn, database, 9),
            "label": lambda: conn.set_labels({"a": "2"}),
            "other": lambda: conn.set_labels(B),
            "savepoint": lambda: conn.execute("savepoint s"),
            "undo": lambda: conn.execute("rollback to savepoint s"),
            "commit": conn.commit,
            "rollback": conn.rollback,
        }
        for step in ["begin", *steps.split()]:
            actions[step]()
    wait_until(lambda: pool.stats().resets == 1)
    assert knob(pool, database, A | B) not in (7, 9)


def test_a_failed_commit_sets_no_label(postgresql, open_pool):
    postgresql.sql("create table t (n int unique deferrable initially deferred)")
    pool = open_pool(postgresql)
    with pytest.raises(forebay.IntegrityError):
        label(pool, A, "set work_mem = '7MB'", "insert into t values (1), (1)")
    assert held(pool, A) == {}


@pytest.mark.parametrize("autocommit", [False, True])
def test_closing_with_labels_refuses_an_open_transaction(database, open_pool, autocommit):
    database.sql("create table t (n int)")
    pool = open_pool(database, autocommit=autocommit)
    conn = pool.acquire()
    if autocommit:
        conn.execute("begin")
    conn.execute("insert into t values (1)")
    turn(conn, database, 7)
    with pytest.raises(forebay.ProgrammingError, match="commit first"):
        conn.close(labels=A)
    assert held(pool, A) == {}
    assert numbers(database) == []


def test_a_removed_label_takes_its_state_with_it(database, open_pool):
    pool = open_pool(database)
    label(pool, A | B, KNOB[database.name][0].format(7))
    with pool.acquire(labels=A | B) as conn:
        conn.set_labels({"b": None})
        assert conn.labels == A
    assert knob(pool, database, A) != 7


def test_rows_in_a_temporary_table_are_state(database, open_pool):
    pool = open_pool(database)
    label(pool, A, "create temporary table scratch as select 1 as n")
    assert borrow(pool, "select n from scratch", labels=A) == 1
    assert held(pool, A) == A
    borrow(pool, "insert into scratch values (2)", labels=A)
    assert held(pool, A) == {}


def test_ddl_does_not_cost_other_borrowers_their_labels(server, open_pool):
    pool = open_pool(server, max_size=2)
    label(pool, A, "create table t (n int)")
    borrow(pool, "create table u (n int)")
    assert borrow(pool, "select count(*) from u", labels=A) == 0
    assert held(pool, A) == A


@pytest.mark.parametrize("autocommit", [False, True])
def test_autocommit_is_no_part_of_the_state(mariadb, open_pool, autocommit):
    mariadb.sql("create table t (n int)")
    pool = open_pool(mariadb, autocommit=autocommit)
    with lent(pool) as conn:
        conn.execute(f"set autocommit = {int(not autocommit)}")
        conn.commit()
        conn.close(labels=A)
    with lent(pool, A) as conn:
        assert conn.labels == A
        conn.execute("insert into t values (1)")
    assert numbers(mariadb) == ([1] if autocommit else [])


def test_read_only_is_no_part_of_the_state(database, open_pool):
    database.sql("create table t (n int)")
    pool = open_pool(database, read_only=True, autocommit=True)
    writable = {
        "postgresql": "set default_transaction_read_only = off",
        "mariadb": "set session transaction read write",
        "sqlite": "pragma query_only = 0",
    }
    label(pool, A, writable[database.name])
    assert held(pool, A) == A
    with pytest.raises(forebay.DatabaseError, match="25006"):
        borrow(pool, "insert into t values (1)", labels=A)


def test_isolation_can_be(postgresql, open_pool):
    pool = open_pool(postgresql, isolation="repeatable_read")
    label(pool, A, "set default_transaction_isolation = serializable")
    assert borrow(pool, "show transaction_isolation", labels=A) == "serializable"
    assert borrow(pool, "show transaction_isolation") == "repeatable read"


def test_the_last_insert_id_is_no_part_of_the_state(server, open_pool):
    server.sql(f"create table t (id {SERIAL[server.name]}, n int)")
    pool = open_pool(server)
    if server.name == "mariadb":
        label(pool, A, "set last_insert_id = 7")
        assert borrow(pool, "select last_insert_id()", labels=A) == 0
    else:
        label(pool, A, "do 'begin insert into t (n) values (1); end'")
        with pytest.raises(forebay.OperationalError, match="not yet defined"):
            borrow(pool, "select lastval()", labels=A)


def test_cached_statements_follow_the_schema_of_the_label(server, open_pool):
    server.sql(
        "drop schema if exists other; create schema other;"
        "create table t (n int); insert into t values (1);"
        "create table other.t (n text); insert into other.t values ('two')"
    )
    switch = {"postgresql": "set search_path = other", "mariadb": "use other"}[server.name]
    pool = open_pool(server)
    try:
        for labels, expected in [(None, 1), (A, "two"), (None, 1)]:
            if labels:
                label(pool, labels, switch)
            assert [borrow(pool, "select n from t", labels=labels) for _ in range(3)] == [
                expected
            ] * 3
    finally:
        server.sql("drop table other.t; drop schema other")


@pytest.mark.parametrize(("own", "labelled"), [("UTC", "Asia/Tokyo"), ("Asia/Tokyo", "UTC")])
def test_instants_are_right_under_a_labelled_zone_and_after_it(
    postgresql, open_pool, own, labelled
):
    pool = open_pool(postgresql, time_zone=own)
    instant = "select timestamptz '2020-03-04 05:06+00'"
    for labels in (None, A, None):
        if labels:
            label(pool, labels, f"set time zone '{labelled}'", "set datestyle = 'German'")
        for _ in range(3):
            assert borrow(pool, instant, labels=labels) == datetime(2020, 3, 4, 5, 6, tzinfo=UTC)
        assert borrow(pool, "show timezone", labels=labels) == (labelled if labels else own)


def test_upkeep_on_a_labelled_session_finds_new_risks_and_keeps_its_state(server, open_pool):
    lock, limit = {
        "postgresql": ("pg_try_advisory_lock(1)", "set search_path = public"),
        "mariadb": ("get_lock('x', 0)", "set sql_select_limit = 1"),
    }[server.name]
    server.sql("create view a as select 1 as n")
    pool = open_pool(server, reap_interval=0.05, validate_after=0)
    label(pool, A, KNOB[server.name][0].format(7), limit)
    assert knob(pool, server, A) == 7
    server.sql(f"create view v as select {lock} as n; create view w as select 1 as n")

    def drops_labels():
        assert knob(pool, server, A) == 7
        borrow(pool, "select * from v", labels=A)
        return held(pool, A) == {}

    wait_until(drops_labels)


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
def test_a_role_under_a_label_has_its_own_risky_objects(server, account, open_pool):
    account("ann", "secret")
    server.sql(
        "create schema other; create view other.v as select get_lock('x', 0) as n;"
        "create role reader; grant select on other.* to reader; grant reader to ann"
    )
    try:
        pool = open_pool(server, user="ann", password="secret")
        label(pool, A, "set role reader")
        assert borrow(pool, "select 1", labels=A) == 1
        assert held(pool, A) == A
        borrow(pool, "select * from other.v", labels=A)
        assert held(pool, A) == {}
    finally:
        server.sql("drop role reader; drop schema other")


@pytest.fixture
def labelled(server, proxy, open_pool):
    link = proxy(server)
    pool = open_pool(link, autocommit=True)
    label(pool, A, KNOB[server.name][0].format(7))
    return link, pool


def test_a_dead_labelled_session_is_never_replaced_unseen(labelled):
    link, pool = labelled
    with lent(pool, A) as conn:
        link.cut()
        with pytest.raises(forebay.ConnectionLost, match="labels"):
            conn.execute("select 1")


def test_a_first_read_never_runs_again_without_its_labels(labelled):
    link, pool = labelled
    with lent(pool, A) as conn:
        link.cut_after_next_message(containing="42")
        with pytest.raises(forebay.ConnectionLost):
            conn.execute("select 42")


def test_asking_for_labels_replaces_a_dead_session(labelled):
    link, pool = labelled
    with pool.acquire(labels=A) as conn:
        link.cut()
        assert conn.unmatched_labels == A
        assert value(conn, "select 1") == 1


def test_the_callback_sets_state_up_again_after_a_hang_up(server, labelled):
    link, pool = labelled
    pool.configure(on_labels=lambda conn, unmatched: turn(conn, server, 9))
    assert knob(pool, server, A) == 7
    link.cut()
    assert [knob(pool, server, A), knob(pool, server, A)] == [9, 9]
