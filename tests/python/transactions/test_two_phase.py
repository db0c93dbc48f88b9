import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay
from support.servers import PostgreSQL
from support.waiting import wait_until

from ..api.helpers import SLACK
from .helpers import ACCOUNTS, MOVED, UNMOVED, move, outcomes, transfer

NOTHING = forebay.Recovery(0, 0, ())


def test_two_databases_commit_as_one(bank, xa_pools, log):
    with forebay.transaction():
        move(xa_pools)
        assert bank.balances() == UNMOVED
    assert (bank.balances(), bank.prepared_counts()) == (MOVED, (0, 0))
    wait_until(lambda: outcomes(log) == [])
    for pool in xa_pools:
        with pool.acquire() as conn:
            conn.execute("update accounts set balance = 0")
            conn.rollback()
        assert pool.stats().closed == 0
    assert bank.balances() == MOVED


def test_two_databases_roll_back_as_one(bank, xa_pools):
    with pytest.raises(KeyError), forebay.transaction():
        move(xa_pools)
        raise KeyError
    transfer(xa_pools)
    assert bank.balances() == MOVED
    assert [pool.stats().closed for pool in xa_pools] == [0, 0]


def test_many_threads_beside_recovery(bank, xa_pools, database):
    forebay.configure_transactions(log=database.connection_string(), recovery_interval=0.01)
    with ThreadPoolExecutor(ACCOUNTS) as threads:
        list(threads.map(lambda n: transfer(xa_pools, n % ACCOUNTS), range(10 * ACCOUNTS)))
    assert {bank.balances(account) for account in (0, ACCOUNTS - 1)} == {(0, 200)}
    assert forebay.recover() == NOTHING
    wait_until(lambda: outcomes(database) == [])


def test_round_trips(bank, xa_pools, proxy, open_pool):
    networks = [proxy(server) for server in bank.servers]
    pools = [
        open_pool(each, transactions="xa", max_size=1, validate_after="1h") for each in networks
    ]
    counts = []
    for scope in contextlib.nullcontext, forebay.transaction:
        for _ in range(5):
            for network in networks:
                network.reset_counts()
            with scope():
                move(pools)
        counts.append([network.round_trips for network in networks])
    assert [scoped - plain for plain, scoped in zip(*counts, strict=True)] == [1, 2]


@pytest.mark.parametrize("used", [0, 1])
def test_one_resource_with_work_commits_in_one_phase(bank, xa_pools, log, used):
    log.sql("drop table forebay_decisions")
    with forebay.transaction():
        conns = [pool.acquire() for pool in xa_pools]
        conns[used].execute("update accounts set balance = 7")
    assert bank.balances()[used] == 7


def test_a_second_resource_needs_a_log(bank, xa_pools):
    forebay.configure_transactions(log=None)
    with forebay.transaction():
        xa_pools[1].acquire().execute("update accounts set balance = 7")
        with pytest.raises(forebay.NotSupportedError, match="decision log"):
            xa_pools[0].acquire()
    assert bank.balances() == (100, 7)


def test_local_and_xa_do_not_mix(xa_pools, local):
    for first, second in (xa_pools[0], local), (local, xa_pools[0]):
        with (
            forebay.transaction(),
            first.acquire(),
            pytest.raises(forebay.NotSupportedError, match="xa on both"),
        ):
            second.acquire()


@pytest.mark.parametrize("which", [0, 1])
def test_a_separate_connection_is_a_branch_of_its_own(bank, xa_pools, which):
    pool = xa_pools[which]
    with forebay.transaction():
        conns = [pool.acquire(), pool.acquire(shareable=False), pool.acquire(shareable=False)]
        assert len({conn.id for conn in conns}) == 3
        assert pool.acquire().id == conns[0].id
        conns[0].execute("update accounts set balance = 7 where id = 0")
        conns[1].execute("update accounts set balance = 8 where id = 1")
        conns[2].execute("select * from accounts")
    assert [bank.balances(account)[which] for account in (0, 1)] == [7, 8]
    assert bank.prepared_counts() == (0, 0)


def test_a_refused_prepare_rolls_all_back(bank, xa_pools, postgresql):
    postgresql.sql("alter table accounts add column n int unique deferrable initially deferred")
    with pytest.raises(forebay.IntegrityError, match="pool 'postgresql'"), forebay.transaction():
        move(xa_pools)
        xa_pools[0].acquire().execute("update accounts set n = 1")
    assert (bank.balances(), bank.prepared_counts()) == (UNMOVED, (0, 0))


def test_an_aborted_branch_is_not_taken_for_prepared(bank, xa_pools):
    with pytest.raises(forebay.TransactionRolledBack), forebay.transaction():
        move(xa_pools)
        with contextlib.suppress(forebay.DataError):
            xa_pools[0].acquire().execute("select 1 / 0")
    assert (bank.balances(), bank.prepared_counts()) == (UNMOVED, (0, 0))


