"""The processes that get killed. They start fast, as forks with the parent's pools and log."""

import contextlib
import ctypes
import itertools
import mmap
import multiprocessing
import os
import random
import signal
import threading
import time
import traceback

import forebay
from support.server import PATIENCE
from support.waiting import wait_until

from ..ledger import Outcome
from .bank import move

# A thread for each. With a timeout, a worker writes the decision; with none, the thread itself.
TIMEOUTS = (None, None, 5)
MOST_ENTRIES = 1 << 16
PR_SET_PDEATHSIG = 1


class Child:
    def __init__(self):
        self._process = multiprocessing.get_context("fork").Process(target=self._run, daemon=True)
        self._process.start()

    def _run(self):
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        self.work()

    def send(self, number):
        os.kill(self._process.pid, number)

    def kill(self):
        self._process.kill()
        self._process.join()
        if self._process.exitcode != -signal.SIGKILL:
            raise RuntimeError(f"a child ended by itself, with status {self._process.exitcode}")
        self._process.close()


class Coordinator(Child):
    """Makes transfers without pause, and notes what it is told of each in shared memory."""

    def __init__(self, pools, number, seed):
        self.pools = pools
        self.number = number
        self._chance = random.Random(f"{seed}/{number}")
        self._entries = itertools.count()
        self._outcomes = mmap.mmap(-1, MOST_ENTRIES)
        super().__init__()

    def work(self):
        def give_up(failure):
            traceback.print_exception(failure.exc_value)
            os._exit(1)

        threading.excepthook = give_up
        for timeout in TIMEOUTS[1:]:
            threading.Thread(target=self._transfer, args=(timeout,), daemon=True).start()
        self._transfer(TIMEOUTS[0])

    def _transfer(self, timeout):
        for entry in self._entries:
            try:
                with forebay.transaction(timeout=timeout):
                    move(self.pools, self.number, entry, self._chance)
                    self._outcomes[entry] = Outcome.UNKNOWN
                self._outcomes[entry] = Outcome.COMMITTED
            except forebay.CommitUnknown:
                pass
            except forebay.Error:
                self._outcomes[entry] = Outcome.NOT_COMMITTED
                time.sleep(0.01)

    def ledger(self):
        return self._outcomes[:].rstrip(bytes([Outcome.NOT_COMMITTED]))

    def wait_for_a_commit(self):
        known = len(self.ledger())
        wait_until(lambda: Outcome.COMMITTED in self.ledger()[known:], PATIENCE, "a commit")


class Recoverer(Child):
    """Recovers without end, and adds the branches that it commits and rolls back to `counts`."""

    def __init__(self, counts):
        self.counts = counts
        super().__init__()

    def work(self):
        while True:
            with contextlib.suppress(forebay.Error):
                forebay.recover()
            recovery = forebay.last_recovery()
            self.counts[0] += recovery.committed
            self.counts[1] += recovery.rolled_back
            time.sleep(0.05)
