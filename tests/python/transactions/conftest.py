import contextlib

import pytest

import forebay
from support.sqlite import SQLite

from .helpers import Bank, roll_back_prepared


@pytest.fixture
def open_pool():
    """Opens pools that close with the test. The process then has no decision log again."""
    with contextlib.ExitStack() as stack:
        stack.callback(forebay.configure_transactions, log=None)

        def opener(target, **options):
            pool = forebay.Pool(target.connection_string(), **{"timeout": 20} | options)
            stack.callback(pool.close, timeout=0)
            return pool

        yield opener


@pytest.fixture
def pool(open_pool, database):
    """A pool of one connection on each database in turn, with an empty table `items`."""
    database.sql("create table items (id integer primary key)")
    return open_pool(database, max_size=1)


@pytest.fixture
def local(open_pool, sqlite):
    """The same with a few connections, on SQLite only."""
    sqlite.sql("create table items (id integer primary key)")
    return open_pool(sqlite)


@pytest.fixture
def log(tmp_path):
    """Where a decision log can go."""
    return SQLite(tmp_path / "decisions.db")


@pytest.fixture
def bank(postgresql, mariadb):
    """Accounts on both servers. Whatever a test leaves prepared is rolled back."""
    yield Bank(postgresql, mariadb)
    roll_back_prepared(postgresql)
    roll_back_prepared(mariadb)


@pytest.fixture
def xa_pools(bank, open_pool, log):
    """A pool on each of the bank's servers, with a log, and no recovery in the background."""
    forebay.configure_transactions(log=log.connection_string(), recovery_interval="off")
    return [open_pool(server, transactions="xa", name=server.name) for server in bank.servers]
