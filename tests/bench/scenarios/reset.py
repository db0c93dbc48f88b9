"""A request that leaves session state, and the full reset after it"""

from .. import pools
from ..measure import python_loop
from ..report import SECONDS, Row, compare
from ..workload import NOT_PLAIN

NO_RESET = "Forebay, `session_reset` never"
REQUEST = "connection = pool.acquire(); connection.execute(sql); connection.{}()"


def run(lab):
    for title, database in lab.databases().items():
        sql = NOT_PLAIN[database.name]
        # With one connection, each borrow waits for the reset that the last one caused.
        with (
            pools.Forebay(database, 1, autocommit=True) as resetting,
            pools.Forebay(database, 1, autocommit=True, session_reset="never") as leaking,
        ):
            ways = {
                "Forebay": (resetting, "close"),
                NO_RESET: (leaking, "close"),
                "a new connection each time": (leaking, "discard"),
            }
            times = lab.time_on_one_core(
                {
                    name: python_loop(REQUEST.format(end), pool=contender.pool, sql=sql)
                    for name, (contender, end) in ways.items()
                }
            )
        yield from compare(f"{title}, the request", SECONDS, times)
        yield Row(f"{title}, the reset alone", SECONDS, times["Forebay"] - times[NO_RESET])
