"""Fixtures for every Python test. A server starts when a test first needs it."""

import contextlib
import functools
import signal

import pytest

from support.drivers import quiet_drivers
from support.proxy import Proxy
from support.servers import MariaDB, PostgreSQL
from support.sqlite import SQLite


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every program that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _quiet_drivers():
    with quiet_drivers():
        yield


@pytest.fixture(scope="session")
def shared_server():
    """Gives the test run's one server of a kind, as the last test left it."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda kind: stack.enter_context(kind()))


def cleaned(server):
    server.clean()
    return server


@pytest.fixture
def postgresql(shared_server):
    return cleaned(shared_server(PostgreSQL))


@pytest.fixture
def mariadb(shared_server):
    return cleaned(shared_server(MariaDB))


@pytest.fixture
def sqlite(tmp_path):
    return SQLite(tmp_path / "test.db")


@pytest.fixture(params=["postgresql", "mariadb"])
def server(request):
    """Each server in turn, running and with no tables. A test may leave it stopped or frozen."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["postgresql", "mariadb", "sqlite"])
def database(request):
    """Each database in turn, with no tables."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxy():
    """Makes proxies that close with the test: `proxy(server, delay=0.01)`."""
    with contextlib.ExitStack() as stack:
        yield lambda target, **delays: stack.enter_context(Proxy(target, **delays))
