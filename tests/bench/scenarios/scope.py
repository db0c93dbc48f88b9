"""What a scope with one `local` connection adds to a request that commits"""

import forebay
from support.proxy import Proxy

from .. import pools
from ..measure import python_loop
from ..report import SECONDS, Row, at_most, under
from ..workload import LOOK_UP, TITLES
from .round_trips import count

REQUEST = "with pool.acquire() as conn: conn.execute(sql, parameter).fetchall()"
IN_PYTHON = {"commit": REQUEST, "scope": f"with transaction():\n  {REQUEST}"}


def measured(lab, database, measure, proxy=None):
    """Yields each language, with the figures of a request in a scope and of one outside."""
    target = (proxy or database).connection_string()
    with (
        lab.query_from_c(target, LOOK_UP, "scope") as inside,
        lab.query_from_c(target, LOOK_UP, "commit") as outside,
    ):
        figures = measure({"scope": inside.loop(), "commit": outside.loop()})
    yield "C", figures["scope"], figures["commit"]
    with pools.Forebay(database, 1, proxy=proxy) as contender:
        names = LOOK_UP._asdict() | {"pool": contender.pool, "transaction": forebay.transaction}
        figures = measure({way: python_loop(text, **names) for way, text in IN_PYTHON.items()})
    yield "Python", figures["scope"], figures["commit"]


def added_round_trips(lab, server):
    seconds = lab.choose(full=0.15, quick=0.05)
    with Proxy(server) as proxy:
        counts = measured(lab, server, lambda loops: count(proxy, loops, seconds), proxy)
        for language, inside, outside in counts:
            work = f"{language}, round trips added on {TITLES[server.name]}"
            yield Row(work, "", inside - outside, target=at_most(0))


def run(lab):
    # Beside a server's round trips, a microsecond would be lost in the noise.
    for language, inside, outside in measured(lab, lab.database("sqlite"), lab.time_on_one_core):
        yield Row(f"{language}, a request on SQLite", SECONDS, inside, "with no scope", outside)
        yield Row(f"{language}, time added", SECONDS, inside - outside, target=under(2e-6, SECONDS))
    for name in ("postgresql", "mariadb"):
        yield from added_round_trips(lab, lab.database(name))
