"""`node_role`, and nodes that answer but cannot serve."""

import contextlib

import pytest

import forebay
from support.waiting import wait_until

from .helpers import select_one, wait_for_sizes, wait_for_state

# It lacks the privilege that lets a MariaDB login write in spite of `read_only`.
LOGIN = {"user": "writer", "password": "secret"}
SET_UP = {
    "postgresql": "drop user if exists writer; create user writer password 'secret';"
    "create table t (n int); grant all on t to writer",
    "mariadb": "create or replace user writer identified by 'secret';"
    "create table t (n int); grant all on forebay.* to writer",
}
TEAR_DOWN = {"postgresql": "drop table t; drop user writer", "mariadb": "drop user writer"}


def set_read_only(server, on):
    if server.name == "mariadb":
        server.sql(f"set global read_only = {int(on)}")
        return
    setting, word = "default_transaction_read_only", "on" if on else "off"
    server.sql(f"alter system set {setting} = {word}; select pg_reload_conf()")
    wait_until(lambda: server.sql(f"show {setting}") == [(word,)])


@pytest.fixture(scope="module")
def other_servers():
    with contextlib.ExitStack() as stack:
        started = {}
        yield (
            lambda kind: started.get(kind) or started.setdefault(kind, stack.enter_context(kind()))
        )


@pytest.fixture
def pair(server, other_servers):
    """A writable server and a read-only one, which share no data."""
    servers = server, other_servers(type(server))
    for each in servers:
        each.sql(SET_UP[server.name])
    set_read_only(servers[1], True)
    yield servers
    for each in servers:
        set_read_only(each, False)
        each.sql(TEAR_DOWN[server.name])
        each.clean()


def switch_over(pair):
    set_read_only(pair[1], False)
    set_read_only(pair[0], True)


def rows(pair):
    return [[int(n) for (n,) in each.sql("select n from t order by n")] for each in pair]


@pytest.mark.parametrize(
    ("role", "sizes"), [("primary", (4, 0)), ("replica", (0, 4)), ("any", (2, 2))]
)
def test_the_role_is_checked_on_the_server(pair, open_pool, role, sizes):
    # The pool's own `read_only` says nothing of a node.
    pool = open_pool(pair, 4, login=LOGIN, node_role=role, read_only=True)
    wait_for_sizes(pool, pair, *sizes)
    if role != "any":
        assert "node_role" in wait_for_state(pool, pair[sizes.index(0)], "down")


def test_an_idle_pool_follows_a_switchover(pair, open_pool):
    pool = open_pool(pair, 4, login=LOGIN)
    switch_over(pair)
    wait_for_sizes(pool, pair, 0, 4)


@pytest.mark.parametrize("autocommit", [False, True])
def test_a_first_write_that_is_refused_runs_on_the_new_primary(pair, open_pool, autocommit):
    pool = open_pool(pair, 2, login=LOGIN, autocommit=autocommit)
    with pool.acquire() as conn:
        switch_over(pair)
        conn.execute("insert into t values (1)")
        assert conn.node == pair[1].address
    assert rows(pair) == [[], [1]]


def test_a_later_one_is_a_lost_connection(pair, open_pool):
    pool = open_pool(pair, 2, login=LOGIN, autocommit=True)
    with pool.acquire() as conn:
        conn.execute("insert into t values (1)")
        switch_over(pair)
        with pytest.raises(forebay.ConnectionLost):
            conn.execute("insert into t values (2)")
        conn.close()
    pool.run(lambda conn: conn.execute("insert into t values (3)"))
    assert rows(pair) == [[1], [3]]


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
def test_a_refused_commit_is_run_again(pair, open_pool):
    def work(conn):
        conn.execute("insert into t values (1)")
        switch_over(pair)

    open_pool(pair, 2, login=LOGIN).run(work)
    assert rows(pair) == [[], [1]]


def test_init_sql_that_writes_waits_for_a_writable_node(pair, open_pool):
    pool = open_pool(pair, 4, login=LOGIN, init_sql="insert into t values (1)")
    assert select_one(pool) == pair[0].address


@pytest.mark.parametrize("statement", ["start transaction", "set transaction"])
def test_a_borrowers_own_read_only_is_its_own_error(nodes, open_pool, statement):
    pool = open_pool(nodes[:1], 1, autocommit=statement == "start transaction")
    with pytest.raises(forebay.ProgrammingError, match="25006"), pool.acquire() as conn:
        conn.execute(f"{statement} read only")
        conn.execute("insert into t values (1)")
    assert (pool.stats().lost, pool.nodes()[0].state) == (0, "up")


@pytest.mark.parametrize("server", ["postgresql"], indirect=True)
@pytest.mark.parametrize("cause", ["login", "client", "label"])
def test_a_read_only_session_does_not_make_a_replica(pair, open_pool, cause):
    primary, setting = pair[0], "default_transaction_read_only"
    string = primary.connection_string(**LOGIN)
    if cause == "login":
        primary.sql(f"alter user writer set {setting} = on")
    if cause == "client":
        string += f";pqopt={{options='-c {setting}=on'}}"
    pool = open_pool([primary], 1, string=string, validate_after=0)
    pool.configure(on_labels=lambda conn, _: conn.execute(f"set {setting} = on"))
    for _ in range(2):
        with (
            pytest.raises(forebay.ProgrammingError, match="25006"),
            pool.acquire(labels={"reads": "only"} if cause == "label" else None) as conn,
        ):
            conn.execute("insert into t values (1)")
    assert (pool.stats().opened, pool.nodes()[0].state) == (1, "up")


def test_a_check_is_one_round_trip_and_leaves_no_transaction(server, nodes, open_pool):
    pool = open_pool(nodes[:1], 1, validate_after=0)
    wait_until(lambda: pool.stats().validations or pool.acquire().close())
    checks = pool.stats().validations
    nodes[0].reset_counts()
    wait_until(lambda: pool.acquire().close() or pool.stats().validations >= checks + 10)
    with pool.acquire():
        assert nodes[0].round_trips <= pool.stats().validations - checks + 1
        open_transactions = {
            "postgresql": "select 1 from pg_stat_activity where state = 'idle in transaction'",
            "mariadb": "select 1 from information_schema.innodb_trx",
        }
        assert server.sql(open_transactions[server.name]) == []


def test_a_connection_limit_takes_no_node_out(pair, open_pool):
    limit = {"postgresql": "connection limit 1", "mariadb": "with max_user_connections 1"}
    pair[0].sql(f"alter user writer {limit[pair[0].name]}")
    pool = open_pool(pair[:1], 1, login=LOGIN, max_size=2)
    with pool.acquire():
        with pytest.raises(forebay.PoolTimeout):
            pool.acquire(timeout=0.3)
        wait_until(lambda: pool.stats().connect_failures)
        assert pool.nodes()[0].state == "up"


@pytest.mark.parametrize(("init_sql", "mask"), [(None, 7), ("SET wsrep_sync_wait = 0", 0)])
def test_sessions_wait_for_galera_unless_told_otherwise(mariadb, open_pool, init_sql, mask):
    pool = open_pool([mariadb], 1, init_sql=init_sql)
    assert pool.acquire().execute("select @@wsrep_sync_wait").fetchval() == mask
