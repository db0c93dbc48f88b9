"""The members of `Cursor` that only pyodbc's programs need. The native type adopts them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from ._constants import SQL_NO_NULLS, SQL_NULLABLE, SQL_SCOPE_TRANSACTION

if TYPE_CHECKING:
    from ._native import Connection, Cursor

Name: TypeAlias = str | None

# ODBC's SQL_API_ numbers.
_COLUMNS = 40
_GET_TYPE_INFO = 47
_SPECIAL_COLUMNS = 52
_STATISTICS = 53
_TABLES = 54
_FOREIGN_KEYS = 60
_PRIMARY_KEYS = 65
_PROCEDURE_COLUMNS = 66
_PROCEDURES = 67
_TABLE_PRIVILEGES = 70

_BEST_ROWID = 1
_ROWVER = 2


def _special(
    cursor: CursorMembers, kind: int, names: tuple[Name, Name, str], nullable: bool
) -> Cursor:
    nulls = SQL_NULLABLE if nullable else SQL_NO_NULLS
    return cursor._catalog(_SPECIAL_COLUMNS, kind, *names, SQL_SCOPE_TRANSACTION, nulls)


class CursorMembers:
    # From the native type.
    connection: Connection
    fetchone: Callable[..., Any]
    _catalog: Callable[..., Cursor]

    def commit(self) -> None:
        """Commits the connection's work."""
        self.connection.commit()

    def rollback(self) -> None:
        """Rolls back the connection's work."""
        self.connection.rollback()

    def skip(self, count: int, /) -> None:
        """Passes over up to `count` rows."""
        for _ in range(count):
            if self.fetchone() is None:
                break

    def tables(
        self, table: Name = None, catalog: Name = None, schema: Name = None, tableType: Name = None
    ) -> Cursor:
        """SQLTables: the tables that match."""
        return self._catalog(_TABLES, catalog, schema, table, tableType)

    def tablePrivileges(
        self, table: Name = None, catalog: Name = None, schema: Name = None
    ) -> Cursor:
        """SQLTablePrivileges: who may do what with the tables that match."""
        return self._catalog(_TABLE_PRIVILEGES, catalog, schema, table)

    def columns(
        self, table: Name = None, catalog: Name = None, schema: Name = None, column: Name = None
    ) -> Cursor:
        """SQLColumns: the columns that match."""
        return self._catalog(_COLUMNS, catalog, schema, table, column)

    def statistics(
        self,
        table: str,
        catalog: Name = None,
        schema: Name = None,
        unique: bool = False,
        quick: bool = True,
    ) -> Cursor:
        """SQLStatistics: a table's indexes."""
        return self._catalog(_STATISTICS, catalog, schema, table, int(not unique), int(not quick))

    def rowIdColumns(
        self, table: str, catalog: Name = None, schema: Name = None, nullable: bool = True
    ) -> Cursor:
        """SQLSpecialColumns: the columns that identify a row."""
        return _special(self, _BEST_ROWID, (catalog, schema, table), nullable)

    def rowVerColumns(
        self, table: str, catalog: Name = None, schema: Name = None, nullable: bool = True
    ) -> Cursor:
        """SQLSpecialColumns: the columns that change with every update."""
        return _special(self, _ROWVER, (catalog, schema, table), nullable)

    def primaryKeys(self, table: str, catalog: Name = None, schema: Name = None) -> Cursor:
        """SQLPrimaryKeys: the columns of a table's primary key."""
        return self._catalog(_PRIMARY_KEYS, catalog, schema, table)

    def foreignKeys(
        self,
        table: Name = None,
        catalog: Name = None,
        schema: Name = None,
        foreignTable: Name = None,
        foreignCatalog: Name = None,
        foreignSchema: Name = None,
    ) -> Cursor:
        """SQLForeignKeys: the keys that refer to `table`, or that `foreignTable` has."""
        return self._catalog(
            _FOREIGN_KEYS, catalog, schema, table, foreignCatalog, foreignSchema, foreignTable
        )

    def procedures(
        self, procedure: Name = None, catalog: Name = None, schema: Name = None
    ) -> Cursor:
        """SQLProcedures: the procedures that match."""
        return self._catalog(_PROCEDURES, catalog, schema, procedure)

    def procedureColumns(
        self, procedure: Name = None, catalog: Name = None, schema: Name = None
    ) -> Cursor:
        """SQLProcedureColumns: the parameters and columns of the procedures that match."""
        return self._catalog(_PROCEDURE_COLUMNS, catalog, schema, procedure, None)

    def getTypeInfo(self, sqlType: int | None = None) -> Cursor:
        """SQLGetTypeInfo: the database's types, or those of one SQL type."""
        return self._catalog(_GET_TYPE_INFO, sqlType or 0)
