import logging
import signal

import pytest

import forebay
from support.command import forebay_command, result_of
from support.sqlite import SQLite
from support.waiting import wait_until

from .helpers import MOVED, UNMOVED, Coordinator, locked, move, outcomes, prepared, transfer

BOTH = (0, 1)


@pytest.fixture
def coordinator(bank, xa_pools, proxy, log):
    with Coordinator([proxy(server) for server in bank.servers], log) as process:
        yield process


def run_to_first_phase(coordinator, log, reached):
    """Kills it with these servers prepared, and nothing in the log."""
    for index in set(BOTH) - set(reached):
        coordinator.networks[index].freeze()
    with locked(log):
        coordinator.commit(answered=reached)
        coordinator.kill()


def run_to_second_phase(coordinator, bank, log, reached):
    """Kills it with the decision logged, and these servers committed."""
    with locked(log):
        coordinator.commit()
        for index in set(BOTH) - set(reached):
            coordinator.networks[index].freeze()
    left = tuple(int(index not in reached) for index in BOTH)
    wait_until(lambda: bank.prepared_counts() == left and (reached or outcomes(log)))
    coordinator.kill()


def recover_all():
    """MariaDB gives a branch up only once it has seen its session end."""
    passes = []
    wait_until(lambda: passes.append(forebay.recover()) or not passes[-1].in_doubt)
    return sum(each.committed for each in passes), sum(each.rolled_back for each in passes)


@pytest.mark.parametrize("reached", [(), (0,), (1,), BOTH])
def test_killed_before_the_decision(coordinator, bank, xa_pools, log, reached):
    run_to_first_phase(coordinator, log, reached)
    assert bank.prepared_counts() == tuple(int(index in reached) for index in BOTH)
    assert recover_all() == (0, len(reached))
    assert (bank.balances(), bank.prepared_counts()) == (UNMOVED, (0, 0))
    assert outcomes(log) == ["abort"] * bool(reached)
    transfer(xa_pools, timeout=20)  # so no lock is left


@pytest.mark.parametrize("reached", [(), (0,), (1,), BOTH])
def test_killed_after_the_decision(coordinator, bank, log, reached):
    run_to_second_phase(coordinator, bank, log, reached)
    assert recover_all() == (2 - len(reached), 0)
    assert (bank.balances(), bank.prepared_counts(), outcomes(log)) == (MOVED, (0, 0), [])


@pytest.mark.parametrize("which", BOTH)
def test_a_server_that_is_down_is_listed_and_finished_later(coordinator, bank, log, which):
    run_to_second_phase(coordinator, bank, log, ())
    server = bank.servers[which]
    server.kill()
    (doubt,) = wait_until(lambda: len(left := forebay.recover().in_doubt) == 1 and left)
    assert (doubt.pool, doubt.xid, outcomes(log)) == (server.name, "", ["commit"])
    server.start()
    recover_all()
    assert (bank.balances(), outcomes(log)) == (MOVED, [])


def test_a_decision_is_kept_for_a_pool_that_is_not_open(
    coordinator, bank, xa_pools, open_pool, log
):
    run_to_second_phase(coordinator, bank, log, ())
    xa_pools[1].close()
    assert [forebay.recover().committed for _ in range(2)] == [1, 0]
    assert outcomes(log) == ["commit"]
    open_pool(bank.servers[1], transactions="xa", name="by another name")
    assert recover_all() == (1, 0)
    assert (bank.balances(), outcomes(log)) == (MOVED, [])


def test_recovery_runs_at_start_beside_a_pool_that_waits_for_it(coordinator, bank, xa_pools, log):
    run_to_second_phase(coordinator, bank, log, ())
    for pool in xa_pools:
        pool.configure(max_size=1)
    with forebay.transaction(timeout=30):
        for pool in xa_pools:
            pool.acquire()
        forebay.configure_transactions(log=log.connection_string(), recovery_interval=0.1)
        move(xa_pools)
    assert bank.balances() == (80, 120)


def test_a_paused_coordinator_loses_to_recovery(coordinator, bank, log):
    coordinator.networks[1].freeze()
    coordinator.commit(answered=(0,))
    coordinator.process.send_signal(signal.SIGSTOP)
    coordinator.networks[1].thaw()
    wait_until(lambda: bank.prepared_counts() == (1, 1))
    recovery = forebay.recover()
    (doubt,) = recovery.in_doubt
    assert (recovery.rolled_back, doubt.xid) == (1, *prepared(bank.servers[1]))
    assert "paused" in doubt.reason
    coordinator.process.send_signal(signal.SIGCONT)
    assert coordinator.says() == "TransactionRolledBack"
    assert (bank.balances(), bank.prepared_counts()) == (UNMOVED, (0, 0))


