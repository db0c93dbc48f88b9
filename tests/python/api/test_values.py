"""Values come back as they went in, or raise."""

import enum
import random
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal, localcontext

import pytest

import forebay

from .helpers import ask, value_of

# The column type on PostgreSQL, MariaDB and SQLite, and values for it.
KINDS = {
    "integer": (["bigint"] * 3, [0, -1, 2**40 + 5, 2**63 - 1, -(2**63)]),
    "float": (["double precision"] * 3, [0.1 + 0.2, -1e-300, 1.7976931348623157e308]),
    "text": (["text", "longtext", "text"], ["", "'; --", "héllo 🌊\n", "x" * 100_000]),
    "bytes": (["bytea", "longblob", "blob"], [b"", b"\0\xff", bytes(range(256)) * 400]),
    "date": (["date"] * 3, [date(1000, 1, 1), date(1969, 12, 31), date.max]),
    "time": (["time", "time(6)", "time"], [time.min, time(1, 2, 3, 4), time.max]),
    "timestamp": (
        ["timestamp", "datetime(6)", "timestamp"],
        [datetime(1969, 12, 31, 23, 59, 59, 999_999), datetime(2024, 2, 29, 12), datetime.max],
    ),
}


def round_trip(conn, column_type, values):
    conn.execute(f"create table kept (id integer, value {column_type})")
    conn.cursor().executemany("insert into kept values (?, ?)", enumerate(values))
    return [value for (value,) in conn.execute("select value from kept order by id")]


def typed(values):
    return [(type(value), value) for value in values]


@pytest.mark.parametrize("kind", KINDS)
def test_round_trip(conn, database, kind):
    column_types, values = KINDS[kind]
    column_type = column_types[["postgresql", "mariadb", "sqlite"].index(database.name)]
    assert typed(round_trip(conn, column_type, [None, *values])) == typed([None, *values])


def test_boolean(conn, database):
    values = round_trip(conn, "boolean", [True, False])
    # MariaDB's boolean is a tinyint.
    assert typed(values) == typed([1, 0] if database.name == "mariadb" else [True, False])


def test_decimals_and_wide_integers(open_pool, server):
    values = [
        Decimal("-1234567890123456789012345678.0123456789"),
        Decimal("1E+20"),
        2**63,
        -(2**70),
    ]
    with open_pool(server).acquire() as conn:
        assert typed(round_trip(conn, "numeric(38, 10)", values)) == typed(map(Decimal, values))


def test_a_decimal_is_sent_whole_however_it_prints(open_pool, postgresql):
    class Secret(Decimal):
        def __str__(self):
            return "0"

    values = [Decimal("1E+20"), Decimal("1E-9"), Secret("2.50")]
    with open_pool(postgresql).acquire() as conn, localcontext() as context:
        context.capitals = 0
        sent = [conn.execute("select ?::text", value).fetchval() for value in values]
    assert sent == ["100000000000000000000", "0.000000001", "2.50"]


def test_unsigned(open_pool, mariadb):
    with open_pool(mariadb).acquire() as conn:
        assert typed(round_trip(conn, "bigint unsigned", [2**64 - 1])) == typed([2**64 - 1])


def test_aware_datetimes_keep_their_instant(open_pool, postgresql):
    rng = random.Random(1)
    values = [
        datetime(2, 1, 1, tzinfo=timezone(timedelta(seconds=rng.randrange(-80_000, 80_000))))
        + timedelta(microseconds=rng.randrange(3 * 10**17))
        for _ in range(100)
    ]
    with open_pool(postgresql).acquire() as conn:
        back = round_trip(conn, "timestamptz", values)
    assert back == values
    assert {value.tzinfo for value in back} == {timezone.utc}


def test_subclasses_and_buffers(local):
    class Size(enum.IntEnum):
        BIG = 3

    class Colour(str, enum.Enum):
        RED = "red"

    class Ratio(float):
        pass

    values = (Size.BIG, Colour.RED, Ratio(0.5), bytearray(b"ab"), memoryview(b"abcd")[::2])
    row = local.execute("select ?, ?, ?, ?, ?", values).fetchone()
    assert typed(row) == typed([3, "red", 0.5, b"ab", b"ac"])
    assert value_of(local, "select ?", bytearray(b"loose")) == b"loose"


