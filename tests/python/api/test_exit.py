"""A program ends promptly and cleanly, whatever it leaves behind."""

import time

from support import hostile
from support.waiting import wait_until

from .helpers import SLACK, SLOW, in_thread, run_script, stored_ids

LAST_LINE = "\n        print(time.monotonic())"


def assert_ends_promptly(program, *arguments):
    (ended,) = run_script(program.rstrip() + LAST_LINE, *arguments)
    assert time.monotonic() - float(ended) < SLACK


def test_with_open_pools_and_lent_connections(pool, database):
    program = """
        pool = forebay.Pool(sys.argv[1], min_size=3)
        idle, writer = pool.acquire(), pool.acquire()
        cursor = writer.execute("insert into items values (1, 'a')")
    """
    assert_ends_promptly(program, database.connection_string())
    assert stored_ids(database) == []


def test_with_a_transaction_open_on_a_frozen_server(server, proxy, tmp_path):
    program = """
        conn = forebay.Pool(sys.argv[1], validation_timeout=60).acquire()
        conn.execute("insert into t values (1)")
        os.mkdir(sys.argv[2])
        while os.path.exists(sys.argv[2]):
            time.sleep(0.01)
    """
    server.sql("create table t (n integer)")
    door, written = proxy(server), tmp_path / "written"
    ending = in_thread(assert_ends_promptly, program, door.connection_string(), written)
    wait_until(written.exists)
    door.freeze()
    written.rmdir()
    ending.result()


def test_with_a_stuck_connect(server):
    program = """
        pool = forebay.Pool(sys.argv[1], connect_timeout=60)
        while not pool.stats().opening:
            time.sleep(0.01)
        time.sleep(0.05)
    """
    with hostile.silent() as nobody:
        assert_ends_promptly(program, server.connection_string(port=nobody.port))


def test_with_daemon_threads_inside_calls(database):
    program = """
        pool = forebay.Pool(sys.argv[1], max_size=4)
        full = forebay.Pool(sys.argv[1], max_size=1)
        held = full.acquire()

        def rows():
            while True:
                time.sleep(0)
                yield [bytearray(b"a")]

        def repeat(function):
            while True:
                function()

        for function in (
            lambda: pool.acquire().execute(sys.argv[2]),
            lambda: pool.acquire().execute("select 1").fetchall(),
            lambda: pool.acquire().cursor().executemany("select length(?)", rows()),
            lambda: full.acquire(timeout=-1),
            pool.stats,
        ):
            threading.Thread(target=repeat, args=(function,), daemon=True).start()
        time.sleep(0.2)
    """
    assert_ends_promptly(program, database.connection_string(), SLOW[database.name])


def test_with_a_log_handler_that_never_returns(sqlite):
    program = """
        import logging

        entered = threading.Event()

        def linger(record):
            entered.set()
            while True:
                time.sleep(0.001)

        logging.getLogger("forebay").addFilter(linger)
        conn = forebay.Pool(sys.argv[1], leak_warning=0.05).acquire()
        entered.wait()
    """
    assert_ends_promptly(program, sqlite.connection_string())
