"""A psqlodbc that has a libpq of its own, in which Forebay can find no PGconn."""

import subprocess
from pathlib import Path

import pytest

from support.pgbouncer import PgBouncer

from .helpers import run_script


def private_copy(pattern, package, folder):
    """The library, under a name for libpq that nothing else in the process has."""
    files = subprocess.check_output(["dpkg-query", "-L", package], text=True).split()
    (original,) = (Path(file) for file in files if file.endswith(pattern))
    copy = folder / original.name
    copy.write_bytes(original.read_bytes().replace(b"libpq.so.5\0", b"libpq.so.x\0"))
    return str(copy)


def run_privately(source, string, folder):
    libpq = private_copy("/libpq.so.5", "libpq5", folder)
    driver = private_copy("/psqlodbcw.so", "odbc-postgresql", folder)
    return run_script(source, libpq, string.replace("PostgreSQL Unicode", driver))


@pytest.mark.parametrize(
    ("mode", "outcome"), [("transaction", "True"), ("session", "1"), ("session_of_one", "1")]
)
def test_a_pooler_that_shares_sessions_is_refused(postgresql, tmp_path, mode, outcome):
    source = """
        import ctypes, logging
        ctypes.CDLL(sys.argv[1])
        logging.disable()
        try:
            with forebay.Pool(sys.argv[2], max_size=1) as pool, pool.acquire() as conn:
                print(conn.execute("select 1").fetchval())
        except forebay.NotSupportedError as error:
            print("pool_mode" in str(error))
    """
    with PgBouncer(postgresql) as bouncer:
        assert run_privately(source, bouncer.connection_string(mode), tmp_path) == [outcome]


def test_only_dates_are_refused(postgresql, tmp_path):
    postgresql.sql("create table t (id int primary key, name text)")
    source = """
        import ctypes
        ctypes.CDLL(sys.argv[1])
        with forebay.Pool(sys.argv[2]) as pool, pool.acquire() as conn:
            rows = [(str(n), n) for n in range(100)]
            conn.cursor().executemany("insert into t (name, id) values (?, ?)", rows)
            conn.cursor().executemany("update t set name = '0' || ? where id = ?", rows)
            print(*conn.execute("select count(*), max(name) from t").fetchone())
            for kind in ("date", "timestamp", "timestamptz", "text"):
                try:
                    print(conn.execute(f"select '2024-05-17'::{kind}").fetchval())
                except forebay.NotSupportedError as error:
                    print("cast them to text" in str(error))
    """
    printed = run_privately(source, postgresql.connection_string(), tmp_path)
    assert printed == ["100", "099", "True", "True", "True", "2024-05-17"]