def test_a_paused_coordinator_finds_its_commit_finished(coordinator, bank, log):
    with locked(log):
        coordinator.commit()
        coordinator.networks[0].freeze()
    wait_until(lambda: bank.prepared_counts() == (1, 0))
    coordinator.process.send_signal(signal.SIGSTOP)
    assert recover_all() == (1, 0)
    coordinator.networks[0].thaw()
    coordinator.process.send_signal(signal.SIGCONT)
    assert coordinator.says() == "committed"
    assert (bank.balances(), outcomes(log)) == (MOVED, [])


def test_a_branch_on_mariadb_is_marked_while_its_session_holds_it(coordinator, bank, mariadb, log):
    with locked(log):
        coordinator.commit()
        (xid,) = prepared(mariadb)
        is_marked = f"select is_used_lock('{xid}') is not null"
        assert mariadb.sql(is_marked) == [("1",)]
    assert coordinator.says() == "committed"
    assert mariadb.sql(is_marked) == [("0",)]


def test_a_branch_on_mariadb_is_left_while_its_session_ends(coordinator, bank, xa_pools, log):
    """The server would take an XA COMMIT then, and commit nothing."""
    run_to_second_phase(coordinator, bank, log, (0,))
    (xid,) = prepared(bank.servers[1])
    with xa_pools[1].acquire() as ending:
        assert ending.execute("select get_lock(?, 20)", xid).fetchone()[0] == 1
        assert [doubt.xid for doubt in forebay.recover().in_doubt] == [xid]
        assert outcomes(log) == ["commit"]
    assert recover_all() == (1, 0)
    assert bank.balances() == MOVED


def test_a_lost_log_is_an_error_and_no_reason_to_roll_back(coordinator, bank, log, caplog):
    run_to_second_phase(coordinator, bank, log, (0,))
    saved = log.path.rename(log.path.with_name("saved"))
    with pytest.raises(forebay.DecisionLogError):
        forebay.recover()
    wait_until(lambda: any(record.levelno == logging.ERROR for record in caplog.records))
    # As after a restart, when a new log is made in its place.
    forebay.configure_transactions(log=log.connection_string(), recovery_interval="off")
    with pytest.raises(forebay.DecisionLogError, match="is lost"):
        forebay.recover()
    assert [doubt.xid for doubt in forebay.last_recovery().in_doubt] == prepared(bank.servers[1])

    saved.replace(log.path)
    forebay.configure_transactions(log=log.connection_string(), recovery_interval="off")
    assert recover_all() == (1, 0)
    assert bank.balances() == MOVED


def test_the_branches_of_another_log_are_only_listed(coordinator, bank, log, tmp_path):
    run_to_first_phase(coordinator, log, BOTH)
    other = SQLite(tmp_path / "other.db")
    forebay.configure_transactions(log=other.connection_string(), recovery_interval="off")
    doubts = forebay.recover().in_doubt
    assert [doubt.pool for doubt in doubts] == ["postgresql", "mariadb"]
    assert all("its own log" in doubt.reason for doubt in doubts)
    assert (bank.prepared_counts(), outcomes(other)) == ((1, 1), [])


def test_the_branches_of_other_programs_are_left_alone(bank, xa_pools, postgresql, mariadb):
    change = "update accounts set balance = 0"
    postgresql.sql(f"begin; {change}; prepare transaction 'forebay-like'")
    xid = "x'ff00', 'b', 7"
    mariadb.sql(f"xa start {xid}; {change}; xa end {xid}; xa prepare {xid}")
    try:
        assert forebay.recover() == forebay.Recovery(0, 0, ())
        assert prepared(postgresql) == ["forebay-like"]
    finally:
        mariadb.sql(f"xa rollback {xid}")  # which fails if it is gone


def test_the_command_recovers_and_check_does_not(coordinator, bank, log, tmp_path):
    file = tmp_path / "pools.toml"
    sections = [f'[transactions]\nlog = "{log.connection_string()}"'] + [
        f'[pools.{server.name}]\nconnection_string = "{server.connection_string()}"\n'
        'transactions = "xa"\ntimeout = 2'
        for server in bank.servers
    ]
    file.write_text("\n".join(sections))
    run_to_second_phase(coordinator, bank, log, ())
    assert (result_of("check", file)[0], bank.prepared_counts()) == (0, (1, 1))
    bank.servers[1].kill()
    code, result = result_of("recover", file)
    assert (code, result["committed"], result["in_doubt"][0]["pool"]) == (1, 1, "mariadb")
    bank.servers[1].start()
    done = forebay_command("recover", FOREBAY_CONFIG=str(file))
    assert done.stdout == "Branches committed: 1; rolled back: 0; still in doubt: 0.\n"
    assert (done.returncode, bank.balances()) == (0, MOVED)


def test_the_command_needs_a_log(tmp_path):
    file = tmp_path / "pools.toml"
    file.write_text("[pools]")
    code, result = result_of("recover", file)
    assert code == 1
    assert "log" in result["error"]
