"""asyncio tasks on 10 connections, each with one query"""

import asyncio
import contextlib
import functools
import time
from typing import NamedTuple

import aioodbc
import pyodbc

import forebay

from .. import bulk
from ..measure import medians
from ..report import SECONDS, compare, times_better
from ..workload import LOOK_UP, Query

TASKS = 1_000
SIZE = 10

pyodbc.pooling = False  # as for the other pools over pyodbc


class Load(NamedTuple):
    title: str
    query: Query
    tasks: int = TASKS
    rounds: int = 3


HEADLINE = Load("1,000 tasks, 1 row", LOOK_UP, rounds=5)


def reading(tasks, rows, shape):
    sql = f"select {bulk.columns(bulk.REPEATS[shape])} from items where id <= ?"
    title = f"{tasks:,} tasks, {rows:,} {shape} row{'s' * (rows > 1)}"
    return Load(title, Query(sql, rows, rows), tasks)


def loads(lab, ending):
    yield HEADLINE
    if ending == "autocommit":
        yield from [reading(TASKS, 1, "wide"), reading(100, 500, "narrow")]
        if lab.large:
            yield Load("10,000 tasks, 1 row", LOOK_UP, 10 * TASKS)
            yield from [reading(100, 5_000, "narrow"), reading(100, 1_250, "wide")]


async def request(pool, query):
    """Both pools take the same calls. Leaving Forebay's block commits."""
    async with pool.acquire() as conn:
        cursor = await conn.execute(query.sql, query.parameter)
        return await cursor.fetchall()


async def request_and_commit(pool, query):
    """aioodbc's block returns the connection as it is, with the transaction open."""
    async with pool.acquire() as conn:
        cursor = await conn.execute(query.sql, query.parameter)
        rows = await cursor.fetchall()
        await conn.commit()
        return rows


async def burst(work, load):
    start = time.perf_counter()
    answers = await asyncio.gather(*(work(load.query) for _ in range(load.tasks)))
    seconds = time.perf_counter() - start
    if any(len(rows) != load.query.rows for rows in answers):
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


def measure(lab, finish, requests, load):
    trials = {name: lambda work=work: finish(burst(work, load)) for name, work in requests.items()}
    if load is HEADLINE:
        medians(trials, rounds=1)  # to warm up
    return medians(trials, lab.choose(full=load.rounds, quick=1))


def run(lab):
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        finish = loop.run_until_complete
        for title, database in lab.databases().items():
            for ending in "commit", "autocommit":
                with contenders(
                    finish, database.connection_string(), ending == "autocommit"
                ) as requests:
                    for load in loads(lab, ending):
                        times = measure(lab, finish, requests, load)
                        binds = database.name == "postgresql" and load.query is LOOK_UP
                        targets = {"aioodbc": times_better(2 if binds else 1)}
                        yield from compare(
                            f"{title}, {load.title}, {ending}", SECONDS, times, targets
                        )
