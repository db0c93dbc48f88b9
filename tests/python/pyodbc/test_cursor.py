"""The same programs on pyodbc and on Forebay: cursors and rows."""

import datetime
import decimal
import pickle
import uuid

import pytest

import forebay

ITEMS = "select id, name from items order by id"


def results(cursor):
    found = []
    while True:
        rows = cursor.description and [tuple(row) for row in cursor.fetchall()]
        found.append(cursor.rowcount if rows is None else rows)
        if not cursor.nextset():
            return found


def test_fetching(agree, shop):
    def program(_, conn):
        cursor = conn.cursor()
        cursor.fast_executemany = True
        cursor.setinputsizes(None)
        first = cursor.execute(ITEMS).fetchval()
        cursor.skip(1)
        rest = [tuple(row) for row in cursor.fetchmany(5)]
        cursor.skip(4)
        return first, rest, cursor.fetchval(), cursor.nextset(), cursor.description, cursor.messages

    assert agree(shop, program) == (1, [(3, None)], None, False, None, [])


def test_rowcount_after_writes(agree, shop):
    def program(_, conn):
        sql = "update items set name = 'x' where id > ?"
        return [conn.execute(sql, bound).rowcount for bound in (1, 9)]

    assert agree(shop, program) == [2, 0]


@pytest.mark.parametrize("count", [0, 3, 5000])
def test_rowcount_after_a_query(agree, server, count):
    source = "generate_series(1, 5000) seq" if server.name == "postgresql" else "seq_1_to_5000"
    sql = f"select seq from {source} where seq <= ?"
    assert agree(server, lambda _, conn: [conn.execute(sql, count).rowcount for _ in "ab"]) == [
        count,
        count,
    ]


def test_description(agree, shop):
    def program(_, conn):
        return [(column[:2], len(column)) for column in conn.execute(ITEMS).description]

    assert agree(shop, program) == [(("id", int), 7), (("name", str), 7)]


def test_commit_and_rollback_on_a_cursor(agree, shop):
    def program(_, conn):
        cursor = conn.cursor()
        cursor.execute("update items set name = 'kept' where id = 1").commit()
        cursor.execute("update items set name = 'lost' where id = 1").rollback()
        seen = shop.sql("select name from items where id = 1")
        cursor.execute("update items set name = 'bolt' where id = 1").commit()
        return seen

    assert agree(shop, program) == [("kept",)]


def test_rows(agree, shop):
    def program(_, conn):
        first, second, _ = conn.execute(ITEMS).fetchall()
        copy = pickle.loads(pickle.dumps(first))
        facts = [first[-1], first[:1], first.name, len(first), "bolt" in first, repr(first)]
        facts += [first < second, first == copy, copy.name, copy.cursor_description[0][0]]
        first.name = "screw"
        first[-2] = [7]
        with pytest.raises(IndexError):
            first[2] = 0
        with pytest.raises(AttributeError):
            first.missing = 0
        return facts, tuple(first), first == copy

    assert agree(shop, program)[1:] == (([7], "screw"), False)


def test_a_row_that_holds_itself_cannot_be_hashed(sqlite):
    row = forebay.connect(sqlite.connection_string()).execute("select 1").fetchone()
    row[0] = row
    with pytest.raises(RecursionError):
        hash(row)
    with pytest.raises(TypeError):
        del row[0]
    row[0] = None


def test_rows_as_dicts(agree, shop):
    def program(_, conn):
        cursor = conn.cursor()
        cursor.rows_as_dicts = True
        return cursor.execute(ITEMS).fetchone(), cursor.fetchall()

    assert agree(shop, program)[0] == {"id": 1, "name": "bolt"}


def test_several_results_on_postgresql(agree, postgresql):
    postgresql.sql("create table t (n integer)")
    sql = """insert into t values (1), (2); select n from t order by n; delete from t where n = 9;
             select 'a', g from generate_series(1, 3000) g; select 1 where false"""
    found = agree(postgresql, lambda _, conn: results(conn.execute(sql)))
    assert found == [2, [(1,), (2,)], 0, [("a", n) for n in range(1, 3001)], []]


