"""`executemany` means what a loop of `execute` means."""

import contextlib
import datetime
import random
import tracemalloc
from decimal import Decimal

import pytest

import forebay
from support.waiting import wait_until

from .helpers import in_thread, stored_ids, value_of

INSERT = "insert into items values (?, ?)"
ITEMS = "create table items (id integer primary key, name varchar(40))"


def items(count):
    return [(n, f"item {n}") for n in range(1, count + 1)]


def outcome(conn, sql, rows, together):
    """The rowcount, the failure and its row, and whether a commit then works."""
    cursor = conn.cursor()
    count, failure, number = 0, None, 0
    try:
        if together:
            cursor.executemany(sql, iter(rows))
        else:
            for row in rows:
                number += 1
                count += cursor.execute(sql, row).rowcount
    except forebay.Error as error:
        if together:
            number = int(error.args[1].rpartition("(parameter row ")[2][:-1])
        failure = type(error), error.args[0], number
    try:
        conn.commit()
    except forebay.Error:
        conn.rollback()
        return cursor.rowcount if together else count, failure, False
    return cursor.rowcount if together else count, failure, True


def assert_same(conn, sql, rows, read="select * from t order by 1", first=None):
    """Gives the failure, if any."""
    seen = []
    for together in (False, True):
        if first:
            conn.execute(first)
        result = outcome(conn, sql, rows, together)
        seen.append((result, conn.execute(read).fetchall()))
        conn.execute("delete from t")
        conn.commit()
    assert seen[0] == seen[1]
    return seen[0][0][1]


def random_row(chance, number):
    moment = datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=chance.randrange(10**7))
    return [
        number,
        chance.choice([None, number, 2**40 + number, str(number), Decimal(number), 2.0]),
        chance.choice([None, 1, 0.1, Decimal("2.25"), "3.5"]),
        chance.choice([None, "", "it's ?", "\N{WATER WAVE}\\", 7, "007", Decimal("1.50")]),
        chance.choice([None, moment, moment.date(), str(moment)]),
        number,
    ]


FAULTS = [
    lambda row: [1, *row[1:]],
    lambda row: [*row[:5], None],
    lambda row: [*row[:5], -1],
    lambda row: [*row[:3], "x" * 99, *row[4:]],
    lambda row: [row[0], "many", *row[2:]],
    lambda row: [*row[:3], object(), *row[4:]],
    lambda row: [*row[:2], float("nan"), *row[3:5], -1],
    lambda row: row[:-1],
]


# With a timeout, a transaction's rows share statements, and go in no pipeline or array.
@pytest.mark.parametrize("options", [{}, {"autocommit": True}, {"query_timeout": 60}], ids=str)
def test_it_equals_a_loop_of_execute(open_pool, database, options):
    moment = "timestamp" if database.name == "postgresql" else "datetime"
    database.sql(
        "create table t (id integer primary key, big bigint, share double precision, "
        f"name varchar(20), added {moment}, stock integer not null check (stock >= 0), tag char(3))"
    )
    chance = random.Random(5)
    with contextlib.closing(open_pool(database, **options).acquire()) as conn:
        if database.name == "sqlite":
            conn.execute("pragma synchronous = off")
        sql = "insert into t values (?, ?, ?, ?, ?, ?, 'a?b') -- a comment"
        for fault in [None, *FAULTS]:
            size = 400 if fault in (None, FAULTS[0]) else chance.randrange(40, 80)
            rows = [random_row(chance, number) for number in range(1, size + 1)]
            if fault:
                at = chance.choice([1, size - 2, size - 1, chance.randrange(1, size)])
                rows[at] = fault(rows[at])
            failure = assert_same(conn, sql, rows)
            if fault in (None, FAULTS[0]):
                assert (failure and failure[2]) == (fault and at + 1)


