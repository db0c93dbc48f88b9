"""A query into a pyarrow table, on an open connection"""

import arrow_odbc
import pyarrow

from .. import bulk, workload
from ..report import SECONDS, Target, compare

NEAR = Target("within 15%", lambda row: row.figure <= 1.15 * row.peer_figure)


def measure(lab, case):
    query = case.query()
    peer = arrow_odbc.connect(case.database.connection_string())

    def read_with_peer():
        # It takes parameters only as text, and must be told a bound where SQLite reports none.
        batches = peer.read_arrow_batches(
            query.sql,
            parameters=[str(query.parameter)],
            batch_size=min(case.rows, 10_000),
            max_text_size=64,
        )
        return pyarrow.Table.from_batches(batches)

    with (
        bulk.connections(case.database, autocommit=True) as connections,
        lab.query_on_bare_driver(case.database, query, "autocommit") as bare,
        lab.turbodbc(case.database, query) as turbodbc,
    ):

        def read():
            cursor = connections["Forebay"].execute(query.sql, query.parameter)
            return pyarrow.table(cursor.fetch_arrow())

        loops = {
            "Forebay": bulk.loop(case, read),
            "bare driver": bare.loop(),
            "arrow-odbc": bulk.loop(case, read_with_peer),
        }
        if turbodbc:
            loops["turbodbc"] = turbodbc.loop()
        return bulk.times(lab, case, loops)


def run(lab):
    for case in bulk.cases(lab, workload.ROWS):
        targets = dict.fromkeys(["arrow-odbc", "turbodbc"], bulk.AHEAD)
        targets["bare driver"] = NEAR if case.rows > 1 else None
        yield from compare(case.title, SECONDS, measure(lab, case), targets)
