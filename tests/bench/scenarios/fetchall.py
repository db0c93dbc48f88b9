"""A query and `fetchall`, on an open connection"""

import functools

from .. import bulk, workload
from ..report import SECONDS, compare


def fetch(connection, query):
    return connection.execute(query.sql, query.parameter).fetchall()


def run(lab):
    for case in bulk.cases(lab, workload.ROWS):
        with bulk.connections(case.database, autocommit=True) as connections:
            loops = {
                name: bulk.loop(case, functools.partial(fetch, each, case.query()))
                for name, each in connections.items()
            }
            times = bulk.times(lab, case, loops)
        yield from compare(case.title, SECONDS, times, {"pyodbc": case.target(1.6)})
