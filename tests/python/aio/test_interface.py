import asyncio
import contextvars
import threading

import pyarrow
import pytest

import forebay

from ..api.helpers import SLOW, TEN_THOUSAND, stored_ids
from .helpers import INSERT, ask, until, value_of


def without_yielding(awaitable):
    with pytest.raises(StopIteration) as stop:
        awaitable.send(None)
    return stop.value.value


async def test_a_block_commits_or_rolls_back(pool, database):
    async with pool.acquire() as conn:
        assert (await conn.execute(INSERT, 1)).rowcount == 1
    with pytest.raises(forebay.IntegrityError):
        async with pool.acquire() as conn:
            await conn.execute(INSERT, 2)
            await conn.execute(INSERT, 1)
    assert (stored_ids(database), pool.stats().in_use) == ([1], 0)
    with pytest.raises(forebay.ProgrammingError, match="returned"):
        await conn.execute("select 1")


async def test_rows_come_as_arrow_columns(pool):
    async with pool.acquire() as conn:
        cursor = await conn.execute(TEN_THOUSAND)
        assert pyarrow.table(await cursor.fetch_arrow()).num_rows == 10_000


async def test_commit_rollback_close_and_discard(pool, database):
    conn = await pool.acquire()
    await conn.cursor().executemany(INSERT, ((n,) for n in (1, 2)))
    await conn.commit()
    await conn.execute(INSERT, 3)
    await conn.rollback()
    await conn.set_autocommit(True)
    await conn.execute(INSERT, 4)
    assert conn.autocommit
    await conn.set_autocommit(False)
    await conn.execute(INSERT, 5)
    first = conn.id
    await conn.close()
    await conn.close()
    assert (conn.closed, stored_ids(database)) == (True, [1, 2, 4])
    conn = await asyncio.create_task(pool.acquire())
    assert conn.id == first
    await conn.discard()
    async with await pool.acquire() as conn:
        assert conn.id != first


async def test_fetches_cross_blocks(pool):
    async with pool.acquire() as conn, conn.cursor() as cursor:
        assert await cursor.execute(TEN_THOUSAND) is cursor
        assert cursor.description[0][0] == "n"
        cursor.arraysize = 2
        rows = [await cursor.fetchone(), *await cursor.fetchmany()]
        assert len(rows) == 3
        rows += await cursor.fetchmany(size=4000)
        async for row in cursor:
            rows.append(row)
            if row.n == 8000:
                break
        rows += await cursor.fetchall()
        assert [row.n for row in rows] == list(range(10_000))
        assert (await cursor.fetchone(), [row async for row in cursor]) == (None, [])
        await cursor.execute(TEN_THOUSAND)
        await cursor.skip(5000)
        assert (await cursor.fetchval(), await cursor.nextset()) == (5000, False)
    with pytest.raises(forebay.ProgrammingError):
        await cursor.fetchall()


async def test_what_cannot_block_needs_no_thread(local):
    await local.wait_ready()
    local.configure(validate_after=60)
    without_yielding(without_yielding(local.acquire()).close())
    async with local.acquire() as conn:
        cursor = await conn.execute(TEN_THOUSAND)
        assert without_yielding(cursor.fetchone()) == (0,)
        cursor = await conn.execute("select 7")
        assert without_yielding(cursor.fetchall()) == [(7,)]
        without_yielding(cursor.close())


@pytest.mark.parametrize("end", [lambda conn: conn.close(), lambda conn: conn.__aexit__(None)])
async def test_a_return_with_nothing_open_needs_no_thread(pool, database, end):
    conn = await pool.acquire()
    await conn.execute(INSERT, 1)
    await conn.commit()
    without_yielding(end(conn))
    assert conn.closed
    conn = await pool.acquire()
    await conn.set_autocommit(True)
    await conn.execute(INSERT, 2)
    without_yielding(end(conn))
    assert (stored_ids(database), pool.stats().in_use) == ([1, 2], 0)


async def test_a_block_commits_what_a_begin_opened_under_autocommit(pool, database):
    async with pool.acquire() as conn:
        await conn.set_autocommit(True)
        await conn.execute("begin")
        await conn.execute(INSERT, 1)
    assert stored_ids(database) == [1]


async def test_a_dropped_cursor_holds_no_lock(pool):
    async with pool.acquire() as conn:
        await conn.execute(f"insert into items (id) {TEN_THOUSAND}")
        assert await value_of(conn, "select id from items order by id") == 0
        await conn.execute("drop table items")


async def test_tasks_take_turns_on_a_connection(pool):
    async with pool.acquire() as conn:
        asked = [value_of(conn, "select 1 + ?", n) for n in range(50)]
        assert await asyncio.gather(*asked) == list(range(1, 51))


async def test_query_timeout(pool, database):
    async with pool.acquire() as conn:
        with pytest.raises(forebay.QueryTimeout):
            await conn.execute(SLOW[database.name], timeout=0.05)
        await conn.rollback()


