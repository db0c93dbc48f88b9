"""Constant writes through a pool, with a record of what each writer was told."""

import collections
import threading

import forebay
from soak.ledger import CONTENTS, HALVES, SCHEMA, Outcome, audit

from .server import PATIENCE
from .waiting import wait_until

PAUSE = 0.01


class Load:
    """Each write is a transaction of two rows under `pool.run`. `cluster` needs only `sql`."""

    def __init__(self, pool, cluster, writers=4):
        cluster.sql(f"drop table if exists ledger; {SCHEMA}")
        self._pool = pool
        self._cluster = cluster
        self._stopping = threading.Event()
        self._ledgers = {writer: [] for writer in range(writers)}
        self._nodes = []  # of each acknowledged write
        self.failures = []  # but for CommitUnknown
        self._threads = [
            threading.Thread(target=self._write, args=[writer], daemon=True)
            for writer in self._ledgers
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stopping.set()

    def _write(self, writer):
        ledger = self._ledgers[writer]

        def transaction(conn):
            for half in range(HALVES):
                conn.execute("insert into ledger values (?, ?, ?)", (writer, len(ledger), half))
            return conn.node

        while not self._stopping.wait(PAUSE):
            try:
                self._nodes.append(self._pool.run(transaction))
                ledger.append(Outcome.COMMITTED)
            except forebay.CommitUnknown:
                ledger.append(Outcome.UNKNOWN)
            except Exception as error:
                self.failures.append(error)
                ledger.append(Outcome.NOT_COMMITTED)

    def count(self, outcome):
        return sum(ledger.count(outcome) for ledger in self._ledgers.values())

    def next_writes(self, each=10):
        """Waits until every writer has done that many more. Counts them by the node that did."""
        first = len(self._nodes)
        goals = [(ledger, len(ledger) + each) for ledger in self._ledgers.values()]
        wait_until(lambda: all(len(done) >= goal for done, goal in goals), PATIENCE, "more writes")
        return collections.Counter(self._nodes[first:])

    def finish(self):
        """Stops, and gives each write that was lost, doubled, torn, or kept though it failed."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        return list(audit(self._ledgers, self._cluster.sql(CONTENTS)))
