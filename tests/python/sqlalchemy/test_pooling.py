import os
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import NullPool, QueuePool, event, exc, text

import forebay
from support.waiting import wait_until

from .helpers import SESSION_ID, scalar, session_id, stats


def test_start_up_and_checkouts_use_one_connection(server, make_engine):
    engine = make_engine(server, isolation_level="SERIALIZABLE", pool_pre_ping=True)
    assert len({session_id(engine) for _ in range(20)}) == 1
    counts = stats(engine)
    assert (counts.borrows, counts.in_use, counts.closed, counts.resets) == (20, 0, 0, 0)


@pytest.mark.parametrize(
    ("query", "arguments", "max_size"),
    [
        ({}, {}, 15),
        ({"max_size": "2"}, {}, 2),
        ({"max_size": "2"}, {"pool_size": 3, "max_overflow": 1}, 4),
        ({}, {"pool_size": 20, "pool_use_lifo": True}, 30),
        ({}, {"max_overflow": -1}, 100_000),
    ],
)
def test_sizes(postgresql, make_engine, query, arguments, max_size):
    engine = make_engine(postgresql, query, **arguments)
    engine.dispose()
    engine.connect().close()
    assert stats(engine).max_size == max_size


def test_a_full_pool_raises_what_both_kinds_of_handler_catch(postgresql, make_engine):
    engine = make_engine(postgresql, pool_size=1, max_overflow=0)
    with engine.connect():
        engine.pool.forebay.configure(timeout=0)
        with pytest.raises(exc.TimeoutError) as caught:
            engine.connect()
    assert isinstance(caught.value, exc.OperationalError)
    assert isinstance(caught.value.orig, forebay.PoolTimeout)


def test_pool_recycle_replaces_old_connections(postgresql, make_engine):
    engine = make_engine(postgresql, pool_recycle=0.3)
    first = session_id(engine)
    wait_until(lambda: session_id(engine) != first)


@pytest.mark.parametrize("soft", [False, True])
def test_an_invalidated_connection_is_closed(engine, soft):
    with engine.connect() as conn:
        first = conn.scalar(text(SESSION_ID[engine.name]))
        if soft:
            conn.connection.invalidate(soft=True)
        else:
            conn.invalidate()
    wait_until(lambda: stats(engine).closed == 1)
    assert session_id(engine) != first


def test_a_lost_connection_is_a_disconnect_only_within_a_checkout(server, engine):
    kill = {"postgresql": "select pg_terminate_backend({}, 10000)", "mariadb": "kill {}"}
    server.sql(kill[server.name].format(session_id(engine)))
    with engine.connect() as conn:
        server.sql(kill[server.name].format(conn.scalar(text(SESSION_ID[server.name]))))
        with pytest.raises(exc.OperationalError) as caught:
            conn.scalar(text("select 1"))
        assert caught.value.connection_invalidated
        conn.rollback()
        with pytest.raises(exc.ProgrammingError) as caught:
            conn.scalar(text("select from from"))
        assert not caught.value.connection_invalidated


@pytest.mark.parametrize("reset", ["auto", "never"])
def test_a_connection_s_level_ends_with_its_checkout(server, make_engine, reset):
    query = {"max_size": "1", "session_reset": reset}
    engine = make_engine(server, query, isolation_level="READ UNCOMMITTED")
    with engine.connect().execution_options(isolation_level="SERIALIZABLE") as conn:
        assert conn.get_isolation_level() == "SERIALIZABLE"
    with engine.connect() as conn:
        assert conn.get_isolation_level() == "READ UNCOMMITTED"


@pytest.mark.parametrize("per_engine", [False, True])
def test_autocommit_costs_no_reset(server, make_engine, per_engine):
    server.sql("create table notes (id integer)")
    level = {"isolation_level": "AUTOCOMMIT"}
    engine = make_engine(server, **level if per_engine else {})
    with engine.connect().execution_options(**{} if per_engine else level) as conn:
        conn.execute(text("insert into notes values (1)"))
    with engine.connect() as conn:
        conn.execute(text("insert into notes values (2)"))
    assert server.sql("select count(*) from notes") == [("2" if per_engine else "1",)]
    assert (stats(engine).resets, stats(engine).closed) == (0, 0)


def test_read_only_transactions(postgresql, make_engine):
    engine = make_engine(postgresql, {"max_size": "1"})
    reader = engine.execution_options(postgresql_readonly=True, postgresql_deferrable=True)
    assert scalar(reader, "show transaction_read_only") == "on"
    assert scalar(reader, "show transaction_deferrable") == "on"
    assert scalar(engine, "show transaction_read_only") == "off"


def test_what_a_connect_listener_sets_holds_in_every_checkout(postgresql, make_engine):
    engine = make_engine(postgresql, {"max_size": "1"})

    @event.listens_for(engine, "connect")
    def set_up(connection, record):
        connection.execute("set work_mem = '5MB'")
        connection.commit()

    assert [scalar(engine, "show work_mem") for _ in range(3)] == ["5MB"] * 3


def test_a_do_connect_listener_may_change_only_the_login(postgresql, make_engine):
    engine = make_engine(postgresql)
    changes = {}
    event.listen(engine, "do_connect", lambda _, __, ___, options: options.update(changes))
    engine.connect().close()
    changes["password"] = "wrong"
    with pytest.raises(exc.OperationalError, match="28000"):
        engine.connect()
    changes["max_size"] = 3
    with pytest.raises(exc.ArgumentError, match="changed 'max_size'"):
        engine.connect()


def test_dispose_spares_borrowers_and_waiters(postgresql, make_engine):
    engine = make_engine(postgresql, {"max_size": "1", "name": "disposed"})
    with engine.connect() as held, ThreadPoolExecutor() as threads:
        old = engine.pool.forebay
        waiter = threads.submit(scalar, engine, "select 1")
        wait_until(lambda: old.stats().waiting == 1)
        engine.dispose()
        assert (waiter.result(), held.scalar(text("select 2"))) == (1, 2)
    new = engine.pool.forebay
    engine.dispose()
    assert new.stats().size == 0
    wait_until(lambda: old.stats().size == 0)


@pytest.mark.parametrize(("poolclass", "sessions"), [(NullPool, 3), (QueuePool, 1)])
def test_another_pool_class_keeps_its_meaning(postgresql, make_engine, poolclass, sessions):
    engine = make_engine(postgresql, poolclass=poolclass)
    assert len({session_id(engine) for _ in range(3)}) == sessions


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fork_needs_no_hook(engine):
    query = text(SESSION_ID[engine.name])
    with engine.connect() as held:
        parents = {held.scalar(query), session_id(engine)}
        if (child := os.fork()) == 0:
            try:
                held.close()
                assert session_id(engine) not in parents
                engine.dispose()
                os._exit(0)
            finally:
                traceback.print_exc()
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        assert {held.scalar(query), session_id(engine)} == parents


def test_an_engine_stays_out_of_transaction_scopes(make_engine, mariadb):
    engine = make_engine(mariadb)
    with forebay.transaction():
        with pytest.raises(exc.NotSupportedError, match="not_supported"):
            engine.connect()
        with forebay.transaction("not_supported"), engine.connect() as conn:
            assert conn.scalar(text("select 1")) == 1
