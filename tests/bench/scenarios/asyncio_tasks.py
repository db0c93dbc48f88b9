"""1,000 asyncio tasks on 10 connections, each with a one-row query"""

import asyncio
import contextlib
import functools
import time

import aioodbc
import pyodbc

import forebay

from ..measure import medians
from ..report import SECONDS, compare, times_better
from ..workload import LOOK_UP

TASKS = 1_000
SIZE = 10

pyodbc.pooling = False  # as for the other pools over pyodbc


async def request(pool):
    """Both pools take the same calls. Leaving Forebay's block commits."""
    async with pool.acquire() as conn:
        cursor = await conn.execute(LOOK_UP.sql, LOOK_UP.parameter)
        return await cursor.fetchall()


async def request_and_commit(pool):
    """aioodbc's block returns the connection as it is, with the transaction open."""
    async with pool.acquire() as conn:
        cursor = await conn.execute(LOOK_UP.sql, LOOK_UP.parameter)
        rows = await cursor.fetchall()
        await conn.commit()
        return rows


async def burst(work):
    start = time.perf_counter()
    answers = await asyncio.gather(*(work() for _ in range(TASKS)))
    seconds = time.perf_counter() - start
    if any(len(rows) != LOOK_UP.rows for rows in answers):
        raise RuntimeError("a task got the wrong number of rows")
    return seconds


@contextlib.contextmanager
def contenders(run, connection_string, autocommit):
    ours = forebay.aio.Pool(connection_string, min_size=SIZE, max_size=SIZE, autocommit=autocommit)
    run(ours.wait_ready())
    theirs = run(
        aioodbc.create_pool(
            dsn=connection_string, minsize=SIZE, maxsize=SIZE, autocommit=autocommit
        )
    )
    try:
        yield {
            "Forebay": functools.partial(request, ours),
            "aioodbc": functools.partial(request if autocommit else request_and_commit, theirs),
        }
    finally:
        run(ours.close())
        theirs.close()
        run(theirs.wait_closed())


def run(lab):
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        finish = loop.run_until_complete
        for title, database in lab.databases().items():
            for ending in "commit", "autocommit":
                with contenders(
                    finish, database.connection_string(), ending == "autocommit"
                ) as requests:
                    trials = {
                        name: lambda work=work: finish(burst(work))
                        for name, work in requests.items()
                    }
                    medians(trials, rounds=1)  # to warm up
                    times = medians(trials, lab.choose(full=5, quick=1))
                target = times_better(2 if database.name == "postgresql" else 1)
                yield from compare(f"{title}, {ending}", SECONDS, times, {"aioodbc": target})
