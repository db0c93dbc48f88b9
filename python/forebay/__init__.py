"""Forebay: a connection pool for any ODBC database.

with forebay.Pool("DRIVER=SQLite3;DATABASE=app.db") as pool, pool.acquire() as conn:
    row = conn.execute("select name from users where id = ?", 7).fetchone()
"""

import importlib
import typing

from . import _events, _native
from ._admin import Advice, Listener, health, listeners, metrics, serve, status
from ._callbacks import Request
from ._constants import *  # noqa: F403
from ._dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    BinaryNull,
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
    DecisionLogError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    LoginRefused,
    NotSupportedError,
    OperationalError,
    PoolClosed,
    PoolTimeout,
    ProgrammingError,
    QueryTimeout,
    TooManyWaiters,
    TransactionRolledBack,
    Warning,
)
from ._manager import get_pool, library_path, load, odbc_driver_path, pools
from ._native import (
    ArrowResult,
    Connection,
    Cursor,
    Lease,
    Row,
    Transaction,
    connect,
    current_transaction,
    transaction,
)
from ._nodes import Node, NodeEvent
from ._objects import ObjectPool
from ._pool import Pool
from ._pyodbc import dataSources, drivers, getDecimalSeparator, setDecimalSeparator
from ._stats import Stats
from ._transactions import InDoubt, Recovery, configure_transactions, last_recovery, recover

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Advice",
    "ArrowResult",
    "Binary",
    "BinaryNull",
    "CommitUnknown",
    "Connection",
    "ConnectionLost",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "DecisionLogError",
    "Error",
    "InDoubt",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "Lease",
    "Listener",
    "LoginRefused",
    "Node",
    "NodeEvent",
    "NotSupportedError",
    "ObjectPool",
    "OperationalError",
    "Pool",
    "PoolClosed",
    "PoolTimeout",
    "ProgrammingError",
    "QueryTimeout",
    "Recovery",
    "Request",
    "Row",
    "Stats",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "TooManyWaiters",
    "Transaction",
    "TransactionRolledBack",
    "Warning",
    "apilevel",
    "configure_transactions",
    "connect",
    "current_transaction",
    "dataSources",
    "drivers",
    "getDecimalSeparator",
    "get_pool",
    "health",
    "last_recovery",
    "library_path",
    "listeners",
    "load",
    "lowercase",
    "metrics",
    "native_uuid",
    "odbc_driver_path",
    "odbcversion",
    "paramstyle",
    "pooling",
    "pools",
    "recover",
    "serve",
    "setDecimalSeparator",
    "status",
    "threadsafety",
    "transaction",
    "version",
]

__version__: str = _native.version()

# pyodbc's variables. The native module reads the last three at each use.
version = "5.5.0"  # of the pyodbc whose interface this follows
odbcversion = "3.X"
lowercase = False
native_uuid = False
pooling = True

_events.start()

if typing.TYPE_CHECKING:
    from . import aio as aio
else:

    def __getattr__(name: str) -> object:
        # To import asyncio takes longer than all the rest, so that waits until it is wanted.
        if name == "aio":
            return importlib.import_module(".aio", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
