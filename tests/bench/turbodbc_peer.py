"""Times turbodbc's Arrow fetch. A script for its own environment, which has another pyarrow."""

import sys
import time

import turbodbc


def serve(connection_string, sql, parameter, rows):
    options = turbodbc.make_options(
        autocommit=True,
        read_buffer_size=turbodbc.Rows(min(rows, 10_000)),
        varchar_max_character_limit=64,
        limit_varchar_results_to_max=True,
    )
    cursor = turbodbc.connect(
        connection_string=connection_string, turbodbc_options=options
    ).cursor()
    print("ready", flush=True)
    for line in sys.stdin:
        operations, elapsed = 0, 0.0
        while elapsed <= float(line.split()[0]):
            started = time.perf_counter()
            table = cursor.execute(sql, [parameter]).fetchallarrow()
            elapsed += time.perf_counter() - started
            operations += 1
            if len(table) != rows:
                sys.exit(f"turbodbc got {len(table)} rows")
            del table
        print(operations, elapsed, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
