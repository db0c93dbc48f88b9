import contextlib
import contextvars
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay
from support.waiting import wait_until

from ..api.helpers import SLACK, SLOW
from .helpers import insert, stored


@pytest.mark.parametrize("autocommit", [False, True])
def test_borrows_share_a_connection_and_commit_at_the_end(pool, database, autocommit):
    pool.configure(autocommit=autocommit)
    with forebay.transaction():
        insert(pool, 1)
        with pool.acquire() as first, pool.acquire(timeout=0) as second:
            assert first.id == second.id
            second.execute("insert into items values (2)")
            assert first.execute("select count(*) from items").fetchval() == 2
        assert (stored(database), pool.stats().in_use) == ([], 1)
    assert (stored(database), pool.stats().in_use) == ([1, 2], 0)
    with pool.acquire() as conn:
        assert conn.autocommit is autocommit


def test_an_exception_rolls_back(pool, database):
    with pytest.raises(KeyError), forebay.transaction():
        insert(pool, 1)
        raise KeyError
    insert(pool, 2)
    assert stored(database) == [2]


def test_one_local_resource_adds_no_round_trip(server, proxy, open_pool):
    server.sql("create table items (id integer primary key)")
    network = proxy(server)
    pool = open_pool(network, max_size=1, validate_after="1h")
    counts = []
    for number in range(12):
        network.reset_counts()
        with forebay.transaction() if number % 2 else contextlib.nullcontext():
            insert(pool, number)
        counts.append(network.round_trips)
    assert counts[-1] == counts[-2]


def test_a_returned_handle_is_dead_while_the_others_work(local):
    with forebay.transaction():
        first, second = local.acquire(), local.acquire()
        cursor = first.execute("select 1")
        first.close()
        with pytest.raises(forebay.ProgrammingError):
            cursor.execute("select 1")
        second.execute("select 1")
    assert second.closed
    with pytest.raises(forebay.ProgrammingError, match="has ended"):
        second.execute("insert into items values (1)")


@pytest.mark.parametrize(
    "attempt",
    [
        lambda conn: conn.commit(),
        lambda conn: conn.execute("commit"),
        lambda conn: conn.execute("select 1; commit"),
        lambda conn: conn.execute("begin"),
        lambda conn: setattr(conn, "autocommit", True),
    ],
)
def test_a_borrower_cannot_commit(pool, database, attempt):
    with forebay.transaction() as scope, pool.acquire() as conn:
        conn.execute("insert into items values (1)")
        with pytest.raises(forebay.ProgrammingError, match="scope"):
            attempt(conn)
        scope.set_rollback_only()
    assert stored(database) == []


@pytest.mark.parametrize(
    "sql", ["create table other (n int)", "truncate items", "set @@session.autocommit = 1"]
)
def test_mariadb_cannot_commit_in_passing(mariadb, open_pool, sql):
    mariadb.sql("create table items (id integer primary key)")
    with forebay.transaction(), open_pool(mariadb).acquire() as conn:
        conn.execute("create temporary table scratch (n int)")
        with pytest.raises(forebay.ProgrammingError, match="scope"):
            conn.execute(sql)


def test_savepoints_work(pool, database):
    with forebay.transaction(), pool.acquire() as conn:
        conn.execute("savepoint one")
        conn.execute("insert into items values (1)")
        conn.execute("savepoint two")
        with pytest.raises(forebay.IntegrityError):
            conn.execute("insert into items values (1)")
        conn.execute("rollback to savepoint two")
        conn.execute("release savepoint one")
        assert stored(database) == []
    assert stored(database) == [1]


def fail_in_scope(_pool):
    with forebay.transaction():
        raise KeyError


def fail_in_block(pool):
    with pool.acquire():
        raise KeyError


def give_up_in_scope(_pool):
    with forebay.transaction():
        forebay.current_transaction().set_rollback_only()


@pytest.mark.parametrize(
    "spoil",
    [
        fail_in_scope,
        fail_in_block,
        give_up_in_scope,
        lambda pool: pool.acquire().rollback(),
        lambda pool: pool.acquire().execute("rollback"),
        lambda pool: pool.acquire().discard(),
    ],
)
def test_a_swallowed_failure_makes_the_outer_scope_raise(pool, database, spoil):
    with pytest.raises(forebay.TransactionRolledBack), forebay.transaction():
        insert(pool, 1)
        with contextlib.suppress(KeyError):
            spoil(pool)
        with contextlib.suppress(forebay.ConnectionLost):
            insert(pool, 2)
    insert(pool, 3)
    assert stored(database) == [3]


