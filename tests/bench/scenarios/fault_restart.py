"""PostgreSQL restarts, or ends every session, under a pool of 4"""

import functools
import time

from ..measure import interleave
from ..recovery import recover, recovery_rows, warm_up
from ..subject import SUBJECTS, subject

SIZE = 4
DOWNTIME = 1.0


def restart(server):
    server.stop()
    time.sleep(DOWNTIME)
    server.start()


def kill_sessions(server):
    server.sql(f"""
        select pg_terminate_backend(pid) from pg_stat_activity where usename = '{server.user}';
        do $$ begin
            while exists (select from pg_stat_activity where usename = '{server.user}') loop
                perform pg_stat_clear_snapshot();
            end loop;
        end $$;
    """)


def suffer(lab, fault, name):
    # A new process each round: a pool that has just lost connections is not in its usual state.
    with subject(lab, name, SIZE) as pool:
        warm_up(pool)
        fault(lab.database("postgresql"))
        return recover(pool)


def run(lab):
    for title, fault in {"Restart": restart, "Killed sessions": kill_sessions}.items():
        trials = {name: functools.partial(suffer, lab, fault, name) for name in SUBJECTS}
        yield from recovery_rows(title, interleave(trials, lab.choose(full=3, quick=1)))
