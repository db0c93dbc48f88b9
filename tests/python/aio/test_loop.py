"""The loop is never held up, and threads stay few."""

import asyncio
import gc
import threading
import time

import pytest

import forebay

from ..api.helpers import SLOW, TEN_THOUSAND, in_thread, run_script, stored_ids
from .helpers import (
    BLOCKAGE,
    INSERT,
    ask,
    cancellation_of,
    heartbeat,
    thread_count,
    until,
    value_of,
)


async def test_a_frozen_server_never_stalls_the_loop(relayed, server, request):
    pool, relay = relayed
    gc.disable()  # so that all of this stays young, and its collection below is short
    request.addfinalizer(gc.enable)
    pool.configure(max_size=5)
    closed, dropped, in_cycle, querying, failing = [await pool.acquire() for _ in range(5)]
    for number, conn in enumerate([closed, dropped, in_cycle, querying, failing]):
        await conn.execute(INSERT, number)
    cursor = await dropped.execute(TEN_THOUSAND)
    cycle = [in_cycle, await in_cycle.execute(TEN_THOUSAND)]
    cycle.append(cycle)
    relay.freeze()
    async with heartbeat():
        del cursor, dropped, in_cycle, cycle
        gc.collect(0)
        await asyncio.gather(
            closed.close(),
            failing.__aexit__(ValueError),
            cancellation_of(querying.execute("select 1"), lambda: asyncio.sleep(0.1)),
        )
        await querying.close()
        with pytest.raises(forebay.PoolTimeout):
            await pool.acquire(0.05)
        await until(lambda: pool.stats().in_use == 0)
    relay.thaw()
    assert stored_ids(server) == []


async def test_slow_callbacks_never_stall_the_loop(open_aio, postgresql):
    def slow(*_):
        time.sleep(BLOCKAGE)
        return postgresql.user, postgresql.password

    pool = open_aio(postgresql, max_size=2, on_labels=slow, principals=slow)
    async with heartbeat():
        asked = ask(pool, principal="ann"), ask(pool, labels={"a": "1"})
        assert await asyncio.gather(*asked) == [1, 1]


async def test_a_thousand_waiters_need_no_threads(pool):
    pool.configure(max_size=4)
    held = [await pool.acquire() for _ in range(4)]
    before = most = thread_count()

    async def request(number):
        nonlocal most
        answer = await ask(pool, "select 0 + ?", number)
        most = max(most, thread_count())
        return answer

    tasks = [asyncio.create_task(request(number)) for number in range(1000)]
    await until(lambda: pool.stats().waiting == 1000)
    assert thread_count() <= before + 2
    for conn in held:
        await conn.close()
    assert await asyncio.gather(*tasks) == list(range(1000))
    assert most <= before + 24


async def test_principals_are_mapped_on_few_threads(open_aio, postgresql):
    go_on, threads = threading.Event(), []

    def login_for(_):
        threads.append(threading.get_ident())
        go_on.wait(20)
        return postgresql.user, postgresql.password

    pool = open_aio(postgresql, principals=login_for)
    tasks = [asyncio.create_task(ask(pool, principal="ann")) for _ in range(200)]
    await until(lambda: len(threads) >= 16)
    assert len(threads) == 16
    go_on.set()
    assert await asyncio.gather(*tasks) == [1] * 200


def test_loops_and_threads_share_a_pool(pool):
    async def many():
        return sum(await asyncio.gather(*(ask(pool) for _ in range(50))))

    loops = [in_thread(asyncio.run, many()) for _ in range(3)]
    for _ in range(50):
        with pool.sync.acquire() as conn:
            conn.execute("select 1")
    assert [loop.result(30) for loop in loops] == [50] * 3


@pytest.mark.parametrize("served", [False, True])
def test_a_loop_that_closes_gives_up_its_waits(local, served):
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)  # its tasks are destroyed while pending
    held = local.sync.acquire()
    tasks = [loop.create_task(ask(local)) for _ in range(3)]
    loop.run_until_complete(until(lambda: local.stats().waiting == 3))
    if served:
        held.close()
    loop.close()
    held.close()
    assert (local.stats().waiting, local.stats().in_use, len(tasks)) == (0, 0, 3)
    assert asyncio.run(ask(local)) == 1


def test_a_task_destroyed_in_a_query_returns_its_connection(local):
    async def work():
        async with local.acquire() as conn:
            await value_of(conn, "select 1")
            began.set()
            await conn.execute(SLOW["sqlite"])

    began = threading.Event()
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)
    loop.create_task(work())  # noqa: RUF006
    loop.run_until_complete(until(began.is_set))
    loop.close()
    gc.collect()
    assert asyncio.run(ask(local)) == 1


PRELUDE = """
    import asyncio
    pool = forebay.aio.Pool(sys.argv[1], max_size=2)
    async def ask(conn):
        return (await (await conn.execute("select 1")).fetchone())[0]
    async def request():
        async with pool.acquire() as conn:
            return await ask(conn)
"""


def test_fork(server):
    script = """
    async def borrow():
        conn = await pool.acquire()
        await ask(conn)
        return conn
    inherited = asyncio.run(borrow())
    if os.fork() == 0:
        try:
            asyncio.run(ask(inherited))
        except forebay.ProgrammingError:
            print("stale", asyncio.run(request()), flush=True)
        sys.exit()
    print(os.wait()[1], asyncio.run(ask(inherited)))
    """
    assert run_script(PRELUDE + script, server.connection_string()) == ["stale", "1", "0", "1"]


def test_exit_with_borrows_waiters_and_a_running_query(sqlite):
    script = f"""
    async def leave_things():
        global held, tasks
        held = [await pool.acquire(), await pool.acquire()]
        print(await ask(held[0]))
        work = held[1].execute({SLOW["sqlite"]!r}), request()
        tasks = [asyncio.create_task(each) for each in work]
        await asyncio.sleep(0.02)
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)
    loop.run_until_complete(leave_things())
    """
    assert run_script(PRELUDE + script, sqlite.connection_string()) == ["1"]
