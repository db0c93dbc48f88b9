"""`executemany` of an UPDATE by key, and a commit"""

import functools
import itertools

from .. import bulk
from ..report import SECONDS, compare
from .executemany import create_table, cursors_of, rows_of, write


def write_singly(cursor, sql, rows):
    for row in rows:
        cursor.execute(sql, row)
    cursor.connection.commit()
    return cursor


def measure(lab, case):
    insert = create_table(case)
    rows = rows_of(case)
    assignments = ", ".join(f"c{number} = ?" for number in range(1, len(rows[0])))
    sql = f"update loaded set {assignments} where c0 = ?"
    # Each pass changes every row, since a database may skip one that stays the same.
    passes = itertools.cycle([[(mark, *row[2:], row[0]) for row in rows] for mark in (-1, -2)])

    def update(send, cursor):
        changes = next(passes)
        return send(cursor, sql, changes), changes[0][0]

    def count_changed(outcome):
        cursor, mark = outcome
        (count,) = cursor.execute("select count(*) from loaded where c1 = ?", mark).fetchone()
        cursor.connection.commit()
        return count

    with bulk.connections(case.database, autocommit=False) as connections:
        cursors = cursors_of(case, connections)
        write(cursors["Forebay"], insert, rows)
        ways = {name: (write, cursor) for name, cursor in cursors.items()}
        if case.rows > 1:
            ways["a loop of Forebay's execute"] = write_singly, cursors["Forebay"]
        loops = {
            name: bulk.loop(case, functools.partial(update, *way), count_changed)
            for name, way in ways.items()
        }
        return bulk.times(lab, case, loops)


def run(lab):
    for case in bulk.cases(lab, 4_000):
        yield from compare(case.title, SECONDS, measure(lab, case), {"pyodbc": bulk.AHEAD})