async def test_waiters_are_served_in_order(local):
    served = []

    async def borrow(number):
        async with local.acquire():
            served.append(number)

    async with local.acquire():
        tasks = [asyncio.create_task(borrow(number)) for number in range(100)]
        await until(lambda: local.stats().waiting == 100)
    await asyncio.gather(*tasks)
    assert served == list(range(100))


@pytest.mark.parametrize("timeout", [0, 0.02])
async def test_a_timeout_names_the_holder(local, timeout):
    async with local.acquire():
        with pytest.raises(forebay.PoolTimeout, match=r"test_interface\.py:\d+"):
            await local.acquire(timeout)


async def test_close_fails_waiters_and_waits_for_borrows(local):
    conn = await local.acquire()
    waiter = asyncio.create_task(local.acquire())
    await until(lambda: local.stats().waiting == 1)
    closing = asyncio.create_task(local.close(timeout=20))
    with pytest.raises(forebay.PoolClosed):
        await waiter
    assert await value_of(conn, "select 1") == 1
    assert not closing.done()
    await conn.close()
    await closing
    assert local.stats().closed == 1


async def test_wait_ready_says_why_not(open_aio, server, proxy):
    relay = proxy(server)
    relay.freeze()
    pool = open_aio(relay)
    with pytest.raises(forebay.PoolTimeout):
        await pool.wait_ready(0.02)
    relay.thaw()
    await pool.wait_ready()
    assert pool.ready


async def test_wrap(open_aio, sqlite):
    pool = open_aio(sqlite, name="wrapped")
    for other in forebay.aio.Pool.wrap("wrapped"), forebay.aio.Pool.wrap(pool.sync):
        assert (other.name, other.sync, await ask(other)) == ("wrapped", pool.sync, 1)
    with forebay.ObjectPool(object) as objects, pytest.raises(TypeError, match="ObjectPool"):
        forebay.aio.Pool.wrap(objects)


async def test_bad_arguments(local):
    with pytest.raises(TypeError, match="usr"):
        await local.acquire(usr="ann")
    with pytest.raises(TypeError, match="timeout"):
        await local.wait_ready("soon")
    async with local.acquire() as conn:
        cursor = await conn.execute("select 1")
        with pytest.raises(forebay.ProgrammingError, match="size"):
            await cursor.fetchmany(-1)


async def test_identities(open_aio, server):
    logins = {"ann": (server.user, server.password), "bob": (server.user, "wrong")}
    pool = open_aio(server, principals=lambda principal: logins[principal])
    assert await ask(pool, principal="ann") == 1
    assert await ask(pool, user=server.user, password=server.password) == 1
    with pytest.raises(forebay.OperationalError):
        await pool.acquire(principal="bob")
    with pytest.raises(KeyError):
        await pool.acquire(principal="eve")


@pytest.mark.parametrize("options", [{}, {"on_labels": lambda *_: None}], ids=["plain", "callback"])
async def test_a_borrow_that_finds_its_labels_stays_on_the_loop(open_aio, database, options):
    pool, labels = open_aio(database, validate_after="1h", **options), {"zone": "1"}
    await (await pool.acquire()).close(labels=labels)
    await until(lambda: pool.stats().idle == 1)
    conn = without_yielding(pool.acquire(labels=labels))
    assert (conn.labels, conn.unmatched_labels) == (labels, {})
    without_yielding(conn.__aexit__(None))
    assert pool.stats().borrows == 2


async def test_a_labelled_borrow_notices_that_its_file_has_gone(open_aio, sqlite):
    pool, labels = open_aio(sqlite, validate_after="1h"), {"zone": "1"}
    sqlite.sql("create table items (id integer)")
    await (await pool.acquire()).close(labels=labels)
    sqlite.path.unlink()
    async with pool.acquire(labels=labels) as conn:
        assert conn.unmatched_labels == labels


async def test_labels_are_set_up_off_the_loop_in_the_tasks_context(open_aio, sqlite):
    tenant = contextvars.ContextVar("tenant")
    calls = []

    def set_up(conn, labels):
        conn.execute(f"pragma cache_size = {int(labels['cache'])}")
        calls.append((tenant.get(), threading.get_ident() == threading.main_thread().ident))

    pool = open_aio(sqlite, on_labels=set_up)
    tenant.set("ann")
    for _ in range(2):
        async with pool.acquire(labels={"cache": "123"}) as conn:
            assert (conn.labels, conn.unmatched_labels) == ({"cache": "123"}, {})
    assert calls == [("ann", False)]
    conn = await pool.acquire(labels={"cache": "123"})
    await conn.set_labels({"more": "1"})
    await conn.close(labels={"last": "2"})
    async with pool.acquire(labels={"cache": "123", "more": "1", "last": "2"}) as conn:
        assert await value_of(conn, "pragma cache_size") == 123
    assert len(calls) == 1
