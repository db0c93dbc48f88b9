"""The exception tree, and which class each failure gets."""


class Warning(Exception):
    """Required by PEP 249; never raised."""


class Error(Exception):
    """The base of Forebay's errors. `args` is `(sqlstate, message)`."""

    native_code: int = 0
    """The driver's own number for the error, or 0."""

    @property
    def sqlstate(self) -> str:
        """The five-character SQLSTATE."""
        return str(self.args[0]) if len(self.args) == 2 else "HY000"

    def __str__(self) -> str:
        return f"[{self.args[0]}] {self.args[1]}" if len(self.args) == 2 else super().__str__()


class InterfaceError(Error):
    """unixODBC, the driver or the data source is not installed."""


class DatabaseError(Error):
    """The database said no."""


class DataError(DatabaseError):
    """A value is out of range, or cannot cross unchanged."""


class IntegrityError(DatabaseError):
    """A constraint was violated."""


class InternalError(DatabaseError):
    """Forebay or the database met a fault of its own."""


class NotSupportedError(DatabaseError):
    """The database or its driver lacks the feature."""


class ProgrammingError(DatabaseError):
    """Bad SQL, a bad option or parameter, or the use of a returned connection."""


class OperationalError(DatabaseError):
    """A failure outside the program's control, such as a deadlock."""


class LoginRefused(OperationalError, InterfaceError):
    """A wrong user or password. pyodbc raises either base, depending on the driver."""


class PoolTimeout(OperationalError):
    """No connection came in time; the message says why."""


class PoolClosed(OperationalError):
    """The pool is closed."""


class TooManyWaiters(OperationalError):
    """`max_waiting` borrowers are already waiting."""


class ConnectionLost(OperationalError):
    """The connection died, and its uncommitted work is gone."""


class QueryTimeout(OperationalError):
    """A statement ran past its timeout, and was stopped."""


class CommitUnknown(OperationalError):
    """A commit or an autocommit write was cut short: it may have happened."""


class TransactionRolledBack(OperationalError):
    """A scope's transaction was rolled back, and none of its work is committed."""


class DecisionLogError(OperationalError):
    """The decision log is missing, lost, replaced, or of a newer format."""


# By the statuses of forebay.h, which are never renumbered.
_BY_STATUS: dict[int, type[Error]] = {
    1: PoolTimeout,
    2: ProgrammingError,  # stale handle
    3: ProgrammingError,  # invalid argument
    4: PoolClosed,
    5: TooManyWaiters,
    7: OperationalError,  # cancelled
    8: InterfaceError,  # driver missing
    9: OperationalError,  # connect failed
    10: LoginRefused,
    11: ConnectionLost,
    12: QueryTimeout,
    13: CommitUnknown,
    15: DataError,
    16: NotSupportedError,
    17: OperationalError,  # limit exceeded
    18: InternalError,
    19: ProgrammingError,  # not found
    20: ProgrammingError,  # transaction open
    21: TransactionRolledBack,
    22: DecisionLogError,
}

_BY_SQLSTATE: dict[str, type[Error]] = {
    prefix: kind
    for kind, prefixes in (
        (DataError, "22"),
        (IntegrityError, "23 27 44 40002"),
        (InterfaceError, "IM"),
        (InternalError, "XX"),
        (NotSupportedError, "0A HYC00"),
        (OperationalError, "08 28 40 53 54 55 57 58 70 HY001 HY008 HY014 HY018 HYT00 HYT01"),
        (ProgrammingError, "07 21 24 25 26 2B 34 3B 3D 3F 42"),
    )
    for prefix in prefixes.split()
}


def error_for(status: int, sqlstate: str, message: str, native_code: int) -> Error:
    """The exception for a failure of the C library."""
    kind = (
        _BY_STATUS.get(status)
        or _BY_SQLSTATE.get(sqlstate)
        or _BY_SQLSTATE.get(sqlstate[:2], DatabaseError)
    )
    error = kind(sqlstate, message)
    error.native_code = native_code
    return error


def status_of(error: Error) -> int:
    """The status that its class alone stands for, or else that of a database's error."""
    statuses = [status for status, kind in _BY_STATUS.items() if kind is type(error)]
    return statuses[0] if len(statuses) == 1 else 14


# Tracebacks and pickles name the classes by where users find them.
for _kind in list(globals().values()):
    if isinstance(_kind, type):
        _kind.__module__ = "forebay"
