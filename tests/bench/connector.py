"""Times a module's `connect` and `close`, in a process of its own.

unixODBC's pooling is for a whole process, and the other scenarios have it off.
"""

import importlib
import sys

from .measure import python_loop


def serve(module, connection_string, session_sql):
    connect = importlib.import_module(module).connect

    def session():
        connection = connect(connection_string)
        number = connection.execute(session_sql).fetchone()[0]
        connection.close()
        return number

    if session() != session():
        sys.exit(f"{module} does not pool here, so there is nothing to compare")
    loop = python_loop("connect(string).close()", connect=connect, string=connection_string)
    print("ready", flush=True)
    for line in sys.stdin:
        print(*loop(float(line.split()[0])), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
