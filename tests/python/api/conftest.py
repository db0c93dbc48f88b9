import contextlib

import pytest

import forebay


@pytest.fixture
def open_pool():
    """Opens pools that close with the test: `open_pool(database, max_size=1)`."""
    with contextlib.ExitStack() as stack:

        def opener(target, **options):
            text = target if isinstance(target, str) else target.connection_string()
            pool = forebay.Pool(text, **options)
            stack.callback(pool.close, timeout=0)
            return pool

        yield opener


@pytest.fixture
def pool(open_pool, database):
    """A pool of one connection on each database in turn, with an empty table `items`."""
    database.sql("create table items (id integer primary key, name varchar(40))")
    return open_pool(database, max_size=1, timeout=10)


@pytest.fixture
def conn(pool):
    with contextlib.closing(pool.acquire()) as borrowed:
        yield borrowed


@pytest.fixture
def local(open_pool, sqlite):
    """A connection to SQLite, for what does not depend on the database."""
    with contextlib.closing(open_pool(sqlite).acquire()) as borrowed:
        yield borrowed
