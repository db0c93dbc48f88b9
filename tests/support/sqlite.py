"""An SQLite file that tests use like one of the servers."""

import contextlib
import sqlite3


class SQLite:
    name = "sqlite"
    driver = "SQLite3"

    def __init__(self, path):
        self.path = path

    def connection_string(self):
        return f"DRIVER={self.driver};DATABASE={self.path}"

    def sql(self, statements):
        """Runs SQL in autocommit. Gives rows as tuples of text, as the servers' clients do."""
        rows = []
        with contextlib.closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            statement = ""
            for piece in statements.split(";"):
                statement += piece + ";"
                if sqlite3.complete_statement(statement):
                    rows += connection.execute(statement)
                    statement = ""
            connection.execute(statement)  # raises if an unfinished statement is left
        return [tuple("NULL" if value is None else str(value) for value in row) for row in rows]
