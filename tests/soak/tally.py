"""What one thread saw. Each has its own, since a fork would copy a shared lock while held."""

import collections
import contextlib
import time

DEADLINE = 0.5  # of every call: a borrow, a statement, a commit, a return
TOLERANCE = 0.1


class Tally:
    def __init__(self):
        self.requests = 0
        self.errors = collections.Counter()
        self.overruns = {}  # by call, the most that it ran past its deadline
        self.violations = collections.Counter()
        self.examples = {}  # by violation, its first detail
        self.missed = []  # (call, when it was due, when it ended)

    def violate(self, kind, detail):
        self.violations[kind] += 1
        self.examples.setdefault(kind, detail)

    @contextlib.contextmanager
    def timing(self, call):
        due = time.monotonic() + DEADLINE
        try:
            yield
        finally:
            ended = time.monotonic()
            self._overran(call, ended - due)
            if ended - due > TOLERANCE:
                self.missed.append((call, due, ended))

    def _overran(self, call, seconds):
        self.overruns[call] = max(self.overruns.get(call, 0.0), seconds)

    def add(self, other):
        self.requests += other.requests
        self.errors += other.errors
        self.violations += other.violations
        self.examples = other.examples | self.examples
        self.missed += other.missed
        for call, seconds in other.overruns.items():
            self._overran(call, seconds)
