import subprocess
import sys
import textwrap
import threading
from concurrent.futures import Future

from support.waiting import wait_until

# What a deadline may overrun on a busy machine. Slow statements last far longer.
SLACK = 5

DIGITS = "(" + " union all ".join(f"select {n} as n" for n in range(10)) + ")"
TEN_THOUSAND = (
    "select a.n * 1000 + b.n * 100 + c.n * 10 + d.n as n "
    f"from {DIGITS} a, {DIGITS} b, {DIGITS} c, {DIGITS} d order by 1"
)

SLOW = {
    "postgresql": "select pg_sleep(60)",
    "mariadb": "select 1 from (select sleep(60) as slept) as s where slept = 0",
    "sqlite": "with recursive r(n) as (select 1 union all select n + 1 from r where n < 1e9) "
    "select count(*) from r",
}

_RUNNING = {
    "postgresql": "select 1 from pg_stat_activity where wait_event = 'PgSleep'",
    "mariadb": "select 1 from information_schema.processlist where state = 'User sleep'",
}


def wait_for_slow_statement(server, running=True):
    wait_until(lambda: bool(server.sql(_RUNNING[server.name])) == running)


def value_of(conn, sql, *parameters):
    return conn.execute(sql, *parameters).fetchone()[0]


def ask(pool, sql="select 1", *parameters):
    with pool.acquire() as conn:
        return value_of(conn, sql, *parameters)


def stored_ids(database):
    return [int(id_) for (id_,) in database.sql("select id from items order by id")]


def in_thread(function, *arguments, **keywords):
    """Gives a future. The thread is a daemon, so that a hang fails only its test."""
    future = Future()

    def run():
        try:
            future.set_result(function(*arguments, **keywords))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def run_script(source, *arguments):
    """Runs a program that must end cleanly, and gives the words that it printed."""
    prelude = "import os, signal, sys, threading, time, forebay\n"
    command = [sys.executable, "-u", "-X", "faulthandler", "-W", "ignore::DeprecationWarning", "-c"]
    done = subprocess.run(
        [*command, prelude + textwrap.dedent(source), *arguments],
        capture_output=True,
        text=True,
        timeout=30,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout.split()
