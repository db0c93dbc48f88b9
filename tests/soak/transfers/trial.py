"""Kills coordinators under each kind of log in turn, and audits the bank after each."""

import collections
import contextlib
import itertools
import multiprocessing
import random
import tempfile
import time
from pathlib import Path

import forebay
from support.servers import MariaDB, PostgreSQL
from support.sqlite import SQLite
from support.waiting import wait_until

from .. import report
from . import bank
from .children import TIMEOUTS, Coordinator, Recoverer
from .faults import lost, paused

KILLS_PER_FAULT = 20
KILLS_PER_RECOVERER = 7
LONGEST_LIFE = 0.02  # seconds after a coordinator's first commit
FAULT_LENGTH = (0.3, 0.9)  # seconds; recovery's patience is 0.25
SETTLING_TIME = 30


class Trial:
    def __init__(self, servers, pools, seed):
        self.servers = servers
        self.pools = pools
        self.seed = seed
        self.chance = random.Random(seed)
        self.ledgers = {}
        self.seen_prepared = set()
        self.kills_with_doubt = 0
        self.faults = collections.Counter()
        self.recovered = [multiprocessing.RawArray("q", 2) for _ in range(2)]

    def run(self, log, kills):
        forebay.configure_transactions(log=log.connection_string(), recovery_interval="off")
        faults = itertools.cycle(
            [("pause", None), ("log", log), *((server.name, server) for server in self.servers)]
        )
        recoverers = [Recoverer(counts) for counts in self.recovered]
        for number in range(1, kills + 1):
            self.kill_a_coordinator(next(faults) if number % KILLS_PER_FAULT == 0 else None)
            if number % KILLS_PER_RECOVERER == 0:
                recoverers[0].kill()
                recoverers = [*recoverers[1:], Recoverer(recoverers[0].counts)]
                self.faults["recoverer"] += 1
        for recoverer in recoverers:
            recoverer.kill()

    def kill_a_coordinator(self, fault):
        coordinator = Coordinator(self.pools, len(self.ledgers), self.seed)
        self.let_it_work(coordinator)
        if fault:
            name, database = fault
            with lost(database) if database else paused(coordinator):
                time.sleep(self.chance.uniform(*FAULT_LENGTH))
            self.faults[name] += 1
            self.let_it_work(coordinator)
            self.has_new_doubt()  # what the fault left is not the kill's
        coordinator.kill()
        self.ledgers[coordinator.number] = coordinator.ledger()
        self.kills_with_doubt += self.has_new_doubt()

    def let_it_work(self, coordinator):
        coordinator.wait_for_a_commit()
        time.sleep(self.chance.uniform(0, LONGEST_LIFE))

    def has_new_doubt(self):
        new = bank.prepared(self.servers, self.pools) - self.seen_prepared
        self.seen_prepared |= new
        return bool(new)

    def leftovers(self, log):
        """Recovers once more, and gives what should then be gone."""
        recovery = forebay.recover()
        self.recovered[0][0] += recovery.committed
        self.recovered[0][1] += recovery.rolled_back
        commits = log.sql("select txn from forebay_decisions where outcome = 'commit'")
        return [
            *(("branch left prepared", xid) for xid in bank.prepared(self.servers, self.pools)),
            *(("finished commit left in the log", transaction) for (transaction,) in commits),
        ]

    def violations(self, log):
        with contextlib.suppress(TimeoutError):  # a server takes a moment to see that a client died
            wait_until(lambda: not self.leftovers(log), SETTLING_TIME)
        details = collections.defaultdict(list)
        for kind, detail in [*self.leftovers(log), *bank.discrepancies(self.servers, self.ledgers)]:
            details[kind].append(detail)
        return [f"{kind}, {len(each)} times; first: {each[0]}" for kind, each in details.items()]

    def print_figures(self):
        committed, rolled_back = map(sum, zip(*self.recovered, strict=True))
        print(f"\n{len(self.ledgers)} kills; {self.kills_with_doubt} left branches in doubt")
        report.print_line("other faults", self.faults)
        report.print_line("transfers", report.count_outcomes(self.ledgers))
        report.print_line("recovery", {"committed": committed, "rolled back": rolled_back})


@contextlib.contextmanager
def sqlite_file():
    with tempfile.TemporaryDirectory(prefix="forebay-log-") as folder:
        yield SQLite(Path(folder, "decisions.db"))


def soak_transfers(kills, seed):
    """Gives the violations. A log on a server has one of its own, so that it is lost alone."""
    logs = [sqlite_file, PostgreSQL, MariaDB]
    options = {"transactions": "xa", "min_size": 0, "max_size": len(TIMEOUTS)}
    violations = []
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(kind()) for kind in (PostgreSQL, MariaDB)]
        pools = []
        for server in servers:
            bank.open_accounts(server)
            pools.append(stack.enter_context(forebay.Pool(server.connection_string(), **options)))
        stack.callback(forebay.configure_transactions, log=None)
        trial = Trial(servers, pools, seed)
        for index, open_log in enumerate(logs):
            with open_log() as log:
                trial.run(log, len(range(index, kills, len(logs))))
                violations = [f"log on {log.name}: {text}" for text in trial.violations(log)]
            print(f"  log on {log.name}: audited at {time.monotonic() - started:.0f} s")
            if violations:
                break
        trial.print_figures()
    return violations
