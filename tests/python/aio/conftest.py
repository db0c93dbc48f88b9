import asyncio
import contextlib
import inspect

import pytest

import forebay

ITEMS = "create table items (id integer primary key, name varchar(40))"


def pytest_pyfunc_call(pyfuncitem):
    """Runs an `async def` test under asyncio.run, and fails it for any error that the loop logs."""
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    logged = []

    async def main():
        asyncio.get_running_loop().set_exception_handler(lambda _, what: logged.append(what))
        await test(**arguments)

    asyncio.run(main())
    assert not logged
    return True


@pytest.fixture
def open_aio():
    """Opens pools, by default of one connection, that close with the test."""
    with contextlib.ExitStack() as stack:

        def opener(target, **options):
            options = {"max_size": 1, "timeout": 20} | options
            pool = forebay.aio.Pool(target.connection_string(), **options)
            stack.callback(pool.sync.close, timeout=0)
            return pool

        yield opener


@pytest.fixture
def pool(open_aio, database):
    """On each database in turn, with an empty table `items`."""
    database.sql(ITEMS)
    return open_aio(database)


@pytest.fixture
def local(open_aio, sqlite):
    return open_aio(sqlite)


@pytest.fixture
def relayed(open_aio, server, proxy):
    """A pool with a table `items`, and the proxy that it connects through."""
    server.sql(ITEMS)
    relay = proxy(server)
    return open_aio(relay, validation_timeout=1), relay
