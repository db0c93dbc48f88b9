"""PEP 249, and pyodbc's meanings where the two overlap."""

import collections
import datetime
import pickle
import time

import pytest

import forebay

from .helpers import TEN_THOUSAND, stored_ids, value_of

INSERT = "insert into items values (?, ?)"


def test_module_globals():
    assert (forebay.apilevel, forebay.threadsafety, forebay.paramstyle) == ("2.0", 1, "qmark")


def test_constructors():
    ticks = time.mktime((2002, 12, 25, 13, 45, 30, 0, 0, -1))
    assert forebay.DateFromTicks(ticks) == forebay.Date(2002, 12, 25)
    assert forebay.TimeFromTicks(ticks) == forebay.Time(13, 45, 30)
    assert forebay.TimestampFromTicks(ticks) == forebay.Timestamp(2002, 12, 25, 13, 45, 30)
    assert forebay.Binary(b"\0a") == b"\0a"


def test_type_objects_equal_their_type_codes():
    assert datetime.date == forebay.DATETIME
    assert float == forebay.NUMBER != str  # noqa: E721
    assert bytearray == forebay.BINARY != forebay.STRING  # noqa: E721


def test_description(conn):
    cursor = conn.cursor()
    assert (cursor.description, cursor.rowcount, cursor.connection) == (None, -1, conn)
    description = cursor.execute("select id, name from items").description
    assert [column[:2] for column in description] == [("id", forebay.NUMBER), ("name", str)]
    assert {len(column) for column in description} == {7}
    assert cursor.execute(INSERT, 1, "a").description is None


def test_description_follows_a_schema_change(conn):
    conn.execute(INSERT, 1, "a")
    assert conn.execute("select * from items").fetchone().name == "a"
    conn.execute("alter table items rename column name to title")
    assert conn.execute("select * from items").fetchone().title == "a"


def test_many_layouts_stay_apart(local):
    for _ in range(2):
        for n in range(600):
            assert local.execute(f"select 1 as c{n}").description[0][0] == f"c{n}"


def test_parameters_come_loose_or_as_one_sequence(conn):
    cursor = conn.cursor()
    assert cursor.execute(INSERT, 1, "a") is cursor
    cursor.execute(INSERT, (2, "b")).execute(INSERT, [3, "c"])
    cursor.execute(INSERT, collections.deque([4, "d"]))
    cursor.execute(INSERT, conn.execute("select id + 4, name from items where id = 1").fetchone())
    assert cursor.execute("select id from items where name = ? order by id", "a").fetchall() == [
        (1,),
        (5,),
    ]
    assert value_of(conn, "select count(*) from items", ()) == 5


def test_more_parameters_than_fit_on_the_stack(local):
    values = tuple(range(100))
    assert local.execute("select " + ", ".join("?" * 100), values).fetchone() == values


def test_rowcount(conn):
    cursor = conn.cursor()
    assert cursor.executemany(INSERT, ((n, "a") for n in range(5))) is None
    assert cursor.rowcount == 5
    assert cursor.execute("update items set name = 'b' where id < 3").rowcount == 3
    assert cursor.execute("delete from items where id = 9").rowcount == 0
    cursor.executemany(INSERT, [])
    assert cursor.rowcount == 0


def test_executemany_stops_at_a_failure(local):
    def rows():
        yield (1,)
        raise KeyError

    local.execute("create table t (n)")
    with pytest.raises(KeyError):
        local.cursor().executemany("insert into t values (?)", rows())
    with pytest.raises(forebay.ProgrammingError, match="sequence of parameters"):
        local.cursor().executemany("insert into t values (?)", [(2,), "3", (4,)])
    assert local.execute("select n from t").fetchall() == [(1,), (2,)]


def test_fetching_across_blocks(conn):
    cursor = conn.execute(TEN_THOUSAND)
    rows = [cursor.fetchone(), next(cursor), *cursor.fetchmany(), *cursor.fetchmany(0)]
    assert len(rows) == 3
    cursor.arraysize = 3000
    rows += cursor.fetchmany() + cursor.fetchmany(size=997)
    assert len(rows) == 4000
    assert rows + cursor.fetchall() == [(n,) for n in range(10_000)]
    assert (cursor.fetchone(), cursor.fetchmany(), cursor.fetchall()) == (None, [], [])


