"""`fetch_arrow`, and those who read it."""

import datetime
import uuid
from decimal import Decimal

import duckdb
import pandas
import polars
import pyarrow
import pytest

import forebay

from .helpers import TEN_THOUSAND, in_thread

MOMENT = datetime.datetime(1969, 7, 20, 20, 17, 40, 123456)

# The column's type on PostgreSQL, MariaDB and SQLite; its Arrow type; its values.
TYPES = [
    ("bigint", "bigint", "bigint", pyarrow.int64(), [-(2**63), 2**63 - 1]),
    (None, "bigint unsigned", None, pyarrow.uint64(), [1, 2**64 - 1]),
    ("float8", "double", "real", pyarrow.float64(), [0.1, -1e300]),
    ("bool", "bit(1)", "boolean", pyarrow.bool_(), [True, False]),
    ("text", "longtext", "text", pyarrow.large_string(), ["", "\N{WATER WAVE}" * 3000]),
    ("uuid", None, None, pyarrow.large_string(), [str(uuid.UUID(int=n)) for n in (0, 2**128 - 1)]),
    ("bytea", "longblob", "blob", pyarrow.large_binary(), [b"", bytes(range(256)) * 30]),
    (*["decimal(12, 3)"] * 3, pyarrow.decimal128(12, 3), [Decimal("-12.5"), Decimal(0)]),
    (*["decimal(60, 5)"] * 2, None, pyarrow.decimal256(60, 5), [Decimal(-(10**50)), Decimal(1)]),
    ("date", "date", "date", pyarrow.date32(), [datetime.date.min, datetime.date.max]),
    ("time", "time(6)", "time", pyarrow.time64("us"), [datetime.time.min, datetime.time.max]),
    ("timestamp", "datetime(6)", "timestamp", pyarrow.timestamp("us"), [MOMENT, MOMENT.max]),
    (
        "timestamptz",
        None,
        None,
        pyarrow.timestamp("us", "UTC"),
        [MOMENT.replace(tzinfo=datetime.timezone(datetime.timedelta(hours=n))) for n in (0, 2)],
    ),
]


def table_of(cursor):
    table = pyarrow.table(cursor.fetch_arrow())
    table.validate(full=True)
    return table


def test_each_type_comes_with_its_values_and_nulls(conn, database):
    which = ["postgresql", "mariadb", "sqlite"].index(database.name)
    kinds = [each for each in TYPES if each[which]]
    columns = ", ".join(f"c{n} {each[which]}" for n, each in enumerate(kinds))
    conn.execute(f"create table t (id integer, {columns})")
    values = [[None, *each[4] * 5, None, each[4][0]] for each in kinds]
    rows = list(zip(range(13), *values, strict=True))
    conn.cursor().executemany(f"insert into t values (?{', ?' * len(kinds)})", rows)

    types = [pyarrow.int64(), *(each[3] for each in kinds)]
    table = table_of(conn.execute("select * from t order by id"))
    assert table.schema.types == types
    assert [column.to_pylist() for column in table.columns[1:]] == values
    # With no value that needs more, a decimal is kept to 128 bits.
    types = [pyarrow.decimal128(38, 5) if pyarrow.types.is_decimal256(t) else t for t in types]
    for rows in (0, 1):
        table = table_of(conn.execute("select * from t where id < ?", rows))
        assert (table.schema.types, table.num_rows) == (types, rows)


def test_it_gives_the_rows_not_yet_fetched(conn):
    cursor = conn.execute(TEN_THOUSAND)
    cursor.fetchmany(2500)
    assert table_of(cursor)["n"].to_pylist() == list(range(2500, 10_000))
    assert cursor.fetchone() is None
    again = table_of(cursor)
    assert (again.num_rows, again.column_names) == (0, ["n"])


def test_each_library_reads_it_after_the_borrow_and_from_any_thread(pool):
    with pool.acquire() as conn:
        conn.cursor().executemany("insert into items values (?, ?)", [(1, "a"), (2, None)])
        cursor = conn.execute("select id, name from items order by id")
        result = cursor.fetch_arrow()
        reader = pyarrow.RecordBatchReader.from_stream(result)
    pool.close()
    expected = [(1, "a"), (2, None)]
    assert polars.DataFrame(result).rows() == expected
    assert duckdb.sql("select * from result").fetchall() == expected
    frame = pandas.DataFrame.from_arrow(result)
    assert (list(frame["id"]), list(frame["name"].isna())) == ([1, 2], [False, True])
    result.__arrow_c_stream__()  # never read
    del result
    assert in_thread(reader.read_all).result(10)["name"].to_pylist() == ["a", None]
    with pytest.raises(forebay.ProgrammingError):
        cursor.fetch_arrow()


def test_a_statement_with_no_rows_is_refused(conn):
    with pytest.raises(forebay.ProgrammingError, match="not a query"):
        conn.execute("delete from items").fetch_arrow()


def column_of(conn, *values):
    return table_of(conn.execute(" union all ".join(["select ? as v"] * len(values)), values))["v"]


def test_sqlite_columns_take_the_type_of_their_values(local):
    assert column_of(local, None, None).type == pyarrow.null()
    assert column_of(local, None, "a").to_pylist() == [None, "a"]
    assert column_of(local, 1, None, 2.5, 3).to_pylist() == [1.0, None, 2.5, 3.0]
    for values, words in [((1, "a"), "both integers and text"), ((2**60, 0.5), "may round")]:
        with pytest.raises(forebay.DataError, match=f'column "v" has .*{words}'):
            column_of(local, *values)


def test_postgresql_decimals_each_keep_their_scale(open_pool, postgresql):
    values = [Decimal("1E+20"), Decimal("-0.000000000001")]
    with open_pool(postgresql).acquire() as conn:
        assert column_of(conn, *values).to_pylist() == values
        for value, words in [
            (Decimal("NaN"), "NaN"),
            (Decimal("1E+80"), "76 digits"),
        ]:
            with pytest.raises(forebay.DataError, match=words):
                column_of(conn, value)
        with pytest.raises(forebay.DataError, match="a time outside"):
            conn.execute("select time '24:00'").fetch_arrow()
