"""One borrower's random requests."""

import contextlib
import random

import forebay

from .ledger import HALVES, Outcome
from .tally import DEADLINE, Tally

# 200 threads that never paused would queue for the GIL, and miss deadlines by themselves.
MEAN_THINK_TIME = 0.3

MARK = "1234"
SETTINGS = {  # how to put the mark in a session, and how to read it
    "postgresql": (f"set work_mem = '{MARK}kB'", "show work_mem"),
    "mariadb": (f"set @mark = {MARK}", "select @mark"),
    "sqlite": (f"pragma cache_size = {MARK}", "pragma cache_size"),
}
# SQLite cannot sleep, and a busy query would take a core from the rest.
SLEEPS = {
    "postgresql": f"select pg_sleep({4 * DEADLINE})",
    "mariadb": f"select sleep({4 * DEADLINE})",
}
INSERT_HALF = "insert into ledger values (?, ?, ?)"
INSERT_WHOLE = "insert into ledger values (?, ?, 0), (?, ?, 1)"


class Worker:
    def __init__(self, target, number, seed):
        self.target = target
        self.number = number
        self.random = random.Random(f"{seed} {target.name} {number}")
        self.pool = target.pools[number % len(target.pools)]
        self.outcomes = bytearray()
        self.tally = Tally()

    def findings(self):
        return self.number, self.outcomes, self.tally

    def run(self, stop):
        while not stop.wait(self.random.expovariate(1 / MEAN_THINK_TIME)):
            self.make_request()

    def make_request(self):
        weights = {
            self.write: 30,
            self.write_in_autocommit: 10,
            self.write_without_commit: 5,
            self.write_after_return: 2,
            self.read_last_commit: 30,
            self.leave_state: 5,
            self.look_for_state: 15,
            self.overstay: 0.5 if self.target.name in SLEEPS else 0,
        }
        (request,) = self.random.choices(list(weights), list(weights.values()))
        with self.borrow() as conn, self.expecting_faults():
            if conn is not None:
                request(conn)

    @contextlib.contextmanager
    def expecting_faults(self):
        try:
            yield
        except forebay.OperationalError as error:
            self.tally.errors[type(error).__name__] += 1
        except Exception as error:
            self.tally.violate("unexpected error", repr(error))

    @contextlib.contextmanager
    def borrow(self):
        """Gives a connection, or None if a fault prevents that."""
        self.tally.requests += 1
        conn = None
        with self.expecting_faults(), self.tally.timing("borrow"):
            conn = self.pool.acquire()
        yield conn
        if conn is not None:
            self.give_back(conn)

    def give_back(self, conn):
        with self.expecting_faults(), self.tally.timing("return"):
            conn.close()

    def execute(self, conn, sql, *parameters):
        with self.tally.timing("statement"):
            return conn.execute(sql, parameters)

    def commit(self, conn):
        with self.tally.timing("commit"):
            conn.commit()

    def new_entry(self):
        self.outcomes.append(Outcome.NOT_COMMITTED)
        return self.number, len(self.outcomes) - 1

    @contextlib.contextmanager
    def committing(self):
        """Records what the caller is told about the newest entry."""
        try:
            yield
        except forebay.CommitUnknown:
            self.outcomes[-1] = Outcome.UNKNOWN
            raise
        self.outcomes[-1] = Outcome.COMMITTED

    def write_without_commit(self, conn):
        entry = self.new_entry()
        for half in range(HALVES):
            self.execute(conn, INSERT_HALF, *entry, half)

    def write(self, conn):
        self.write_without_commit(conn)
        with self.committing():
            self.commit(conn)

    def write_in_autocommit(self, conn):
        with self.tally.timing("set autocommit"):
            conn.autocommit = True
        entry = self.new_entry()
        with self.committing():
            self.execute(conn, INSERT_WHOLE, *entry, *entry)

    def write_after_return(self, conn):
        cursor = conn.cursor()
        self.give_back(conn)
        self.expect_dead(cursor)

    def expect_dead(self, handle):
        entry = self.new_entry()
        with contextlib.suppress(forebay.ProgrammingError):
            self.execute(handle, INSERT_WHOLE, *entry, *entry)
            self.tally.violate("dead handle worked", f"worker {self.number}")

    def read_last_commit(self, conn):
        entry = self.outcomes.rfind(Outcome.COMMITTED)
        sql = "select worker, entry from ledger where worker = ? and entry = ?"
        rows = [tuple(row) for row in self.execute(conn, sql, self.number, entry).fetchall()]
        if rows != ([(self.number, entry)] * HALVES if entry >= 0 else []):
            self.tally.violate("wrong rows", f"worker {self.number}, entry {entry}: {rows}")

    def leave_state(self, conn):
        if self.random.random() < 0.5:
            self.execute(conn, SETTINGS[self.target.name][0])
        else:
            self.execute(conn, f"create temporary table shadowed as select {MARK} as mark")
        self.commit(conn)

    def look_for_state(self, conn):
        for sql in ("select mark from shadowed", SETTINGS[self.target.name][1]):
            if any(MARK in str(row[0]) for row in self.execute(conn, sql).fetchall()):
                self.tally.violate("state leaked", sql)

    def overstay(self, conn):
        self.execute(conn, SLEEPS[self.target.name])
