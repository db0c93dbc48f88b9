"""What the next borrower inherits, on PostgreSQL"""

from ..report import at_most, compare
from ..subject import SUBJECTS, subject

# A statement that leaves state, and a query that counts it.
STATE = {
    "role": ("set role pg_monitor", "select count(*) where current_user = 'pg_monitor'"),
    "setting": (
        "set work_mem = '77MB'",
        "select count(*) where current_setting('work_mem') = '77MB'",
    ),
    "temporary table": (
        "create temporary table left_behind (n integer)",
        "select count(*) from pg_class where relname = 'left_behind'"
        " and relnamespace = pg_my_temp_schema()",
    ),
    "advisory lock": (
        "select pg_advisory_lock(pg_backend_pid())",
        "select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()",
    ),
    "listener": ("listen orders", "select count(*) from pg_listening_channels()"),
}


def value_of(pool, sql):
    outcome, _, value = pool.ask(sql).partition(" ")
    if outcome != "ok":
        raise RuntimeError(f"{sql}: {value}")
    return value


def leaks(pool):
    found = 0
    for leave, look in reversed(STATE.values()):  # the role last, as it may forbid the others
        value_of(pool, leave)
        found += int(value_of(pool, look))
    return found


def run(lab):
    counts = {}
    for name in SUBJECTS:
        with subject(lab, name, size=1) as pool:
            counts[name] = leaks(pool)
    work = f"Inherited, of {len(STATE)}: {', '.join(STATE)}"
    yield from compare(work, "", counts, {"Forebay": at_most(0)})
