"""Promise 10, on each value that a driver is known to get wrong in silence."""

import contextlib
import random
import uuid
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pytest

import forebay

REFUSED = object()
ID = uuid.UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
AWARE = datetime(2024, 2, 29, 1, 2, 3, 456789, timezone(timedelta(hours=5, minutes=30)))
WIDE_DECIMAL = Decimal("-1234567890123456789012345678.0123456789")

# A column's type on PostgreSQL, MariaDB and SQLite; a value; and the databases that refuse it.
ROUND_TRIPS = [
    ("bigint/bigint/integer", 2**40 + 5, ""),
    ("bigint/bigint/integer", -(2**63), ""),
    ("numeric/bigint unsigned/integer", 2**64 - 1, "sqlite"),
    ("time/time(6)/time", time(1, 2, 3, 456789), ""),
    ("timestamp/datetime(6)/timestamp", AWARE.replace(tzinfo=None), ""),
    ("timestamp/datetime(6)/timestamp", datetime.max, ""),
    ("timestamp/datetime(6)/timestamp", datetime(9999, 12, 31, 23, 59, 59), ""),
    ("date/date/date", date.min, ""),
    ("timestamptz/timestamp(6)/timestamp", AWARE, "mariadb"),
    ("text/longtext/text", "a\0b", "postgresql"),
    ("text/longtext/text", "a\ud800b", "postgresql mariadb sqlite"),
    ("text/longtext/text", "🌊é\r\n" * 40_000, ""),
    ("text/longtext/text", "X'41'", ""),
    ("text/longtext/text", "", ""),
    ("bytea/longblob/blob", bytes(range(256)) * 8000, ""),
    ("bytea/longblob/blob", b"X'41'", ""),
    ("bytea/longblob/blob", b"", ""),
    ("boolean/bit(1)/boolean", True, ""),
    ("numeric(38, 10)/decimal(38, 10)/numeric(38, 10)", WIDE_DECIMAL, "sqlite"),
    ("numeric(9, 2)/decimal(9, 2)/numeric(9, 2)", Decimal("0.10"), ""),
    ("numeric/decimal/numeric", Decimal("NaN"), "mariadb sqlite"),
    ("float8/double/real", float("nan"), "mariadb sqlite"),
    ("float8/double/real", float("inf"), "mariadb"),
    ("float4/float/real", 1.2345678, ""),
]

STORED = {
    "postgresql": [
        ("'infinity'::timestamp", REFUSED),
        ("'-infinity'::timestamptz", REFUSED),
        ("'infinity'::date", REFUSED),
        ("'0044-03-15 12:00 BC'::timestamp", REFUSED),
        ("'0044-03-15 BC'::date", REFUSED),
        ("'12345-01-01'::date", REFUSED),
        ("'12345-01-01'::timestamp", REFUSED),
        ("'24:00'::time", REFUSED),
        ("'2024-02-29 01:02:03.456789+05:30'::timestamptz", AWARE),
        ("'01:02:03+05:30'::timetz", "01:02:03+05:30"),
        (f"'{ID}'::uuid", str(ID)),
        ("1234.56::money::numeric", Decimal("1234.56")),
        ("1234.56::money", "$1,234.56"),
        ("'abc'", "abc"),
    ],
    "mariadb": [
        ("cast('0000-00-00' as datetime)", REFUSED),
        ("cast('2024-00-00' as date)", REFUSED),
        ("cast('-100:00:01' as time)", REFUSED),
        ("cast('24:00:00' as time)", REFUSED),
        ("cast('-00:00:01' as time)", REFUSED),
        ("cast(cast('-100:00:01' as time) as char)", "-100:00:01"),
        (f"cast('{ID}' as uuid)", str(ID)),
        ("~0", 2**64 - 1),
    ],
    "sqlite": [("cast(x'ff' as text)", REFUSED), ("x'00ff'", b"\0\xff"), ("0.1 + 0.2", 0.1 + 0.2)],
}


@pytest.fixture
def conn(database):
    pool = forebay.Pool(database.connection_string(), max_size=1, autocommit=True)
    with pool, contextlib.closing(pool.acquire()) as borrowed:
        yield borrowed


def outcomes(step):
    """Thrice, since a statement runs direct, is prepared, and then runs from its plan."""
    for _ in range(3):
        try:
            yield step()
        except forebay.DataError:
            yield REFUSED


def through(conn, value):
    conn.execute("delete from kept")
    conn.execute("insert into kept values (?)", [value])
    return conn.execute("select v from kept").fetchval()


def test_a_value_comes_back_or_raises(database, conn):
    place = ["postgresql", "mariadb", "sqlite"].index(database.name)
    for types, value, refusers in ROUND_TRIPS:
        conn.execute("drop table if exists kept")
        conn.execute(f"create temporary table kept (v {types.split('/')[place]})")
        for found in outcomes(lambda value=value: through(conn, value)):
            if database.name in refusers:
                assert found is REFUSED, types
            else:
                assert found == value or str(found).lower() == str(value).lower() == "nan", types
                assert type(found) is type(value) or types.startswith("numeric/"), types


def test_a_stored_value_is_right_or_raises(database, conn):
    for expression, wanted in STORED[database.name]:
        found = outcomes(lambda sql=f"select {expression}": conn.execute(sql).fetchval())
        assert list(found) == 3 * [wanted], expression


def test_doubles_are_exact(conn):
    conn.execute("create temporary table kept (v double precision)")
    source = random.Random(10)
    for _ in range(100):
        value = source.uniform(-1, 1) * 10.0 ** source.randint(-300, 300)
        assert through(conn, value) == value


