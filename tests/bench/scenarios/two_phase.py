"""Commits to PostgreSQL and MariaDB as one, with `fsync` on"""

import contextlib
import tempfile
from pathlib import Path

from support.servers import MariaDB, PostgreSQL
from support.sqlite import SQLite

from ..lab import DRIVER_KEYWORDS, jdbc_url
from ..measure import seconds_each
from ..report import COMMITS, compare, times_better

SIZE = 16
ACCOUNTS = 1000
PEER = "Agroal + Narayana"


def open_accounts(server):
    rows = ", ".join(f"({account}, 0)" for account in range(ACCOUNTS))
    server.sql(
        "create table accounts (id integer primary key, balance bigint);"
        f"insert into accounts values {rows}"
    )


def start_programs(lab, servers, folder):
    ours = [server.connection_string() for server in servers]
    bare = [server.connection_string() + DRIVER_KEYWORDS[server.name] for server in servers]
    log = SQLite(folder / "decisions.db").connection_string()
    yield "Forebay", lab.native("transfer", *ours, SIZE, ACCOUNTS, log)
    mariadb = jdbc_url(servers[1].address, "mariadb")
    yield PEER, lab.java("AgroalTransfer", servers[0], mariadb, SIZE, ACCOUNTS, folder)
    yield "bare drivers, with no log", lab.native("bare_transfer", *bare, SIZE, ACCOUNTS)


def counted(loop, counts):
    def run_and_count(seconds):
        sample = loop(seconds)
        counts.append(sample.operations)
        return sample

    return run_and_count


def run(lab):
    rounds, seconds, warm_up = lab.choose(full=(7, 0.3, 0.4), quick=(3, 0.1, 0.2))
    counts = []
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(kind(fsync=True)) for kind in (PostgreSQL, MariaDB)]
        for server in servers:
            open_accounts(server)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        programs = {
            name: stack.enter_context(program)
            for name, program in start_programs(lab, servers, folder)
        }
        # On two busy cores, its JIT compiler takes this long to reach full speed.
        counted(programs[PEER].loop(SIZE), counts)(lab.choose(full=30, quick=1))
        for threads, targets in {SIZE: {PEER: times_better(2)}, 1: {}}.items():
            loops = {name: counted(each.loop(threads), counts) for name, each in programs.items()}
            times = seconds_each(loops, rounds, seconds, warm_up)
            rates = {name: 1 / each for name, each in times.items()}
            yield from compare(f"{threads} thread{'s' * (threads > 1)}", COMMITS, rates, targets)
        totals = [int(server.sql("select sum(balance) from accounts")[0][0]) for server in servers]
    if totals != [-sum(counts), sum(counts)]:
        raise RuntimeError(f"{sum(counts)} transfers left the totals {totals}")