# In each, one statement of many rows would do something else than a statement for each.
ORDER_MATTERS = {
    "postgresql": [
        "create table t (id int primary key, v int references t)",
        """create table t (id int, v int);
           create or replace function count_t() returns bigint stable language sql
             as 'select count(*) from t';
           alter table t add seen bigint default count_t()""",
        """create table t (id int, v int);
           create or replace function mark() returns trigger language plpgsql
             as 'begin update t set v = (select count(*) from t) where id = new.id;
                 return new; end';
           create trigger mark after insert on t for each row execute function mark()""",
        """create table t (id int, v int); create table other (id int);
           create rule copy as on insert to t do also update t set v = v + 1""",
    ],
    "mariadb": [
        "create table t (id int primary key, v int not null) engine = MyISAM",
        "create table t (id int primary key, v int references t (id) on delete cascade)",
        "create table t (id int primary key, v int not null); set sql_mode = ''",
    ],
}


def test_rows_that_depend_on_order_are_not_merged(open_pool, server):
    rows = [(n, None if n == 30 else n + 1 if n == 20 else n) for n in range(1, 60)]
    for definition in ORDER_MATTERS[server.name]:
        with contextlib.closing(open_pool(server, autocommit=True).acquire()) as conn:
            for statement in [definition] if server.name == "postgresql" else definition.split(";"):
                conn.execute(statement)
            assert_same(conn, "insert into t (id, v) values (?, ?)", rows)
            conn.execute("drop table t")


@pytest.mark.parametrize("autocommit", [False, True])
def test_conflict_clauses_keep_their_meaning(open_pool, postgresql, autocommit):
    postgresql.sql("create table t (id int primary key, v int)")
    rows = [(n % 40, n) for n in range(100)]
    with open_pool(postgresql, autocommit=autocommit).acquire() as conn:
        for action in ("nothing", "update set v = excluded.v"):
            sql = f"insert into t values (?, ?) on conflict (id) do {action}"
            assert assert_same(conn, sql, rows) is None


def changes(chance, count):
    """Each column keeps its type for long, and keys recur. Text tries to get out of its quotes."""
    texts = [
        "",
        "it's ?",
        "\\",
        "\\'; delete from t; --",
        "a\n'); --",
        "$$ {fn now()} \N{WATER WAVE}",
    ]
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3, 456789)
    for number in range(count):
        row = [
            -number if number % 700 < 600 else 2**40 + number,
            chance.random() if number < 900 else Decimal(number) / 4,
            chance.choice(texts) + "x" * chance.choice([0, 60]),
            chance.choice([b"", b"\0'\\\xff", bytes(range(256))]),
            moment + datetime.timedelta(number),
            number % 3 == 0,
        ]
        yield [*(chance.choice([None, value, value]) for value in row), 1, chance.randrange(60)]


def writes(server):
    columns = "big, share, name, data, added, flag"
    update = ", ".join(f"{name} = ?" for name in columns.split(", "))
    upsert = {
        "postgresql": "on conflict (id) do update set big = excluded.big, "
        "stock = t.stock + excluded.stock",
        "mariadb": "on duplicate key update big = values(big), stock = stock + values(stock)",
    }
    return [
        f"\n update\nt set {update}, stock = stock + ? where id = ?; -- a comment",
        f"insert into t ({columns}, stock, id) values ({'?, ' * 7}?) {upsert[server.name]}",
    ]


def create_stocked_table(server):
    data, moment = ("bytea", "timestamp") if server.name == "postgresql" else ("blob", "datetime")
    server.sql(
        "create table t (id integer primary key, big bigint, share double precision, "
        f"name varchar(99), data {data}, added {moment}(6), flag boolean, "
        "stock integer not null check (stock >= 0))"
    )
    return f"insert into t (id, stock) values {', '.join(f'({n}, 0)' for n in range(50))}"


def test_arrays_equal_a_loop_of_execute(open_pool, server):
    stock = create_stocked_table(server)
    chance = random.Random(7)
    faults = [(6, -5000), (6, None), (2, "x" * 100), (2, "\ud800"), (0, "many")]
    with contextlib.closing(open_pool(server).acquire()) as conn:
        for sql in writes(server):
            assert assert_same(conn, sql, list(changes(chance, 1100)), first=stock) is None
            for place, value in faults:
                rows = list(changes(chance, 60))
                at = chance.randrange(1, 59)
                rows[at][place], rows[at][-1] = value, 7
                assert assert_same(conn, sql, rows, first=stock)[2] == at + 1


