"""Moves the table `events` from PostgreSQL to another database: all of its rows, or none.

If the job is killed while it commits, the next run finishes that commit, one way or the other.

python move_rows.py "DRIVER=PostgreSQL Unicode;..." "DRIVER=MariaDB Unicode;..." decisions.db
"""

import sys
from pathlib import Path

import forebay

# In pieces, since a driver holds a whole result in memory.
TAKE = """
    with taken as (
        delete from events where id in (select id from events where id > ? order by id limit 50000)
        returning id, happened, note
    )
    select * from taken order by id
"""


def move(source: forebay.Pool, target: forebay.Pool) -> int:
    moved, last = 0, -(2**63)
    with forebay.transaction(), source.acquire() as old, target.acquire() as new:
        while rows := old.execute(TAKE, last).fetchall():
            new.cursor().executemany("insert into events values (?, ?, ?)", rows)
            moved, last = moved + len(rows), rows[-1].id
    return moved


def main(source_string: str, target_string: str, log: str) -> None:
    forebay.configure_transactions(log=f"DRIVER=SQLite3;DATABASE={Path(log).resolve()}")
    with (
        forebay.Pool(source_string, transactions="xa") as source,
        forebay.Pool(target_string, transactions="xa") as target,
    ):
        forebay.recover()
        print(f"moved {move(source, target)} rows")


if __name__ == "__main__":
    main(*sys.argv[1:])
