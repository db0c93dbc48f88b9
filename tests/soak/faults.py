"""Random faults for one target, one at a time. Each has ended before the next begins."""

import multiprocessing
import random
import time

from .target import POOL_SIZE
from .worker import Worker

CHILD_REQUESTS = 20
CHILD_PATIENCE = 60


class Faults:
    def __init__(self, target, seed):
        self.target = target
        self.seed = seed
        self.random = random.Random(f"{seed} {target.name}")
        self.deck = []

    def run(self, stop):
        while not stop.wait(self.random.uniform(0.5, 2)):
            # Dealt from a shuffled deck, so that a short run also meets every kind.
            if not self.deck:
                self.deck = self.kinds()
                self.random.shuffle(self.deck)
            fault = self.deck.pop()
            self.target.faults[fault.__name__.replace("_", " ")] += 1
            fault()

    def kinds(self):
        kinds = [self.resize, self.refresh, self.fork]
        if self.target.proxy:
            kinds += [self.restart, self.kill, self.freeze_server]
            kinds += [self.freeze_network, self.cut, self.lose_commit_reply]
        return kinds

    def linger(self):
        time.sleep(self.random.uniform(0.1, 2))

    def restart(self):
        self.target.database.restart()

    def kill(self):
        self.target.database.kill()
        self.linger()
        self.target.database.start()

    def freeze_server(self):
        self.target.database.freeze()
        self.linger()
        self.target.database.thaw()

    def freeze_network(self):
        self.target.proxy.freeze(existing_only=self.random.random() < 0.5)
        self.linger()
        self.target.proxy.thaw()

    def cut(self):
        self.target.proxy.cut()

    def lose_commit_reply(self):
        self.target.proxy.cut_after_next_message(containing="commit")

    def resize(self):
        for pool in self.target.pools:
            max_size = self.random.randint(1, 2 * POOL_SIZE)
            pool.configure(min_size=self.random.randint(0, max_size), max_size=max_size)

    def refresh(self):
        for pool in self.target.pools:
            pool.refresh()

    def fork(self):
        """Forks inside a transaction. The parent then commits, while the child uses the pool."""
        parent, child = (
            Worker(self.target, next(self.target.worker_numbers), self.seed) for _ in range(2)
        )
        child.pool = parent.pool
        context = multiprocessing.get_context("fork")
        receiver, sender = context.Pipe(duplex=False)
        with parent.borrow() as conn:
            written = False
            with parent.expecting_faults():
                if conn is not None:
                    parent.write_without_commit(conn)
                    written = True
            process = context.Process(target=run_child, args=(child, conn, sender))
            began = time.monotonic()
            process.start()
            self.target.longest_fork = max(self.target.longest_fork, time.monotonic() - began)
            sender.close()
            if written:
                with parent.expecting_faults(), parent.committing():
                    parent.commit(conn)
        self.target.collect(*parent.findings())
        process.join(CHILD_PATIENCE)
        if process.exitcode == 0:
            self.target.collect(*receiver.recv())
        else:
            self.target.tally.violate("forked child failed", f"exit code {process.exitcode}")
            process.kill()
            process.join()
        process.close()
        receiver.close()


def run_child(worker, inherited, sender):
    if inherited is not None:
        with worker.expecting_faults():
            worker.expect_dead(inherited)
    for _ in range(CHILD_REQUESTS):
        worker.make_request()
    if worker.tally.errors["PoolTimeout"] == CHILD_REQUESTS:
        worker.tally.violate("forked child got no connection", str(worker.pool.stats()))
    sender.send(worker.findings())