def test_cursors_of_one_statement_interleave(conn):
    pairs = zip(conn.execute(TEN_THOUSAND), conn.execute(TEN_THOUSAND), strict=True)
    assert [a.n + b.n for a, b in pairs] == list(range(0, 20_000, 2))


@pytest.mark.parametrize("fetch", ["fetchone", "fetchmany", "fetchall", "__next__"])
def test_fetch_needs_a_query(local, fetch):
    cursor = local.cursor()
    with pytest.raises(forebay.ProgrammingError, match="no results"):
        getattr(cursor, fetch)()
    cursor.execute("select 1")
    with pytest.raises(forebay.DatabaseError):
        cursor.execute("select nonsense")
    with pytest.raises(forebay.ProgrammingError, match="no results"):
        getattr(cursor, fetch)()


def test_a_closed_cursor_is_dead_and_commits_nothing(conn, database):
    with conn.cursor() as cursor:
        cursor.setinputsizes([None, 40])
        cursor.setoutputsize(1, 0)
        cursor.execute(INSERT, 1, "a")
    cursor.close()
    with pytest.raises(forebay.ProgrammingError, match="cursor is closed"):
        cursor.execute("select 1")
    assert stored_ids(database) == []


def test_commit_and_rollback(conn, database):
    conn.execute(INSERT, 1, "a")
    conn.rollback()
    conn.execute(INSERT, 2, "b")
    assert stored_ids(database) == []
    conn.commit()
    assert stored_ids(database) == [2]


def test_with_commits_or_rolls_back_and_close_rolls_back(pool, database):
    with pool.acquire() as conn:
        conn.execute(INSERT, 1, "a")
    assert conn.closed
    with pytest.raises(KeyError), pool.acquire() as conn:
        conn.execute(INSERT, 2, "b")
        raise KeyError
    with pool.acquire() as conn:
        conn.execute(INSERT, 3, "c")
        conn.close()
    assert stored_ids(database) == [1]


def test_with_raises_a_failed_commit_and_returns(open_pool, postgresql):
    postgresql.sql("create table t (n int unique deferrable initially deferred)")
    pool = open_pool(postgresql)
    with pytest.raises(forebay.IntegrityError), pool.acquire() as conn:
        conn.execute("insert into t values (1), (1)")
    assert conn.closed
    assert pool.stats().in_use == 0


def test_autocommit_lasts_for_one_borrow(pool, database):
    conn = pool.acquire()
    assert conn.autocommit is False
    conn.execute(INSERT, 1, "a")
    conn.autocommit = True
    conn.execute(INSERT, 2, "b")
    assert conn.autocommit is True
    conn.close()
    assert stored_ids(database) == [1, 2]
    assert pool.acquire().autocommit is False


def test_row(local):
    cursor = local.execute("select 1 as id, 'a' as count, null as \"two words\"")
    row = cursor.fetchone()
    assert (row[0], row[-2], row[1:], row[::-1]) == (1, "a", ("a", None), (None, "a", 1))
    assert (row.id, row.count, row["two words"]) == (1, "a", None)
    assert (len(row), list(row), "a" in row, 2 in row) == (3, [1, "a", None], True, False)
    assert repr(row) == "(1, 'a', None)"
    assert row.cursor_description == cursor.description
    for key, error in [(3, IndexError), (-4, IndexError), (2**70, IndexError), ("x", KeyError)]:
        with pytest.raises(error):
            row[key]
    assert not hasattr(row, "x")


def test_rows_compare_hash_and_pickle(local):
    two, one = local.execute("select 2 as n, 'b' union all select 1, 'a'").fetchall()
    assert one == (1, "a") == one != two
    assert one != [1, "a"]
    assert sorted([two, (1, "z"), one]) == [one, (1, "z"), two]
    assert {one: "found"}[1, "a"] == "found"
    copy = pickle.loads(pickle.dumps(one))
    assert (type(copy), copy, copy.n) == (forebay.Row, one, 1)