def test_the_loser_of_a_deadlock_on_mariadb_rolls_all_back(bank, xa_pools):
    def cross(account, locked, other_locked):
        with forebay.transaction():
            move(xa_pools, account)
            locked.append(True)
            wait_until(lambda: other_locked)
            with contextlib.suppress(forebay.OperationalError):
                xa_pools[1].acquire().execute(
                    "select * from accounts where id = ? for update", 1 - account
                )

    with ThreadPoolExecutor(2) as threads:
        flags = [], []
        futures = threads.submit(cross, 0, *flags), threads.submit(cross, 1, *flags[::-1])
        failures = [type(future.exception()) for future in futures]
    assert set(failures) == {forebay.TransactionRolledBack, type(None)}
    assert {bank.balances(0), bank.balances(1)} == {MOVED, UNMOVED}
    assert xa_pools[1].stats().closed == 0


@pytest.mark.parametrize("which", [0, 1])
@pytest.mark.parametrize("step", ["prepare", "commit"])
def test_a_lost_reply(bank, xa_pools, proxy, open_pool, log, which, step):
    network = proxy(bank.servers[which])
    xa_pools[which] = open_pool(network, transactions="xa")
    lost = pytest.raises(forebay.TransactionRolledBack)
    with lost if step == "prepare" else contextlib.nullcontext(), forebay.transaction():
        move(xa_pools)
        network.cut_after_next_message(containing=step)
    wait_until(lambda: forebay.recover() == NOTHING)
    assert bank.balances() == (UNMOVED if step == "prepare" else MOVED)
    assert bank.prepared_counts() == (0, 0)
    assert "commit" not in outcomes(log)


def test_a_timeout_bounds_the_commit_on_a_frozen_server(bank, xa_pools, proxy, open_pool):
    network = proxy(bank.servers[1])
    pools = [xa_pools[0], open_pool(network, transactions="xa")]
    transfer(pools)
    start = time.monotonic()
    with pytest.raises(forebay.TransactionRolledBack), forebay.transaction(timeout=1):
        move(pools)
        network.freeze()
    assert time.monotonic() - start < 1 + SLACK
    wait_until(lambda: bank.prepared_counts() == (0, 0))
    assert bank.balances() == MOVED


@pytest.mark.parametrize("cause", ["aborted branch", "rollback only", "exception"])
def test_a_timeout_bounds_the_rollback_on_a_frozen_server(bank, log, proxy, open_pool, cause):
    forebay.configure_transactions(log=log.connection_string(), recovery_interval="off")
    networks = [proxy(server) for server in bank.servers]
    pools = [open_pool(each, transactions="xa", validation_timeout=4 * SLACK) for each in networks]
    transfer(pools)
    start = time.monotonic()
    with pytest.raises(forebay.Error), forebay.transaction(timeout=0.5):
        move(pools)
        networks[1].freeze()
        with pools[0].acquire() as conn:
            if cause == "rollback only":
                conn.rollback()
            else:
                with contextlib.suppress(*[forebay.DataError] * (cause == "aborted branch")):
                    conn.execute("select 1 / 0")
    assert time.monotonic() - start < 0.5 + SLACK
    networks[1].thaw()
    wait_until(lambda: [pool.stats().in_use for pool in pools] == [0, 0])
    assert bank.balances() == MOVED


@pytest.mark.parametrize("first", [0, 1])
def test_a_timeout_bounds_the_commit_when_servers_freeze_in_turn(
    bank, log, proxy, open_pool, first
):
    forebay.configure_transactions(log=log.connection_string(), recovery_interval="off")
    networks = [proxy(server) for server in bank.servers]
    pools = [open_pool(network, transactions="xa") for network in networks]
    transfer(pools)

    def freeze_the_other():
        wait_until(lambda: any(bank.prepared_counts()))
        time.sleep(0.1)  # nothing shows that its reply has been read
        networks[1 - first].freeze()

    with ThreadPoolExecutor() as threads:
        start = time.monotonic()
        with pytest.raises(forebay.TransactionRolledBack), forebay.transaction(timeout=1):
            move(pools)
            networks[first].freeze()
            freezing = threads.submit(freeze_the_other)
        late = time.monotonic() - start - 1
        freezing.result()
    assert late < SLACK
    wait_until(lambda: [pool.stats().in_use for pool in pools] == [0, 0])
    for network in networks:
        network.cut()
        network.thaw()
    wait_until(lambda: forebay.recover() == NOTHING)
    assert (bank.balances(), bank.prepared_counts()) == (MOVED, (0, 0))


class StockPostgreSQL(PostgreSQL):
    def _server_command(self):
        return [*super()._server_command(), "--max_prepared_transactions=0"]


def test_a_server_that_cannot_prepare_is_named_before_any_work(open_pool, sqlite):
    with StockPostgreSQL() as stock:
        for target, fix in (stock, "max_prepared_transactions"), (sqlite, "to local"):
            pool = open_pool(target, transactions="xa", name=target.name)
            with (
                pytest.raises(forebay.NotSupportedError, match=f"pool '{target.name}'.*{fix}"),
                forebay.transaction(),
            ):
                pool.acquire()
            assert pool.stats().in_use == 0


def test_a_pool_with_nodes_commits_and_recovers_while_it_is_full(
    bank, xa_pools, open_pool, mariadb
):
    xa_pools[1].close()
    xa_pools[1] = open_pool(
        mariadb, transactions="xa", nodes=[f"{mariadb.host}:{mariadb.port}"], max_size=1
    )
    with forebay.transaction():
        move(xa_pools)
        assert xa_pools[1].acquire().node == f"{mariadb.host}:{mariadb.port}"
        assert forebay.recover() == NOTHING
    assert bank.balances() == MOVED