def test_a_swallowed_error_that_aborted_the_transaction_raises(postgresql, open_pool):
    postgresql.sql("create table items (id integer primary key)")
    pool = open_pool(postgresql)
    with pytest.raises(forebay.TransactionRolledBack, match="duplicate"), forebay.transaction():
        insert(pool, 1)
        with pool.acquire() as conn, contextlib.suppress(forebay.IntegrityError):
            conn.execute("insert into items values (1)")
    assert stored(postgresql) == []


def outcome_inside(mode, pool, database):
    """Whether a write under `mode` is committed at once, at the scope's end, or later."""
    with forebay.transaction(mode):
        insert(pool, 1)
        if stored(database):
            return "no transaction"
    return "its own" if stored(database) else "the outer"


@pytest.mark.parametrize(
    ("mode", "alone", "nested"),
    [
        ("required", "its own", "the outer"),
        ("requires_new", "its own", "its own"),
        ("supports", "no transaction", "the outer"),
        ("not_supported", "no transaction", "no transaction"),
        ("mandatory", None, "the outer"),
        ("never", "no transaction", None),
    ],
)
def test_propagation(local, sqlite, mode, alone, nested):
    for outer, expected in (contextlib.nullcontext(), alone), (forebay.transaction(), nested):
        sqlite.sql("delete from items")
        with outer as scope:
            if expected is None:
                with pytest.raises(forebay.ProgrammingError, match=mode):
                    outcome_inside(mode, local, sqlite)
            else:
                assert outcome_inside(mode, local, sqlite) == expected
            assert forebay.current_transaction() is scope
        assert stored(sqlite) == ([] if expected is None else [1])


def test_a_new_transaction_fails_alone(server, open_pool):
    server.sql("create table items (id integer primary key)")
    pool = open_pool(server)
    with forebay.transaction():
        insert(pool, 1)
        with contextlib.suppress(KeyError), forebay.transaction(propagation="requires_new"):
            insert(pool, 2)
            raise KeyError
        insert(pool, 3)
    assert stored(server) == [1, 3]


def test_decorators(local, sqlite):
    @forebay.transaction
    def add(number):
        insert(local, number)
        return 10 // number

    @forebay.transaction("required", timeout=30)
    def add_all(*numbers):
        return [add(number) for number in numbers]

    assert (add_all(1, 2), add_all.__name__) == ([10, 5], "add_all")
    with pytest.raises(ZeroDivisionError):
        add_all(3, 0)
    assert stored(sqlite) == [1, 2]
    with pytest.raises(TypeError, match="generator"):
        forebay.transaction(lambda: (yield))


def test_bad_arguments():
    with pytest.raises(forebay.ProgrammingError, match="requires_new"):
        forebay.transaction("nested")
    with pytest.raises(forebay.ProgrammingError, match="timeout"):
        forebay.transaction(timeout=-3)
    with forebay.transaction() as scope, pytest.raises(forebay.ProgrammingError, match="once"):
        scope.__enter__()


def test_a_second_local_resource_is_refused_when_it_is_borrowed(local, sqlite, open_pool):
    other = open_pool(sqlite, name="other")
    with forebay.transaction():
        insert(local, 1)
        with pytest.raises(forebay.NotSupportedError, match=r"pool 'other'.* xa on both"):
            other.acquire()
        with pytest.raises(forebay.NotSupportedError, match="labels"):
            local.acquire(labels={"role": "other"})
        with pytest.raises(forebay.NotSupportedError, match="not shareable"):
            local.acquire(shareable=False)
    assert stored(sqlite) == [1]


def test_a_pool_with_no_transactions_stays_outside(local, sqlite):
    local.configure(transactions="none")
    with forebay.transaction() as scope:
        insert(local, 1)
        scope.set_rollback_only()
    assert stored(sqlite) == [1]


def test_labels_are_set_up_once_and_shared(open_pool, sqlite):
    calls = []
    pool = open_pool(sqlite, on_labels=lambda _conn, labels: calls.append(labels))
    with forebay.transaction():
        ids = {pool.acquire(labels={"a": "1"}).id for _ in range(3)}
    assert (len(ids), calls) == (1, [{"a": "1"}])


