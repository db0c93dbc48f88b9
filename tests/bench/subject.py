"""A Python pool in a process of its own, where a fault can hang it and harm no other.

Each line read is a statement, run and committed on a borrow of its own. The answer is "ok" and the
first value, or "failed" and the error. HikariSubject.java does the same.
"""

import sys
from types import SimpleNamespace

from support.ports import HOST
from support.server import DATABASE, PASSWORD, USER

from .pools import DEFAULT_TIMEOUT, PYTHON_POOLS
from .program import Program

KINDS = {kind.name: kind for kind in PYTHON_POOLS}
SUBJECTS = [*KINDS, "HikariCP"]


def subject(lab, name, size, proxy=None, timeout=DEFAULT_TIMEOUT):
    """Gives the named pool as a program, with `size` connections open to PostgreSQL."""
    server = lab.database("postgresql")
    if name == "HikariCP":
        return lab.java("HikariSubject", server, size, timeout, proxy=proxy)
    target = proxy or server
    arguments = name, target.connection_string(), target.port, size, timeout
    return Program(sys.executable, "-m", __name__, *arguments)


def serve(name, connection_string, port, size, timeout):
    server = SimpleNamespace(
        host=HOST,
        port=port,
        user=USER,
        password=PASSWORD,
        database=DATABASE,
        connection_string=lambda: connection_string,
    )
    pool = KINDS[name](server, int(size), timeout=int(timeout))
    answer_with(lambda sql: pool.request(sql, commit=True))


def answer_with(request):
    print("ready", flush=True)
    for sql in sys.stdin:
        try:
            rows = request(sql.strip())
            print("ok", rows[0][0] if rows else "", flush=True)
        except Exception as error:
            print("failed", repr(error), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