def test_a_uuid(database, conn, monkeypatch):
    conn.execute("create temporary table kept (v uuid)")
    assert list(outcomes(lambda: through(conn, ID))) == 3 * [str(ID)]
    assert conn.execute("select count(*) from kept where v = ?", ID).fetchval() == 1
    monkeypatch.setattr(forebay, "native_uuid", True)
    # MariaDB describes the column as text.
    assert through(conn, ID) == (str(ID) if database.name == "mariadb" else ID)


def test_sqlite_gives_what_a_column_holds_whatever_its_type(sqlite, monkeypatch):
    monkeypatch.setattr(forebay, "native_uuid", True)
    sqlite.sql(
        "create table t (a integer, b, c uuid);"
        "insert into t values ('abc', 1, 'short'), (1.5, 'x', x'01')"
    )
    with forebay.Pool(sqlite.connection_string()) as pool, pool.acquire() as conn:
        rows = conn.execute("select * from t").fetchall()
    assert rows == [("abc", 1, "short"), (1.5, "x", b"\1")]


def test_a_bc_date_raises_however_it_is_read(postgresql):
    postgresql.sql(
        "create domain day as date; create table t (id int, v day);"
        "insert into t select n, date '2024-01-01' + n from generate_series(1, 5000) n;"
        "insert into t values (5001, '2024-02-28 BC')"
    )
    with forebay.Pool(postgresql.connection_string()) as pool, pool.acquire() as conn:
        for sql in "select v from t", "update t set id = id returning v", "select 1; table t":
            for fetch in "fetchall", "fetch_arrow":
                with pytest.raises(forebay.DataError, match='column "v"'):
                    getattr(conn.execute(sql), fetch)()
        assert conn.execute("select v::text from t where id = 5001").fetchval() == "2024-02-28 BC"


def test_dates_stay_with_their_rows_across_cursors_and_results(postgresql):
    days = "select n, date '2000-01-01' + nullif(n % 7, 0) * {} from generate_series(1, 3000) n"

    def wanted(step):
        first = date(2000, 1, 1)
        return [(n, first + timedelta(n % 7 * step) if n % 7 else None) for n in range(1, 3001)]

    with forebay.Pool(postgresql.connection_string()) as pool, pool.acquire() as conn:
        one, other = conn.execute(days.format(1)), conn.execute(days.format("?"), 2)
        assert list(zip(one, other, strict=True)) == list(zip(wanted(1), wanted(2), strict=True))
        for last, parameters in ("4", []), ("?", [4]):
            texts = [days.format(3), "select now() where false", days.format(last)]
            cursor = conn.execute(";".join(texts), parameters)
            for rows in wanted(3), [], wanted(4):
                assert cursor.fetchall() == rows
                cursor.nextset()


def test_an_instant_is_right_in_a_zone_that_was_set_unseen(postgresql):
    postgresql.sql(
        "create table t (v timestamptz); create or replace function travel() returns trigger "
        "language plpgsql as $$ begin set local time zone 'Asia/Tokyo'; return new; end $$;"
        "create trigger travel before insert on t for each row execute function travel()"
    )
    with forebay.connect(postgresql.connection_string(), autocommit=True) as conn:
        for sql in (
            "insert into t values (?) returning v",
            "set local time zone 'America/St_Johns'; select v from t where v = '" + f"{AWARE}'",
        ):
            parameters = [AWARE] * sql.count("?")
            found = outcomes(lambda s=sql, p=parameters: conn.execute(s, p).fetchval())
            assert list(found) == 3 * [AWARE], sql


@pytest.mark.parametrize(
    ("kind", "written"), [("jsonb", '{"b":1,  "a":2}'), ("interval", "60 min"), ("int[]", "{ 1 }")]
)
def test_text_is_stored_unchanged_in_a_column_that_has_become_text(postgresql, kind, written):
    postgresql.sql(f"create table kept (v {kind})")
    with forebay.connect(postgresql.connection_string(), autocommit=True) as conn:
        assert written not in outcomes(lambda: through(conn, written))
        postgresql.sql("alter table kept alter v type text")
        assert list(outcomes(lambda: through(conn, written))) == 3 * [written]


@pytest.mark.parametrize("keywords", ["", ";FORWARDONLY=1"])
@pytest.mark.parametrize("long_at", [1, 2, 97, 2999, 3000])
def test_a_long_value_among_many_rows_on_mariadb(mariadb, keywords, long_at):
    mariadb.sql(
        "create table t (id int primary key, name text, flag bit(1), added datetime);"
        f"insert into t select seq, repeat('é', if(seq % {long_at} = 0, 300, seq % 5)),"
        "nullif(seq % 3, 2), if(seq % 4, '2024-02-29', null) from seq_1_to_3000"
    )
    wanted = [
        (
            n,
            "é" * (n % 5 if n % long_at else 300),
            [False, True, None][n % 3],
            datetime(2024, 2, 29) if n % 4 else None,
        )
        for n in range(1, 3001)
    ]
    with forebay.Pool(mariadb.connection_string() + keywords) as pool, pool.acquire() as conn:

        def read():
            return conn.execute("select id, name, flag, added from t order by id").fetchall()

        assert list(outcomes(read)) == 3 * [wanted]
        conn.execute("update t set added = '0000-00-00' where id = 2500")
        assert list(outcomes(read)) == 3 * [REFUSED]


@pytest.mark.parametrize("style", ["German", "SQL", "Postgres"])
def test_a_date_in_a_style_that_the_borrower_chose_raises(postgresql, style):
    with forebay.Pool(postgresql.connection_string()) as pool, pool.acquire() as conn:
        assert conn.execute("select ?::timestamptz", str(AWARE)).fetchval() == AWARE
        conn.execute(f"set datestyle = {style}")
        for kind in "date", "timestamp", "timestamptz":
            with pytest.raises(forebay.DataError):
                conn.execute(f"select '2024-02-03'::{kind}")