def test_arrays_of_inserts_equal_a_loop_of_execute(open_pool, mariadb):
    create_stocked_table(mariadb)
    mariadb.sql(
        "alter table t add token uuid unique default uuid(), add twice bigint as (2 * id) stored"
    )
    sql = f"insert into t (big, share, name, data, added, flag, stock, id) values ({'?, ' * 7}?)"
    read = "select id, big, share, name, data, added, flag, stock, twice from t order by 1"
    rows = [[*row[:-1], key] for key, row in enumerate(changes(random.Random(8), 1300))]
    with contextlib.closing(open_pool(mariadb).acquire()) as conn:
        assert assert_same(conn, sql, rows, read) is None
        for place, value in [(7, 3), (6, -1), (6, None), (2, "x" * 100)]:
            faulty = [list(row) for row in rows[:100]]
            faulty[70][place] = value
            assert assert_same(conn, sql, faulty, read)[2] == 71


def test_a_failed_array_leaves_the_earlier_rows_under_connect(server):
    stock = create_stocked_table(server)
    rows = list(changes(random.Random(6), 300))
    rows[250][-2:] = -5000, 7
    with contextlib.closing(forebay.connect(server.connection_string())) as conn:
        assert assert_same(conn, writes(server)[0], rows, first=stock)[2] == 251


def test_text_stays_text_where_backslashes_escape(open_pool, postgresql):
    stock = create_stocked_table(postgresql)
    with contextlib.closing(open_pool(postgresql).acquire()) as conn:
        conn.execute("set standard_conforming_strings = off")
        rows = list(changes(random.Random(8), 100))
        assert assert_same(conn, writes(postgresql)[0], rows, first=stock) is None


@pytest.fixture(params=["Pool", "connect"])
def pipelined(request, open_pool, postgresql):
    """A connection under each of PostgreSQL's two rules for an error, with 99 rows in `t`."""
    postgresql.sql(
        "create table t (id int primary key, v int check (v >= 0), day date);"
        "insert into t select n, 0 from generate_series(1, 99) n"
    )
    text = postgresql.connection_string()
    conn = open_pool(text).acquire() if request.param == "Pool" else forebay.connect(text)
    with contextlib.closing(conn):
        yield conn


def test_a_pipeline_runs_no_row_twice(pipelined, postgresql):
    postgresql.sql("create sequence runs")
    sql = "update t set day = date '2024-01-01' + nextval('runs')::int, v = ? where id = ?"
    with pytest.raises(forebay.IntegrityError) as alone:
        pipelined.execute(sql, -1, 50)
    pipelined.rollback()
    cursor = pipelined.cursor()
    with pytest.raises(forebay.IntegrityError) as together:
        cursor.executemany(sql, [(-1 if n == 50 else 1, n) for n in range(1, 100)])
    assert (cursor.rowcount, postgresql.sql("select last_value from runs")) == (49, [("51",)])
    words = alone.value.args[1].replace("01-02", "02-21")
    assert together.value.args == ("23514", f"{words} (parameter row 50)")


@pytest.mark.parametrize("fault", [0.5, "\0", "soon"])
@pytest.mark.parametrize("at", [2, 60, 98])
def test_a_pipeline_fails_at_the_row_that_a_loop_would(pipelined, fault, at):
    rows = [[None if n % 3 else datetime.date(2024, 1, 1), n + 1] for n in range(99)]
    rows[at][0] = fault
    pipelined.execute("delete from t").connection.commit()
    first = "insert into t select n, 0 from generate_series(1, 99) n"
    sql = "update t set v = 1, day = ? where id=?and true"
    assert assert_same(pipelined, sql, rows, first=first)[2] == at + 1
    assert (
        value_of(pipelined, "select count(*) from pg_prepared_statements where name ~ 'rows'") == 0
    )


@pytest.mark.parametrize("protocol", ["Protocol=7.4-0", "a1=7.4-1", "Protocol=7.4-2", "A1=7.4"])
def test_a_pipeline_keeps_the_strings_own_rule_for_an_error(postgresql, protocol):
    postgresql.sql("create table t (id int primary key, name text)")
    string = f"{postgresql.connection_string()};{protocol}"
    with contextlib.closing(forebay.connect(string)) as conn:
        first = "insert into t select n, '' from generate_series(1, 20) n"
        rows = [(100 + n % 15, n) for n in range(1, 21)]
        assert assert_same(conn, "update t set id = ? where id = ?", rows, first=first)[2] == 16


