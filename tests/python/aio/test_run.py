import asyncio

import pytest

import forebay


async def test_a_lost_connection_is_tried_again(relayed, server):
    pool, relay = relayed
    attempts = []

    async def work(conn):
        attempts.append(conn.id)
        await conn.execute("insert into items values (?, 'a')", len(attempts))
        if len(attempts) == 1:
            relay.cut()
        return await (await conn.execute("select count(*) from items")).fetchval()

    assert await pool.run(work) == 1
    assert server.sql("select id from items") == [("2",)]


async def test_an_unknown_commit_is_not(relayed, server):
    pool, relay = relayed

    async def work(conn):
        await conn.execute("insert into items values (1, 'a')")
        relay.cut_after_next_message()

    with pytest.raises(forebay.CommitUnknown):
        await pool.run(work)
    assert server.sql("select id from items") == [("1",)]


async def test_a_cancel_rolls_back(pool, database):
    inserted = asyncio.Event()

    async def work(conn):
        await conn.execute("insert into items values (1, 'a')")
        inserted.set()
        await asyncio.Future()

    task = asyncio.create_task(pool.run(work))
    await inserted.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (pool.stats().in_use, database.sql("select id from items")) == (0, [])
