"""Ctrl-C. Each test runs a program of its own, which signals itself."""

import pytest

from support import hostile

from .helpers import SLACK, SLOW, run_script, wait_for_slow_statement

PRELUDE = f"""
    # A test run that was started in the background has SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pool = forebay.Pool(sys.argv[1], max_size=1)
    pool.acquire().execute("select 1")

    def interrupt_soon():
        threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT)).start()

    def interrupted(function, kind=KeyboardInterrupt):
        start = time.monotonic()
        try:
            interrupt_soon()
            function()
        except kind as error:
            assert time.monotonic() - start < {SLACK}
            print("interrupted")
            return error

    def slow():
        with pool.acquire() as conn:
            conn.execute(sys.argv[2])
"""

EPILOGUE = """
    assert (pool.stats().in_use, pool.stats().waiting) == (0, 0)
    assert pool.acquire().execute("select 1").fetchall() == [(1,)]
"""


def interruptions(database, body, second=None):
    arguments = database.connection_string(), second or SLOW[database.name]
    return run_script(PRELUDE + body + EPILOGUE, *arguments).count("interrupted")


def test_a_query(database):
    body = """
    interrupted(slow)
    interrupted(lambda: pool.run(lambda conn: conn.execute(sys.argv[2])))
    signal.signal(signal.SIGINT, lambda *_: sys.exit(1))
    interrupted(slow, SystemExit)
"""
    assert interruptions(database, body) == 3
    if database.name != "sqlite":
        wait_for_slow_statement(database, running=False)


def test_waits(sqlite, postgresql):
    body = """
    with pool.acquire():
        interrupted(lambda: pool.acquire(timeout=-1))
    other = forebay.Pool(sys.argv[1])
    with other.acquire():
        interrupted(lambda: other.close(timeout=-1))
    unready = forebay.Pool(sys.argv[2])
    interrupted(lambda: unready.wait_ready(timeout=-1))
"""
    with hostile.silent() as nobody:
        assert interruptions(sqlite, body, postgresql.connection_string(port=nobody.port)) == 3


def test_after_the_handler_was_set_again_and_in_a_child(sqlite):
    body = """
    import asyncio
    asyncio.run(asyncio.sleep(0))
    interrupted(slow)
    pool.acquire().execute("select 1")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupted(slow)
    sys.stdout.flush()
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
    else:
        interrupted(slow)
"""
    assert interruptions(sqlite, body) == 3


@pytest.mark.parametrize("handler", ["signal.SIG_IGN", "lambda *_: print('interrupted')"])
def test_a_handler_that_does_not_raise_cancels_nothing(postgresql, handler):
    body = f"""
    signal.signal(signal.SIGINT, {handler})
    interrupt_soon()
    slow()
"""
    assert interruptions(postgresql, body, "select pg_sleep(0.4)") == ("print" in handler)


def test_a_handler_may_use_the_pool(sqlite):
    body = """
    pool.configure(max_size=2)
    def handler(*_):
        sys.exit(pool.acquire().execute("select 7").fetchone()[0])
    signal.signal(signal.SIGINT, handler)
    assert interrupted(slow, SystemExit).code == 7
"""
    assert interruptions(sqlite, body) == 1


def test_an_interrupted_commit_says_that_it_may_have_happened(postgresql):
    postgresql.sql("""
        create table t (n integer);
        create function linger() returns trigger language plpgsql
            as 'begin perform pg_sleep(60); return null; end';
        create constraint trigger at_commit after insert on t initially deferred
            for each row execute function linger()
    """)
    body = """
    conn = pool.acquire().execute(sys.argv[2]).connection
    assert isinstance(interrupted(conn.commit).__context__, forebay.CommitUnknown)
    conn.close()
"""
    assert interruptions(postgresql, body, "insert into t values (1)") == 1
