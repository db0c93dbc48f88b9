import contextlib

import pyodbc
import pytest

import forebay

# Otherwise unixODBC would keep sessions that pyodbc has closed, and their locks.
pyodbc.pooling = False


@pytest.fixture
def agree():
    """Runs `program(module, connection)` on both modules, and gives the outcome that they share.

    Each run is rolled back. `agree(database, program, autocommit=True)` passes on its keywords.
    """

    def run(database, program, **keywords):
        outcomes = []
        for module in (pyodbc, forebay):
            conn = module.connect(database.connection_string(), **keywords)
            with contextlib.closing(conn):
                outcomes.append(program(module, conn))
        theirs, ours = outcomes
        assert ours == theirs
        return ours

    return run


@pytest.fixture
def shop(database):
    """Each database in turn, with three `items` and an empty table that refers to them."""
    database.sql(
        "create table items (id integer not null primary key, name varchar(40));"
        "create table orders (id integer not null primary key, item integer,"
        " foreign key (item) references items (id));"
        "create index by_name on items (name);"
        "insert into items values (1, 'bolt'), (2, 'nut'), (3, null)"
    )
    return database


@pytest.fixture
def open_pool():
    """Opens a pool of one connection, which closes with the test."""
    with contextlib.ExitStack() as stack:

        def opener(text, **options):
            pool = forebay.Pool(text, max_size=1, timeout=10, **options)
            stack.callback(pool.close, timeout=0)
            return pool

        yield opener
