"""`forebay check`: can each pool connect, and if not, why not."""

import argparse
import contextlib
import re
import time
from dataclasses import asdict, dataclass

import forebay

from . import target
from .output import Exit, print_json, show

SUMMARY = "try a file or a connection string, and explain what fails"
DESCRIPTION = (
    "Reads a configuration file or a connection string, and logs in with each pool. It explains a "
    "bad option, a missing driver, a refused login or an unreachable host, and shows no secret."
)

# Each problem's title, and what to do about it.
PROBLEMS = {
    "invalid": ("the settings are wrong", ""),
    "driver_missing": (
        "the driver is missing",
        "Install the driver, or give DRIVER a name that odbcinst.ini has.",
    ),
    "login_refused": (
        "the server refused the login",
        "The server was reached. Check the user and the password, and that it lets this user in "
        "from this machine.",
    ),
    "unreachable": (
        "the database cannot be reached",
        "Check the host, the port and the database's name, that the server runs, and that no "
        "firewall stands between.",
    ),
    "failed": ("the connection cannot be set up", ""),
}

POLL_SECONDS = 0.05


@dataclass
class Outcome:
    pool: str | None
    ok: bool
    server: str | None = None
    problem: str | None = None
    message: str | None = None
    advice: str | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Exit:
    try:
        with target.opened(arguments) as pools:
            outcomes = try_all(pools, arguments.timeout)
    except forebay.Error as error:
        outcomes = [explain(None, error)]
    well = all(outcome.ok for outcome in outcomes)
    if arguments.json:
        print_json({"ok": well, "pools": [asdict(outcome) for outcome in outcomes]})
    else:
        lines = [line for outcome in outcomes for line in describe(outcome)]
        show(lines or ["The file is sound, and declares no pool."])
    return Exit.WELL if well else Exit.PROBLEM


def try_all(pools: target.Pools, timeout: float) -> list[Outcome]:
    # All connect at once, so that many silent hosts cost one timeout.
    for pool in pools.values():
        pool.configure(min_size=1, prewarm=1, max_waiting=None)
    deadline = time.monotonic() + timeout
    return [try_pool(pool, deadline) for pool in pools.values()]


def try_pool(pool: forebay.Pool, deadline: float) -> Outcome:
    try:
        with contextlib.closing(first_borrow(pool, deadline)) as conn:
            server = f"{conn.getinfo(forebay.SQL_DBMS_NAME)} {conn.getinfo(forebay.SQL_DBMS_VER)}"
    except forebay.Error as error:
        return explain(pool.name, error)
    return Outcome(pool.name, ok=True, server=server)


def first_borrow(pool: forebay.Pool, deadline: float) -> forebay.Connection:
    """Gives up at the first failed connect, where a borrower would wait for the server's return."""
    while True:
        stats = pool.stats()
        hopeless = stats.connect_failures > 0 and not stats.nodes
        try:
            return pool.acquire(timeout=POLL_SECONDS)
        except forebay.PoolTimeout:
            if hopeless or time.monotonic() > deadline:
                raise


def explain(pool: str | None, error: forebay.Error) -> Outcome:
    message = error.args[-1]
    if isinstance(error, forebay.LoginRefused):
        problem = "login_refused"
    elif isinstance(error, forebay.InterfaceError):
        problem = "driver_missing"
    elif isinstance(error, forebay.PoolTimeout):
        problem = "unreachable"
        # How long the last of our polls waited would only mislead.
        message = re.sub(r"^pool .* no connection within [^:]*: ", "", message)
    else:
        problem = "invalid" if pool is None else "failed"
    advice = PROBLEMS[problem][1] or None
    return Outcome(pool, ok=False, problem=problem, message=message.strip(), advice=advice)


def describe(outcome: Outcome) -> list[str]:
    name = "" if outcome.pool is None else f"{outcome.pool}: "
    if outcome.problem is None:
        return [f"ok      {name}{outcome.server}"]
    details = f"{outcome.message}\n{outcome.advice or ''}".splitlines()
    return [
        f"FAILED  {name}{PROBLEMS[outcome.problem][0]}",
        *(f"        {line.strip()}" for line in details),
    ]
