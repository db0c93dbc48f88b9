"""One database under the soak, with its pools and all that was seen of it."""

import collections
import itertools

import forebay
from support.waiting import wait_until

from . import ledger
from .tally import DEADLINE, Tally

POOL_SIZE = 8
RECOVERY_TIME = 30


class Target:
    """A server has two pools: one direct, which sees refusals, and one through `proxy`."""

    def __init__(self, database, proxy=None):
        self.name = database.name
        self.database = database
        self.proxy = proxy
        self.tally = Tally()
        self.faults = collections.Counter()
        self.longest_fork = 0.0
        self.ledgers = {}
        self.worker_numbers = itertools.count()
        database.sql(ledger.SCHEMA + "create table shadowed (mark int);")
        routes = [database, proxy] if proxy else [database]
        self.pools = [
            forebay.Pool(
                route.connection_string(),
                max_size=POOL_SIZE,
                timeout=DEADLINE,
                query_timeout=DEADLINE,
                validation_timeout=DEADLINE,
            )
            for route in routes
        ]

    def collect(self, number, outcomes, tally):
        self.ledgers[number] = outcomes
        self.tally.add(tally)

    def settle(self):
        """With no work or fault going on, brings each pool to one state: full, and all new."""
        for pool in self.pools:
            pool.configure(min_size=POOL_SIZE, max_size=POOL_SIZE)
            pool.purge()
            try:
                fill(pool)
            except (TimeoutError, forebay.Error) as error:
                self.tally.violate("pool did not recover", f"{error}; {pool.stats()}")

    def finish(self):
        for pool in self.pools:
            with self.tally.timing("close pool"):
                pool.close(timeout=DEADLINE)
        for kind, detail in ledger.audit(self.ledgers, self.database.sql(ledger.CONTENTS)):
            self.tally.violate(kind, detail)
        if not any(ledger.Outcome.COMMITTED in outcomes for outcomes in self.ledgers.values()):
            self.tally.violate("no progress", "nothing was committed")


def fill(pool):
    """Borrows the whole pool at once, which a lost slot would prevent."""

    def is_still():
        stats = pool.stats()
        return stats.idle == POOL_SIZE and not (stats.opening or stats.closing or stats.stuck)

    wait_until(is_still, RECOVERY_TIME, "the pool to refill")
    for conn in [pool.acquire(timeout=RECOVERY_TIME) for _ in range(POOL_SIZE)]:
        conn.close()