def test_a_pipeline_mixes_small_and_large_integers(open_pool, postgresql):
    postgresql.sql("create table t (id int, big bigint, object oid, label text, sum bigint)")
    chance = random.Random(3)
    rows = [
        (n, *(chance.choice([7, -7, 2**31 + n]) for _ in range(3)), chance.choice([7, 2**40]))
        for n in range(200)
    ]
    sql = "insert into t values (?, ?, ?, ?, 1000 * ?)"
    with contextlib.closing(open_pool(postgresql).acquire()) as conn:
        assert assert_same(conn, sql, rows) is None
        rows[149:151] = (149, 0, 0, 0, 2**40), (150, 0, 0, 0, 2**30)  # overflows only in 32 bits
        assert assert_same(conn, sql, rows)[2] == 151


def test_a_failure_after_a_pipeline_undoes_none_of_it(postgresql):
    postgresql.sql(ITEMS)
    with contextlib.closing(
        forebay.connect(postgresql.connection_string(), autocommit=True)
    ) as conn:
        conn.execute("begin")
        with pytest.raises(forebay.IntegrityError, match=r"\(parameter row 21\)"):
            conn.cursor().executemany(INSERT, [*items(20), (1, "again")])
        conn.execute("commit")
    assert stored_ids(postgresql) == list(range(1, 21))


def test_a_row_that_is_undone_with_its_savepoint_is_not_counted(postgresql, proxy):
    postgresql.sql(ITEMS)
    network = proxy(postgresql)
    with contextlib.closing(forebay.connect(network.connection_string())) as conn:
        # As when a cancel arrives between a row and its release.
        network.amend_once("RELEASE forebay_row", "RELEASE no_such_one")
        cursor = conn.cursor()
        with pytest.raises(forebay.Error, match="no_such_one"):
            cursor.executemany(INSERT, items(20))
        conn.commit()
        assert cursor.rowcount == len(stored_ids(postgresql)) > 0


@pytest.mark.parametrize("stop", ["cancel", "terminate"])
def test_a_blocked_pipeline_can_be_stopped(pipelined, open_pool, postgresql, stop):
    waiting = "select pid from pg_locks where not granted"
    with open_pool(postgresql).acquire() as holder:
        holder.execute("select from t where id = 50 for update")
        rows = [(n,) for n in range(1, 100)]
        run = in_thread(pipelined.cursor().executemany, "update t set v = 1 where id = ?", rows)
        wait_until(lambda: postgresql.sql(waiting))
        if stop == "cancel":
            pipelined.cancel()
        else:
            postgresql.sql(f"select pg_terminate_backend(pid) from ({waiting}) w")
        words = "cancelled" if stop == "cancel" else "lost"
        with pytest.raises(forebay.OperationalError, match=rf"(?s){words}.*\(parameter row \d+\)"):
            run.result(30)
        wait_until(lambda: not postgresql.sql(waiting))


def test_a_null_in_an_array_takes_no_type_from_other_rows(open_pool, server):
    server.sql("create table t (id int primary key, v decimal(30, 20))")
    first = f"insert into t values {', '.join(f'({n}, 1.00000000000000000001)' for n in range(60))}"
    rows = [(None if n % 20 else 0.5, n) for n in range(60)]
    with open_pool(server).acquire() as conn:
        sql = "update t set v = coalesce(?, v) where id = ?"
        assert assert_same(conn, sql, rows, first=first) is None


def test_arrays_save_round_trips_and_need_no_reset(open_pool, server, proxy):
    server.sql(create_stocked_table(server))
    statements = [(sql, list(changes(random.Random(9), 600))) for sql in writes(server)]
    if server.name == "postgresql":
        statements.append(("delete from t where id = ?", [(n,) for n in range(600)]))
    link = proxy(server)
    pool = open_pool(link, max_size=1)
    for sql, rows in statements:
        with pool.acquire() as conn:
            link.reset_counts()
            conn.cursor().executemany(sql, rows)
            assert link.round_trips < 40, sql
    assert pool.stats().resets == 0


