"""The Python pools behind one interface, each used as its own documentation has it.

Settings are the defaults, but for those that a scenario gives to all alike. A `size` is both the
minimum and the maximum.
"""

import contextlib
import logging

import psycopg_pool
import pyodbc
import sqlalchemy.pool

import forebay

from .measure import python_loop

DEFAULT_TIMEOUT = 30  # that of every pool measured, HikariCP too

# As SQLAlchemy advises: unixODBC's own pool would hand back the connections that QueuePool drops.
pyodbc.pooling = False
# The faults are ours, so the pools' reports of them are no news.
logging.disable()


class Contender(contextlib.AbstractContextManager):
    marker = "?"

    def __exit__(self, *_):
        self.pool.close()

    def acquire(self):
        return self.pool.acquire()

    def release(self, connection):
        connection.close()

    def fill(self, size):
        for connection in [self.acquire() for _ in range(size)]:
            self.release(connection)

    def request(self, sql, parameters=(), commit=False):
        """Borrows, runs one statement and returns. Gives the rows, if the statement has any."""
        connection = self.acquire()
        try:
            cursor = connection.execute(sql, parameters)
            # Only queries have parameters here, and some drivers are slow to give a description.
            rows = cursor.fetchall() if parameters or cursor.description else []
            if commit:
                connection.commit()
            return rows
        except Exception as error:
            self.on_error(connection, error)
            raise
        finally:
            self.release(connection)

    def on_error(self, connection, error):
        pass

    def loop(self, query, ending):
        """A loop of requests, whose answer is checked once."""
        arguments = query.sql.replace("?", self.marker), (query.parameter,), ending == "commit"
        if (rows := len(self.request(*arguments))) != query.rows:
            raise RuntimeError(f"{self.name} gave {rows} rows, not {query.rows}")
        return python_loop("request(*arguments)", request=self.request, arguments=arguments)


class Forebay(Contender):
    name = "Forebay"
    borrow_and_return = "pool.acquire().close()"

    def __init__(self, server, size, proxy=None, **options):
        connection_string = (proxy or server).connection_string()
        self.pool = forebay.Pool(connection_string, min_size=size, max_size=size, **options)
        self.pool.wait_ready(timeout=DEFAULT_TIMEOUT)


class PsycopgPool(Contender):
    name = "psycopg_pool"
    marker = "%s"
    borrow_and_return = "pool.putconn(pool.getconn())"

    def __init__(self, server, size, proxy=None, autocommit=False, timeout=DEFAULT_TIMEOUT):
        address = f"{server.host}:{(proxy or server).port}"
        self.pool = psycopg_pool.ConnectionPool(
            f"postgresql://{server.user}:{server.password}@{address}/{server.database}",
            kwargs={"autocommit": autocommit},
            min_size=size,
            timeout=timeout,
            open=True,
        )
        self.pool.wait()

    def acquire(self):
        return self.pool.getconn()

    def release(self, connection):
        self.pool.putconn(connection)


class QueuePool(Contender):
    name = "QueuePool + pyodbc"
    borrow_and_return = "pool.connect().close()"

    def __init__(
        self, server, size, proxy=None, autocommit=False, timeout=DEFAULT_TIMEOUT, keywords=""
    ):
        connection_string = (proxy or server).connection_string() + keywords
        self.pool = sqlalchemy.pool.QueuePool(
            lambda: pyodbc.connect(connection_string, autocommit=autocommit),
            pool_size=size,
            max_overflow=0,
            timeout=timeout,
        )
        self.fill(size)

    def __exit__(self, *_):
        self.pool.dispose()

    def acquire(self):
        return self.pool.connect()

    def on_error(self, connection, error):
        # What an Engine does when its dialect sees a disconnect. PostgreSQL has none for pyodbc.
        if isinstance(error, pyodbc.Error) and error.args[0].startswith(("08", "57P")):
            self.pool._invalidate(connection, error)


PYTHON_POOLS = [Forebay, PsycopgPool, QueuePool]


@contextlib.contextmanager
def opened(server, size, kinds=PYTHON_POOLS, **options):
    """Gives a pool of each kind, by name."""
    with contextlib.ExitStack() as stack:
        yield {kind.name: stack.enter_context(kind(server, size, **options)) for kind in kinds}
