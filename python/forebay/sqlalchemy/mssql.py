"""The dialect for `mssql+forebay://`. It has never met a server."""

from typing import Any

from sqlalchemy import types
from sqlalchemy.dialects.mssql import DATETIMEOFFSET, UNIQUEIDENTIFIER
from sqlalchemy.dialects.mssql.base import MSDialect, _MSDateTime
from sqlalchemy.dialects.mssql.pyodbc import MSDialect_pyodbc
from sqlalchemy.engine import URL

from ._dialect import ForebayDialect
from ._types import Uuid, ZonedAsText


class _DateTime(ZonedAsText, _MSDateTime):
    pass


class _DateTimeOffset(ZonedAsText, DATETIMEOFFSET):
    pass


class SQLServerDialect(ForebayDialect, MSDialect):
    supports_statement_cache = True
    # What any ODBC driver needs: scope_identity() holds only in the batch that inserted.
    execution_ctx_cls = MSDialect_pyodbc.execution_ctx_cls
    scope_identity_must_be_embedded = True
    supports_sane_rowcount_returning = False
    supports_sane_multi_rowcount = False
    colspecs = {  # noqa: RUF012
        **MSDialect.colspecs,
        types.DateTime: _DateTime,
        types.Uuid: Uuid,
        DATETIMEOFFSET: _DateTimeOffset,
        UNIQUEIDENTIFIER: Uuid,
    }

    usual_driver = "ODBC Driver 18 for SQL Server"
    driver_patterns = (r"ODBC Driver \d+ for SQL Server", "FreeTDS")

    def address(self, url: URL) -> dict[str, str | int | None]:
        # As in mssql+pyodbc, a host alone names a data source.
        if not (url.port or url.database or "driver" in map(str.lower, url.query)):
            return {"DSN": url.host}
        server = f"{url.host or 'localhost'},{url.port}" if url.port else url.host
        return {"SERVER": server, "DATABASE": url.database}

    def _get_server_version_info(self, connection: Any) -> tuple[int, ...]:
        query = "SELECT CAST(SERVERPROPERTY('ProductVersion') AS VARCHAR)"
        return tuple(map(int, connection.exec_driver_sql(query).scalar().split(".")))
