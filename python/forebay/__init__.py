"""Forebay: a connection pool for any ODBC database.

with forebay.Pool("DRIVER=SQLite3;DATABASE=app.db") as pool, pool.acquire() as conn:
    row = conn.execute("select name from users where id = ?", 7).fetchone()
"""

from . import _events, _native
from ._callbacks import Request
from ._dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
    apilevel,
    paramstyle,
    threadsafety,
)
from ._errors import (
    CommitUnknown,
    ConnectionLost,
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    PoolClosed,
    PoolTimeout,
    ProgrammingError,
    QueryTimeout,
    TooManyWaiters,
    Warning,
)
from ._manager import library_path
from ._native import Connection, Cursor, Lease, Row
from ._objects import ObjectPool
from ._pool import Pool
from ._stats import Stats

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "CommitUnknown",
    "Connection",
    "ConnectionLost",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "Lease",
    "NotSupportedError",
    "ObjectPool",
    "OperationalError",
    "Pool",
    "PoolClosed",
    "PoolTimeout",
    "ProgrammingError",
    "QueryTimeout",
    "Request",
    "Row",
    "Stats",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "TooManyWaiters",
    "Warning",
    "apilevel",
    "library_path",
    "paramstyle",
    "threadsafety",
]

__version__: str = _native.version()

_events.start()