def test_the_results_of_a_procedure_on_mariadb(agree, mariadb):
    def program(_, conn):
        conn.execute(
            "create or replace procedure three(n int) "
            "begin select n; select n + 1; select 'a', 2.5e0 union all select 'b', n; end"
        )
        found = [results(conn.execute(sql, 7))[:3] for sql in ("{call three(?)}", "call three(?)")]
        conn.execute("drop procedure three")
        return found

    assert agree(mariadb, program) == 2 * [[[(7,)], [(8,)], [("a", 2.5), ("b", 7)]]]


def test_several_results_on_sqlite(sqlite):
    conn = forebay.connect(sqlite.connection_string())
    sql = "create table t (n); insert into t values (1), (2); select n from t; select 'a'"
    assert results(conn.execute(sql)) == [-1, 2, [(1,), (2,)], [("a",)]]
    assert conn.execute("delete from t; select count(*) from t").fetchval() == 0


def test_messages(agree, postgresql):
    def program(_, conn):
        cursor = conn.execute("do $$ begin raise notice 'grüß'; end $$")
        first = cursor.messages
        conn.execute(
            "create function pg_temp.loud() returns int language plpgsql "
            "as $$ begin raise warning 'mind'; return 1; end $$"
        )
        second = cursor.execute("select pg_temp.loud()").messages
        return first, second, cursor.execute("select 1").messages

    first, second, third = agree(postgresql, program)
    assert "grüß" in first[0][1] and "mind" in second[0][1] and third == []


def test_values_that_both_get_right(agree, server):
    binary = "bytea" if server.name == "postgresql" else "longblob"
    stamp = "timestamp(6)" if server.name == "postgresql" else "datetime(6)"
    server.sql(
        f"create table t (a bigint, b decimal(20, 4), c date, d {stamp}, e {binary}, f text)"
    )
    sent = (
        -(2**62),
        decimal.Decimal("1234567890123456.7890"),
        datetime.date(2024, 2, 29),
        datetime.datetime(2024, 2, 29, 1, 2, 3),
        b"\0\xff" * 5000,
        "grüß",
    )

    def program(module, conn):
        conn.execute("insert into t values (?, ?, ?, ?, ?, ?)", sent)
        conn.execute("insert into t (e) values (?)", module.BinaryNull)
        cursor = conn.execute("select * from t order by a is null")
        return [tuple(row) for row in cursor], [column[1] for column in cursor.description]

    assert agree(server, program)[0] == [sent, (None,) * 6]


def test_lowercase(agree, database, monkeypatch):
    def program(module, conn):
        names = []
        for setting in (True, False):
            monkeypatch.setattr(module, "lowercase", setting)
            names.append(conn.execute('select 1 as "MiXed"').fetchone().cursor_description[0][0])
        return names

    assert agree(database, program) == ["mixed", "MiXed"]


def test_native_uuid(agree, postgresql, monkeypatch):
    sent = uuid.UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")

    def program(module, conn):
        text = conn.execute("select ?::uuid", sent).fetchval()
        monkeypatch.setattr(module, "native_uuid", True)
        cursor = conn.execute("select ?::uuid, null::uuid", sent)
        return text.lower(), cursor.description[0][1], tuple(cursor.fetchone())

    assert agree(postgresql, program) == (str(sent), uuid.UUID, (sent, None))


@pytest.mark.parametrize(
    "step",
    [
        lambda conn: conn.execute("select * from nowhere"),
        lambda conn: conn.execute("selec 1 from items"),
        lambda conn: conn.execute("insert into items values (1, 'again')"),
        lambda conn: conn.execute("select id from items where id = ?"),
        lambda conn: conn.execute("select id from items where id = ?", object()),
        lambda conn: conn.cursor().fetchone(),
        lambda conn: conn.execute("delete from orders").fetchall(),
    ],
)
def test_what_catches_an_error_of_pyodbc_catches_ours(agree, shop, step):
    caught = []

    def program(module, conn):
        with pytest.raises(getattr(module, caught[0] if caught else "Error")) as raised:
            step(conn)
        caught.append(raised.type.__name__)
        return raised.value.args[0] if shop.name != "sqlite" and "42" in raised.value.args[0] else 0

    agree(shop, program)
