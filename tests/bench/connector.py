"""Times a module's `connect` and `close`, with a query or none, in a process of its own.

unixODBC's pooling is for a whole process, and the other scenarios have it off.
"""

import importlib
import sys

from .measure import python_loop


def serve(module, connection_string, session_sql, work="connect", pools="yes"):
    connect = importlib.import_module(module).connect

    def session():
        connection = connect(connection_string)
        number = connection.execute(session_sql).fetchone()[0]
        connection.close()
        return number

    if (session() == session()) != (pools == "yes"):
        sys.exit(f"{module} does not pool as it should here, so there is nothing to compare")
    statement = {"connect": "connect(string).close()", "query": "session()"}[work]
    loop = python_loop(statement, connect=connect, string=connection_string, session=session)
    print("ready", flush=True)
    for line in sys.stdin:
        print(*loop(float(line.split()[0])), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
