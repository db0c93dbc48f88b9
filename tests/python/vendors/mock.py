"""Scripts mock_driver.c, and reads what it was sent."""

import shutil

import forebay

# The vendor's library, and what it gives as SQL_DBMS_NAME.
PRODUCTS = {
    "db2": ("libdb2o.so", "DB2/LINUXX8664"),
    "informix": ("iclit09b.so", "Informix"),
    "oracle": ("libsqora.so.23.1", "Oracle"),
    "sql_server": ("libmsodbcsql-18.3.so", "Microsoft SQL Server"),
    "sybase": ("libsybdrvodb-sqllen8.so", "Adaptive Server Enterprise"),
}
# Words that only this profile's catalogue query has.
CATALOGUES = {
    "db2": "syscat.tables",
    "informix": "informix.systriggers",
    "oracle": "all_objects",
    "sql_server": "sys.identity_columns",
    "sybase": "sysobjects",
}


class Mock:
    """The driver under a file name of its own, so that its connections count from 1."""

    def __init__(self, library, folder, file, database):
        self.connection_string = f"DRIVER={shutil.copy(library, folder / file)};MOCK={folder}"
        self._folder = folder
        self._rules = []
        self._pools = []
        (folder / "log").touch()
        self.answer("DBMS_NAME", database)

    def _add(self, *fields):
        self._rules.append("|".join(map(str, fields)) + "\n")
        (self._folder / "draft").write_text("".join(self._rules))
        (self._folder / "draft").replace(self._folder / "script")

    def answer(self, text, first, second="", third=""):
        self._add(text, "row", first, second, third)

    def fail(self, text, sqlstate, native, message="scripted"):
        self._add(text, "error", sqlstate, native, message)

    def sent(self, connection=None):
        lines = [line.split(" ", 1) for line in (self._folder / "log").read_text().splitlines()]
        return [text for number, text in lines if connection in (None, int(number))]

    def logins(self):
        return [text for text in self.sent() if "MOCK=" in text]

    def pool(self, keywords="", **options):
        """One connection, which is not checked by a round trip unless the options say so."""
        string = f"{self.connection_string};{keywords}"
        pool = forebay.Pool(string, **{"max_size": 1, "validate_after": 3600, **options})
        self._pools.append(pool)
        return pool

    def close(self):
        for pool in self._pools:
            pool.close(timeout=10)


def survives(pool, statement):
    """Whether the next borrower gets the connection that ran it."""
    with pool.acquire() as conn:
        conn.execute(statement)
        used = conn.id
    with pool.acquire() as conn:
        return conn.id == used
