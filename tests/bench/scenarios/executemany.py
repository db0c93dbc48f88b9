"""`executemany` and a commit"""

import datetime
import functools

from .. import bulk, workload
from ..report import SECONDS, compare

ADDED = datetime.datetime(2024, 5, 17, 9, 30, 15)


def create_table(case):
    moment = workload.moment_type(case.database)
    types = ["integer", "bigint", "double precision", "varchar(40)", moment] * case.repeats
    columns = ", ".join(f"c{number} {kind}" for number, kind in enumerate(types))
    case.database.sql(
        f"drop table if exists loaded; create table loaded ({columns}, primary key (c0))"
    )
    return f"insert into loaded values ({', '.join('?' * len(types))})"


def rows_of(case):
    return [
        (n, n * 7, n * 0.25, f"item number {n}", ADDED) * case.repeats
        for n in range(1, case.rows + 1)
    ]


def cursors_of(case, connections):
    cursors = {name: each.cursor() for name, each in connections.items()}
    # It sizes its buffers by SQLDescribeParam, which only psqlodbc answers truly.
    cursors["pyodbc"].fast_executemany = case.database.name == "postgresql"
    return cursors


def write(cursor, sql, rows):
    cursor.executemany(sql, rows)
    cursor.connection.commit()
    return cursor


def count_and_empty(case, cursor):
    (count,) = cursor.execute("select count(*) from loaded").fetchone()
    truncates = case.rows > 1 and case.database.name != "sqlite"
    cursor.execute("truncate table loaded" if truncates else "delete from loaded")
    cursor.connection.commit()
    return count


def run(lab):
    for case in bulk.cases(lab, 20_000):
        sql = create_table(case)
        rows = rows_of(case)
        with bulk.connections(case.database, autocommit=False) as connections:
            check = functools.partial(count_and_empty, case)
            loops = {
                name: bulk.loop(case, functools.partial(write, cursor, sql, rows), check)
                for name, cursor in cursors_of(case, connections).items()
            }
            times = bulk.times(lab, case, loops)
        yield from compare(case.title, SECONDS, times, {"pyodbc": case.target(4)})