@pytest.mark.parametrize(
    "definition",
    [
        "create table t (id int primary key, v int check (v >= 0)) engine = MyISAM",
        """create table t (id int primary key, v int check (v >= 0));
           create table fired (id int) engine = MyISAM;
           create trigger note before update on t for each row insert into fired values (new.id)""",
    ],
)
def test_updates_that_cannot_be_undone_run_once(open_pool, mariadb, definition):
    mariadb.sql(f"{definition}; insert into t values (1, 0)")
    rows = [(1,)] * 50 + [(-99,), (1,)]
    with open_pool(mariadb).acquire() as conn:
        with pytest.raises(forebay.DatabaseError, match=r"\(parameter row 51\)"):
            conn.cursor().executemany("update t set v = v + ?", rows)
        assert value_of(conn, "select v from t") == 50
        if "fired" in definition:
            assert value_of(conn, "select count(*) from fired") == 51


def test_a_deadlock_amid_an_array_is_reported_as_one(open_pool, mariadb):
    mariadb.sql(f"{ITEMS}; insert into items select seq, '' from seq_1_to_1000")
    rename = "update items set name = ? where id = ?"
    pool = open_pool(mariadb)
    with contextlib.closing(pool.acquire()) as heavy, contextlib.closing(pool.acquire()) as conn:
        heavy.execute("update items set name = 'heavy' where id >= 50")
        run = in_thread(conn.cursor().executemany, rename, [("light", n) for n in range(1, 61)])
        waiting = "show global status like 'Innodb_row_lock_current_waits'"
        wait_until(lambda: mariadb.sql(waiting)[0][1] != "0")
        heavy.execute(rename, "heavy", 1)
        with pytest.raises(forebay.Error, match=r"Deadlock.*\(parameter rows 2 to 59\)"):
            run.result(30)
        with pytest.raises(forebay.Error, match="aborted"):
            conn.commit()


def test_a_trigger_that_the_login_may_not_read_fires_once(open_pool, mariadb):
    mariadb.sql(f"""{ITEMS}; create table fired (id int) engine = MyISAM;
        create trigger note before insert on items for each row insert into fired values (new.id);
        create or replace user loader identified by 'secret'; grant insert on items to loader""")
    try:
        pool = open_pool(mariadb.connection_string(user="loader", password="secret"))
        with pytest.raises(forebay.IntegrityError), pool.acquire() as conn:
            conn.cursor().executemany(INSERT, [*items(50), (1, "again"), (99, "last")])
    finally:
        mariadb.sql("drop user loader")
    assert mariadb.sql("select count(*) from fired") == [("51",)]


@pytest.mark.parametrize("autocommit", [False, True])
def test_plain_inserts_share_statements_and_need_no_reset(open_pool, server, proxy, autocommit):
    server.sql(ITEMS)
    link = proxy(server)
    pool = open_pool(link, max_size=1, autocommit=autocommit)
    with pool.acquire() as conn:
        physical = conn.id
        link.reset_counts()
        conn.cursor().executemany("INSERT INTO items (id, name) VALUES (?, ?);", items(12_000))
    assert link.round_trips < 150
    assert stored_ids(server) == list(range(1, 12_001))
    with pool.acquire() as conn:
        assert (conn.id, pool.stats().resets) == (physical, 0)


GENERATED = {
    "postgresql": ("serial", "select lastval()"),
    "mariadb": ("integer auto_increment", "select last_insert_id()"),
    "sqlite": ("integer", "select last_insert_rowid()"),
}


def test_the_last_insert_id_is_the_last_rows(open_pool, database):
    kind, ask = GENERATED[database.name]
    database.sql(f"create table items (id {kind} primary key, name varchar(40))")
    with open_pool(database).acquire() as conn:
        conn.cursor().executemany("insert into items (name) values (?)", [("a",)] * 100)
        assert value_of(conn, ask) == 100
    assert stored_ids(database) == list(range(1, 101))


