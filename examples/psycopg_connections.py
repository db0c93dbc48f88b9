"""Pools psycopg's own connections, with no ODBC.

Usage: python psycopg_connections.py "host=localhost dbname=shop user=app"
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import psycopg

import forebay


def reset(conn: psycopg.Connection) -> None:
    """Leaves nothing of one borrower for the next."""
    conn.rollback()
    conn.autocommit = True
    conn.execute("discard all")
    conn.autocommit = False


def validate(conn: psycopg.Connection) -> None:
    conn.execute("select 1")
    conn.rollback()


def open_pool(conninfo: str) -> forebay.ObjectPool[psycopg.Connection]:
    return forebay.ObjectPool(
        # `discard all` drops prepared statements, so psycopg must not count on any.
        lambda: psycopg.connect(conninfo, prepare_threshold=None),
        validate=validate,
        reset=reset,
        destroy=psycopg.Connection.close,
        min_size=2,
        max_size=4,
    )


def main(conninfo: str) -> None:
    def square(number: int) -> int:
        with pool.acquire() as conn, conn.transaction():
            [(result,)] = conn.execute("select %(n)s::int * %(n)s", {"n": number})
            return int(result)

    with open_pool(conninfo) as pool, ThreadPoolExecutor(8) as threads:
        total = sum(threads.map(square, range(100)))
        print(f"The squares add up to {total}; connections opened: {pool.stats().opened}")


if __name__ == "__main__":
    main(sys.argv[1])
