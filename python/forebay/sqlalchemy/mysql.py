"""The dialects for `mysql+forebay://` and `mariadb+forebay://`."""

from typing import Any

from sqlalchemy import types
from sqlalchemy.dialects import mysql
from sqlalchemy.dialects.mysql import base, mariadb
from sqlalchemy.engine import URL

from . import _two_phase, _url
from ._dialect import ForebayDialect
from ._types import Processor, unless_null

# The bit of OPTION that counts the rows an UPDATE matched, not those it changed, as the ORM needs.
_FOUND_ROWS = 2
_AS_LITERALS = {"literal_execute": True}


class _Time(mysql.TIME):
    def result_processor(self, dialect: Any, coltype: object) -> Any:
        return None  # it comes as a time, not as a timedelta


class _Bit(mysql.BIT):
    def result_processor(self, dialect: Any, coltype: object) -> Processor:
        if coltype is bytes:
            return unless_null(lambda bits: int.from_bytes(bits, "big"))
        return unless_null(int)


class _Compiler(base.MySQLCompiler):
    """Writes values as literals where the server refuses parameters, or misreads them."""

    def _render_values(self, element: Any, **kw: Any) -> Any:
        return super()._render_values(element, **kw | _AS_LITERALS)

    def visit_frame_clause(self, frameclause: Any, **kw: Any) -> Any:
        return super().visit_frame_clause(frameclause, **kw | _AS_LITERALS)

    def _format_frame_clause(self, range_: Any, **kw: Any) -> Any:  # its name in SQLAlchemy 2.0
        return super()._format_frame_clause(range_, **kw | _AS_LITERALS)  # type: ignore[misc]


class _ExecutionContext(base.MySQLExecutionContext):
    def get_lastrowid(self) -> int:
        return int(self._dbapi_connection.execute("SELECT LAST_INSERT_ID()").fetchone()[0])


class MySQLDialect(ForebayDialect, base.MySQLDialect):
    supports_statement_cache = True
    statement_compiler = _Compiler
    execution_ctx_cls = _ExecutionContext
    # Where the server has RETURNING, it saves the round trip for the last insert id.
    favor_returning_over_lastrowid = True
    colspecs = {**base.MySQLDialect.colspecs, types.Time: _Time, mysql.BIT: _Bit}  # noqa: RUF012

    usual_driver = "MariaDB Unicode"
    driver_patterns = ("mysql.*unicode", "mysql", "maria")

    def create_connect_args(self, url: URL) -> tuple[list[Any], dict[str, Any]]:
        unused, options = super().create_connect_args(url)
        if written := options.get("connection_string"):
            bits = _url.find_keyword(written, "OPTION", "OPTIONS")
            # A data source's own OPTION is not ours to replace.
            if bits is None and _url.find_keyword(written, "DSN") is None:
                bits = "0"
            if bits is not None and bits.isdecimal():
                options["connection_string"] = f"{written};OPTION={int(bits) | _FOUND_ROWS}"
        return unused, options

    def initialize(self, connection: Any) -> None:
        super().initialize(connection)
        self._allows_uuid_binds = False

    def do_begin_twophase(self, connection: Any, xid: Any) -> None:
        _two_phase.run(connection, "XA BEGIN", xid)

    def do_prepare_twophase(self, connection: Any, xid: Any) -> None:
        _two_phase.run(connection, "XA END", xid)
        _two_phase.run(connection, "XA PREPARE", xid)

    def do_commit_twophase(
        self, connection: Any, xid: Any, is_prepared: bool = True, recover: bool = False
    ) -> None:
        if not is_prepared:
            self.do_prepare_twophase(connection, xid)
        (_two_phase.run_alone if recover else _two_phase.run)(connection, "XA COMMIT", xid)

    def do_rollback_twophase(
        self, connection: Any, xid: Any, is_prepared: bool = True, recover: bool = False
    ) -> None:
        if not is_prepared:
            _two_phase.run(connection, "XA END", xid)
        (_two_phase.run_alone if recover else _two_phase.run)(connection, "XA ROLLBACK", xid)

    def do_recover_twophase(self, connection: Any) -> list[Any]:
        found = super().do_recover_twophase(connection)
        return [xid.decode(errors="replace") if isinstance(xid, bytes) else xid for xid in found]

    def get_isolation_level(self, dbapi_connection: Any) -> Any:
        level = _variable(dbapi_connection, "transaction_isolation", "tx_isolation")
        return str(level).upper().replace("-", " ")

    def _fetch_setting(self, connection: Any, setting_name: str) -> str | None:
        return _variable(connection.connection, setting_name)

    def _detect_charset(self, connection: Any) -> str:
        return "utf8mb4"

    def _extract_error_code(self, exception: Any) -> int | None:
        return getattr(exception, "native_code", None)


class MariaDBDialect(mariadb.MariaDBDialect, MySQLDialect):
    supports_statement_cache = True
    driver_patterns = ("maria", "mysql.*unicode", "mysql")


def _variable(connection: Any, *names: str) -> str | None:
    # Unlike SELECT @@name, this is a plain statement, so it does not cost a new connection.
    listed = ", ".join(f"'{name}'" for name in names)
    row = connection.execute(f"SHOW VARIABLES WHERE Variable_name IN ({listed})").fetchone()
    return None if row is None else str(row[1])