def test_ids_that_are_left_null_have_no_gap(open_pool, mariadb):
    mariadb.sql("create table items (id integer auto_increment primary key, name varchar(40))")
    with open_pool(mariadb).acquire() as conn:
        conn.cursor().executemany(INSERT, [(None, "a")] * 100)
    assert stored_ids(mariadb) == list(range(1, 101))


def test_given_and_generated_ids_can_be_mixed(open_pool, mariadb):
    mariadb.sql("create table items (id integer auto_increment primary key, name varchar(40))")
    with open_pool(mariadb).acquire() as conn:
        conn.cursor().executemany(INSERT, [(None, "a")] * 50 + [(60, "b"), (70, "c")])
        assert value_of(conn, "select last_insert_id()") == 50


def test_a_savepoint_of_the_users_survives_a_failure(conn, database):
    conn.execute(INSERT, 0, "kept")
    conn.execute("savepoint mine")
    with pytest.raises(forebay.IntegrityError, match=r"\(parameter row 6001\)"):
        conn.cursor().executemany(INSERT, items(6000) * 2)
    conn.execute("rollback to savepoint mine")
    conn.commit()
    assert stored_ids(database) == [0]


def test_rows_ahead_of_an_exception_in_the_iterable_run(conn, database):
    def rows():
        row = [0, "reused"]
        for row[0] in range(1, 101):
            yield row
        raise KeyError("no more")

    cursor = conn.cursor()
    with pytest.raises(KeyError):
        cursor.executemany(INSERT, rows())
    conn.commit()
    assert (cursor.rowcount, stored_ids(database)) == (100, list(range(1, 101)))


def test_a_long_iterable_takes_bounded_memory_and_keeps_count(local):
    local.execute("create table t (id integer primary key, v)")
    rows = ((min(n, 25_000), None if n % 2 else "x" * 2000) for n in range(1, 30_000))
    tracemalloc.start()
    try:
        with pytest.raises(forebay.IntegrityError, match=r"\(parameter row 25001\)"):
            local.cursor().executemany("insert into t values (?, length(?))", rows)
        assert tracemalloc.get_traced_memory()[1] < 12_000_000
    finally:
        tracemalloc.stop()


def test_a_cancel_between_chunks_is_not_lost(local):
    cursor = local.cursor()

    def rows():
        cursor.cancel()
        yield from [(1,)] * 100_000

    with pytest.raises(forebay.OperationalError, match="cancelled"):
        cursor.executemany("select ?", rows())
    cursor.executemany("select ?", [(1,)])


@pytest.mark.parametrize("stop", ["timeout", "cancel", "administrator"])
def test_a_blocked_batch_can_be_stopped_and_is_not_replayed(open_pool, server, stop):
    server.sql(ITEMS)
    waiting = {
        "postgresql": "select pid from pg_locks where not granted",
        "mariadb": "select id from information_schema.processlist "
        "where info like 'insert into items%),(%'",
    }
    pool = open_pool(server, autocommit=True)
    with pool.acquire() as holder, pool.acquire() as conn:
        holder.autocommit = False
        holder.execute(INSERT, 50, "in the way")
        timeout = 1 if stop == "timeout" else None
        run = in_thread(conn.cursor().executemany, INSERT, items(100), timeout=timeout)
        if stop != "timeout":
            wait_until(lambda: server.sql(waiting[server.name]))
        if stop == "cancel":
            conn.cancel()
        elif stop == "administrator":
            kill = {"postgresql": "select pg_cancel_backend({})", "mariadb": "kill query {}"}
            server.sql(kill[server.name].format(*server.sql(waiting[server.name])[0]))
        with pytest.raises(forebay.OperationalError, match=r"\(parameter rows 2 to 99\)"):
            run.result(30)
        holder.rollback()
    assert stored_ids(server) == [1]


def test_an_autocommit_batch_cut_short_is_unknown(open_pool, postgresql, proxy):
    postgresql.sql(ITEMS)
    link = proxy(postgresql)
    with contextlib.closing(open_pool(link, autocommit=True).acquire()) as conn:
        link.cut_after_next_message(containing="item 50")
        with pytest.raises(forebay.CommitUnknown, match=r"\(parameter rows 2 to 99\)"):
            conn.cursor().executemany(INSERT, items(100))
    assert stored_ids(postgresql) == list(range(1, 100))
