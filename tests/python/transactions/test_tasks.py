import asyncio
import contextlib

import pytest

import forebay

from ..api.helpers import SLOW
from .helpers import MOVED, stored


async def insert(pool, number):
    async with forebay.aio.Pool.wrap(pool).acquire() as conn:
        await conn.execute("insert into items values (?)", number)
        return conn.id


def test_tasks_started_inside_take_turns_on_one_connection(pool, database):
    @forebay.transaction()
    async def fill():
        pool.suspend()  # so that they all queue for the pool's only connection
        tasks = asyncio.gather(*(insert(pool, number) for number in range(20)))
        await asyncio.sleep(0)
        pool.resume()
        ids = await tasks
        assert stored(database) == []
        return ids

    assert len(set(asyncio.run(fill()))) == 1
    assert stored(database) == list(range(20))
    assert pool.stats().in_use == 0


def test_each_task_has_its_own_scope(pool, database):
    async def work(number):
        with contextlib.suppress(KeyError):
            async with forebay.transaction():
                await insert(pool, number)
                await asyncio.sleep(0)
                await insert(pool, number + 100)
                if number % 2:
                    raise KeyError

    async def main():
        await asyncio.gather(*map(work, range(6)))

    asyncio.run(main())
    assert stored(database) == [0, 2, 4, 100, 102, 104]


def test_half_of_a_task_is_never_committed(local, sqlite):
    async def unawaited(halfway, go_on):
        async with forebay.aio.Pool.wrap(local).acquire() as conn:
            await conn.execute("insert into items values (1)")
            halfway.set()
            await go_on.wait()

    async def main():
        halfway, go_on = asyncio.Event(), asyncio.Event()
        with pytest.raises(forebay.TransactionRolledBack, match="still open"):
            async with forebay.transaction():
                task = asyncio.create_task(unawaited(halfway, go_on))
                await halfway.wait()
        go_on.set()
        with pytest.raises(forebay.ProgrammingError, match="has ended"):
            await task

    asyncio.run(main())
    assert stored(sqlite) == []


def test_a_task_that_outlasts_the_scope_needs_its_own(local, sqlite):
    async def late():
        with pytest.raises(forebay.ProgrammingError, match="requires_new"):
            await insert(local, 1)
        async with forebay.transaction("requires_new"):
            await insert(local, 2)

    async def main():
        with forebay.transaction():
            task = asyncio.create_task(late())
        await task

    asyncio.run(main())
    assert stored(sqlite) == [2]


def test_a_cancelled_task_rolls_back(pool, database):
    async def work(started):
        async with forebay.transaction(), forebay.aio.Pool.wrap(pool).acquire() as conn:
            await conn.execute("insert into items values (1)")
            started.set()
            await conn.execute(SLOW[database.name])

    async def main():
        started = asyncio.Event()
        task = asyncio.create_task(work(started))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await insert(pool, 2)

    asyncio.run(main())
    assert stored(database) == [2]


def test_two_databases(bank, xa_pools):
    async def change(pool, amount):
        async with forebay.aio.Pool.wrap(pool).acquire() as conn:
            await conn.execute("update accounts set balance = balance + ? where id = 0", amount)

    async def main():
        async with forebay.transaction():
            await asyncio.gather(*map(change, xa_pools, (-10, 10)))

    asyncio.run(main())
    assert bank.balances() == MOVED