def test_subclasses_do_not_choose_their_text(open_pool, postgresql):
    class Money(Decimal):
        def __format__(self, spec):
            return "rounded"

    class Moment(datetime):
        pass

    pool = open_pool(postgresql)
    assert ask(pool, "select cast(? as numeric)", Money("1.005")) == Decimal("1.005")
    assert ask(pool, "select cast(? as timestamp)", Moment(2020, 1, 2)) == datetime(2020, 1, 2)


class Nanoseconds(datetime):
    def __eq__(self, other):
        return False

    __hash__ = None


@pytest.mark.parametrize(
    "value",
    [
        "\udc80",
        time(1, tzinfo=timezone.utc),
        Nanoseconds(2020, 1, 1),
        Decimal("1E+999999999"),
        Decimal("1E-999999999"),
        pytest.param(1 << 10_000_000, id="huge"),
    ],
    ids=ascii,
)
def test_a_parameter_that_cannot_cross(local, value):
    with pytest.raises(forebay.DataError, match="parameter 2"):
        local.execute("select ?, ?", 1, value)


@pytest.mark.parametrize(
    ("name", "expression"),
    [
        ("postgresql", "time '24:00:00'"),
        ("mariadb", "time '-100:00:01'"),
        ("sqlite", "cast(x'ff' as text)"),
    ],
)
def test_a_result_that_python_cannot_hold(request, open_pool, name, expression):
    with pytest.raises(forebay.DataError, match="odd"):
        ask(open_pool(request.getfixturevalue(name)), f"select {expression} as odd")


def test_a_failed_fetch_never_looks_like_the_end(open_pool, mariadb):
    conn = open_pool(mariadb).acquire()
    cursor = conn.execute("select time '1:00:00' union all select time '25:00:00' order by 1")
    with pytest.raises(forebay.DataError):
        cursor.fetchall()
    with pytest.raises(forebay.ProgrammingError):
        cursor.fetchall()


def test_mariadb_s_wrong_values_in_a_table_of_values_are_refused(mariadb):
    mariadb.sql("create table t (a integer primary key, b integer)")
    with forebay.Pool(mariadb.connection_string()) as pool, pool.acquire() as conn:
        for sql in (
            "values (1), (?)",
            "select 1 where 2 in (values (?))",
            "with v(a) as (values (replace('a', 'b', ?))) select a from v",
            "select replace('a', 'b', 'c') union values (?)",
            "insert into t (a) select 1 union values (?)",
        ):
            with pytest.raises(forebay.NotSupportedError, match="UNION ALL"):
                conn.execute(sql, 2)
        for sql in (
            "select ? from (values (1), (2)) v where 1 in (?)",
            "replace t (a, b) values (1, 1), (?, ?)",
            "insert into t values (?, 1) on duplicate key update b = if(values(a), (?), 0)",
        ):
            conn.execute(sql, 2, 3)
        assert conn.execute("select b from t where a = 2").fetchone()[0] == 3


def test_postgresql_timestamps_that_look_invented_are_checked(open_pool, postgresql):
    midnight = datetime.combine(date.today(), time.min)
    values = [datetime.min, None, midnight, datetime(9999, 12, 31, 23, 59, 59)]
    select = " union all ".join(["select ?::timestamp"] * len(values))
    with open_pool(postgresql).acquire() as conn:
        assert [value for (value,) in conn.execute(select, values)] == values
        for text in ("12345-06-07 08:09:10", "-infinity", "infinity"):
            with pytest.raises(forebay.DataError):
                conn.execute(f"{select} union all select ?", *values, text).fetchall()
        conn.execute("set datestyle = 'German'")
        with pytest.raises(forebay.DataError):
            conn.execute("select timestamp '2024-05-17 09:30:15'").fetchall()
