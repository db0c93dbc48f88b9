"""Promise 3: deadlines hold, even on a frozen server."""

import contextlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay
from support import hostile
from support.waiting import wait_until

from .helpers import SLOW_QUERY, borrow, numbers, value, within

SOON = 0.2
SLACK = 3


@pytest.fixture(params=["tcp", "unix"])
def freezable(request, server):
    """A connection string. Over a Unix socket there is no proved socket to shut down."""
    yield (
        server.connection_string() if request.param == "tcp" else server.socket_connection_string()
    )
    server.thaw()


def sockets_to(port):
    """Copies of this process's sockets that lead to the port, and whether exec keeps each."""
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/self/fd/{name}").startswith("socket:"):
                with socket.socket(fileno=os.dup(int(name))) as copy:
                    if copy.family == socket.AF_INET and copy.getpeername()[1] == port:
                        yield copy, os.get_inheritable(int(name))


def test_a_query_on_a_frozen_server(server, freezable, open_pool):
    pool = open_pool(freezable)
    conn = pool.acquire()
    assert value(conn, "select ?", "text") == "text"
    server.freeze()
    with within(SLACK), pytest.raises(forebay.QueryTimeout):
        conn.execute("select ?", "text", timeout=SOON)
    with within(SLACK):
        conn.close()
    server.thaw()
    assert borrow(pool, "select 1") == 1


@pytest.mark.parametrize("autocommit", [False, True])
def test_a_commit_on_a_frozen_server(server, freezable, open_pool, autocommit):
    server.sql("create table t (n int)")
    with contextlib.closing(open_pool(freezable, autocommit=autocommit).acquire()) as conn:
        conn.execute("insert into t values (1)")
        server.freeze()
        with within(SLACK), pytest.raises(forebay.CommitUnknown):
            conn.execute("insert into t values (2)" if autocommit else "commit", timeout=SOON)


def test_return_borrow_and_close_on_a_frozen_server(server, freezable, open_pool):
    pool = open_pool(freezable, validation_timeout=SOON)
    conn = pool.acquire()
    conn.execute("select 1")
    server.freeze()
    with within(SLACK):
        conn.close()
        with pytest.raises(forebay.PoolTimeout):
            pool.acquire(timeout=SOON)
        pool.close(timeout=SOON)


def test_a_slow_query_is_stopped_and_the_connection_kept(database, open_pool):
    pool = open_pool(database, autocommit=True)

    def is_kept():
        with contextlib.closing(pool.acquire()) as conn:
            with within(SLACK), pytest.raises(forebay.QueryTimeout):
                conn.execute(SLOW_QUERY[database.name], timeout=SOON)
            try:
                return value(conn, "select 1") == 1
            except forebay.ConnectionLost:  # on a busy machine the cancel may come too late
                return False

    wait_until(is_kept, timeout=20)


def test_a_write_that_waits_for_a_lock_times_out(database, open_pool):
    database.sql("create table t (n int primary key)")
    pool = open_pool(database, max_size=2)
    with pool.acquire() as holder, contextlib.closing(pool.acquire()) as waiter:
        holder.execute("insert into t values (1)")
        with within(SLACK), pytest.raises(forebay.QueryTimeout):
            waiter.execute("insert into t values (1), (2)", timeout=SOON)
    assert numbers(database) == [1]


def test_a_connect_to_a_silent_server_ends(server):
    with hostile.silent() as silent:
        string = server.connection_string(port=silent.port)
        with within(SLACK), forebay.Pool(string, connect_timeout=SOON) as pool:
            with pytest.raises(forebay.PoolTimeout, match="connect_timeout"):
                pool.acquire(timeout=3 * SOON)
            pool.close(timeout=0)


def test_each_connection_opened_at_once_gets_its_own_socket(server, proxy, open_pool):
    link = proxy(server)
    size = 12
    pool = open_pool(link, min_size=size, max_size=size, connect_concurrency=size, autocommit=True)
    seen = 0
    for copy, inheritable in sockets_to(link.port):
        assert copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT) > 0
        assert copy.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert not inheritable
        seen += 1
    assert seen == 2 * size  # the driver's and ours

    conns = [pool.acquire() for _ in range(size)]
    for conn in conns:
        conn.execute("select 1")
    link.freeze()

    def time_out(conn):
        with pytest.raises(forebay.QueryTimeout):
            conn.execute("select 1", timeout=SOON)

    with ThreadPoolExecutor(size) as threads:
        list(threads.map(time_out, conns[::2]))
    link.thaw()
    assert [value(conn, "select 1") for conn in conns[1::2]] == [1] * (size // 2)