def test_a_timeout_rolls_back_at_once(pool, database):
    with (
        pytest.raises(forebay.TransactionRolledBack, match="timeout"),
        forebay.transaction(timeout=1),
    ):
        conn = pool.acquire()
        conn.execute("insert into items values (1)")
        wait_until(lambda: pool.stats().in_use == 0)
        with pytest.raises(forebay.TransactionRolledBack, match="timeout"):
            conn.execute("select 1")
    insert(pool, 2)
    assert stored(database) == [2]


def test_a_timeout_stops_a_statement(pool, database):
    pool.wait_ready()
    start = time.monotonic()
    with (
        pytest.raises((forebay.QueryTimeout, forebay.TransactionRolledBack)),
        forebay.transaction(timeout=0.2),
        pool.acquire() as conn,
    ):
        conn.execute(SLOW[database.name])
    assert time.monotonic() - start < SLACK


def test_a_timeout_ends_a_wait(local):
    local.suspend()
    with (
        pytest.raises(forebay.TransactionRolledBack, match="timeout"),
        forebay.transaction(timeout=0.05),
    ):
        local.acquire(timeout=-1)


def test_an_inner_timeout_fails_the_whole(local, sqlite):
    with pytest.raises(forebay.TransactionRolledBack), forebay.transaction():
        insert(local, 1)
        with contextlib.suppress(forebay.TransactionRolledBack), forebay.transaction(timeout=0.01):
            time.sleep(0.02)
    assert stored(sqlite) == []


def test_a_restart_before_the_first_statement_goes_unseen(server, proxy, open_pool):
    server.sql("create table items (id integer primary key)")
    network = proxy(server)
    pool = open_pool(network, max_size=1, autocommit=True, validate_after="1h")
    with forebay.transaction() as scope, pool.acquire() as conn:
        network.cut()
        conn.execute("insert into items values (1)")
        scope.set_rollback_only()
    assert stored(server) == []


def test_earlier_work_is_never_lost_unseen(server, proxy, open_pool):
    server.sql("create table items (id integer primary key)")
    network = proxy(server)
    pool = open_pool(network)
    with pytest.raises(forebay.ConnectionLost), forebay.transaction():
        insert(pool, 1)
        network.cut()
        insert(pool, 2)
    with pytest.raises(forebay.CommitUnknown), forebay.transaction():
        insert(pool, 3)
        network.cut_after_next_message()
    assert stored(server) == [3]


def test_a_scope_follows_its_thread(local, sqlite):
    with ThreadPoolExecutor(8) as threads, forebay.transaction():
        threads.submit(insert, local, 0).result()
        assert stored(sqlite) == [0]
        joined = [
            threads.submit(contextvars.copy_context().run, insert, local, number)
            for number in range(1, 200)
        ]
        assert not any(future.result() for future in joined)
        assert stored(sqlite) == [0]
    assert stored(sqlite) == list(range(200))


def test_a_generator_may_end_its_scope_out_of_order():
    def scoped():
        with forebay.transaction():
            yield

    generator = scoped()
    next(generator)
    with forebay.transaction("requires_new") as inner:
        generator.close()
        assert forebay.current_transaction() is inner
    assert forebay.current_transaction() is None


def test_connect_joins(database):
    database.sql("create table items (id integer primary key)")
    with forebay.transaction():
        for number in 1, 2:
            with forebay.connect(database.connection_string()) as conn, conn.cursor() as cursor:
                cursor.execute("insert into items values (?)", number)
        with pytest.raises(forebay.ProgrammingError, match="scope"):
            conn.commit()
        assert stored(database) == []
    assert stored(database) == [1, 2]


def test_a_run_is_refused(local):
    with pytest.raises(forebay.ProgrammingError, match="not_supported"), forebay.transaction():
        local.run(lambda conn: None)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_outside_the_transaction(server, open_pool):
    server.sql("create table items (id integer primary key)")
    pool = open_pool(server)
    with forebay.transaction() as scope:
        insert(pool, 1)
        if (child := os.fork()) == 0:
            try:
                with forebay.transaction(timeout=30):
                    insert(pool, 2)
                scope.__exit__(None)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        assert stored(server) == [2]
    assert stored(server) == [1, 2]
