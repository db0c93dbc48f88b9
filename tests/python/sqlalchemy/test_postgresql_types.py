import datetime as dt
import random
import uuid
from decimal import Decimal

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql as pg

import forebay

MOMENT = dt.datetime(2024, 5, 17, 9, 30, 15, 120000)
EAST = dt.timezone(dt.timedelta(hours=2))
SPANS = [dt.timedelta(0), dt.timedelta(microseconds=-1), dt.timedelta(400, 86399, 50)]
LETTERS = ['"', "\\", ",", "{", "}", " ", "NULL", "'", "?", "\n", "é", "(", "]"]
SEEDED = random.Random(1)
TEXTS = ["".join(SEEDED.choices(LETTERS, k=SEEDED.randrange(5))) for _ in range(300)]

CASES = [
    (sa.ARRAY(sa.Text), [[], TEXTS, [None, "NULL", ""]]),
    (sa.ARRAY(sa.Text, as_tuple=True), [(("a", "b"), ("{", None))]),
    (pg.ARRAY(sa.BigInteger), [[[1, -(2**63)], [None, 4]]]),
    (pg.ARRAY(sa.Float), [[0.1 + 0.2, float("inf")]]),
    (pg.ARRAY(sa.Numeric), [[Decimal("1.10"), Decimal("1E+30")]]),
    (pg.ARRAY(sa.Boolean), [[True, False, None]]),
    (pg.ARRAY(sa.LargeBinary), [[b"", b'\0"\\']]),
    (pg.ARRAY(sa.Date), [[MOMENT.date()]]),
    (pg.ARRAY(sa.Time), [[MOMENT.time()]]),
    (pg.ARRAY(sa.DateTime), [[MOMENT]]),
    (pg.ARRAY(sa.DateTime(timezone=True)), [[MOMENT.replace(tzinfo=EAST)]]),
    (pg.ARRAY(sa.Interval), [SPANS]),
    (pg.ARRAY(sa.Uuid), [[uuid.UUID(int=10**30)]]),
    (pg.ARRAY(sa.Enum("a b", "NULL", name="kind")), [["a b", "NULL", None]]),
    (pg.ARRAY(pg.JSONB), [[{"a": '"'}, 1]]),
    (pg.ARRAY(pg.INT4RANGE), [[pg.Range(1, 3)]]),
    (sa.Interval, SPANS),
    (sa.Time(timezone=True), [MOMENT.time().replace(tzinfo=EAST)]),
    (pg.UUID(as_uuid=False), [str(uuid.UUID(int=10**30))]),
    (pg.INET, ["10.0.0.1"]),
    (pg.NUMRANGE, [pg.Range(Decimal("1.5"), None), pg.Range(empty=True)]),
    (pg.TSTZRANGE, [pg.Range(None, MOMENT.replace(tzinfo=EAST), bounds="(]")]),
    (pg.DATEMULTIRANGE, [[], [pg.Range(dt.date(1, 1, 1), dt.date(2, 1, 1))]]),
]


@pytest.fixture
def conn(postgresql, make_engine):
    with make_engine(postgresql).connect() as conn:
        yield conn


def table_of(conn, kind, values):
    columns = sa.Column("id", sa.Integer, primary_key=True), sa.Column("value", kind)
    table = sa.Table("things", sa.MetaData(), *columns)
    table.create(conn)
    conn.execute(table.insert(), [{"value": value} for value in values])
    return table


def test_values_come_back(conn):
    for kind, values in CASES:
        table = table_of(conn, kind, [*values, None])
        assert conn.scalars(sa.select(table.c.value).order_by("id")).all() == [*values, None], kind
        assert conn.scalar(sa.select(table.c.id).where(table.c.value == values[0])) == 1, kind
        conn.rollback()


def test_the_server_reads_arrays_as_they_were_meant(conn):
    assert conn.scalars(sa.select(sa.func.unnest(sa.literal(TEXTS, sa.ARRAY(sa.Text))))).all() == (
        TEXTS
    )


def test_what_only_the_server_writes(conn):
    def read(literal, kind):
        return conn.scalar(sa.select(sa.cast(sa.literal_column(f"'{literal}'"), kind)))

    assert read("[0:1]={7,8}", sa.ARRAY(sa.Integer)) == [7, 8]
    assert read("-1 year 1 mon +2 days -100:00", sa.Interval) == dt.timedelta(-328, hours=-100)
    with pytest.raises(forebay.DataError, match="cast it to text"):
        read("{infinity}", sa.ARRAY(sa.Date))
    conn.exec_driver_sql("set IntervalStyle = iso_8601")
    with pytest.raises(forebay.DataError, match="IntervalStyle"):
        read("1 day", sa.Interval)


@pytest.mark.parametrize("kind", [pg.JSONB, pg.HSTORE])
def test_operators_with_a_question_mark(conn, kind):
    conn.exec_driver_sql("create extension hstore")
    table = table_of(conn, kind, [{"a": "1", "b": "?"}, {"b": "2"}])
    value = table.c.value

    def matches(condition):
        return conn.scalars(sa.select(table.c.id).where(condition).order_by("id")).all()

    assert matches(value.has_key("a")) == [1]
    assert matches(~value.has_key("a")) == [2]
    assert matches(value.has_all(pg.array(["a", "b"]))) == [1]
    assert matches(value.has_any(pg.array(["b", "c"]))) == [1, 2]
    assert matches(value.contains({"b": "2"})) == [2]
    if kind is pg.JSONB:
        assert matches(value.path_exists("strict $.a")) == [1]


def test_rows_with_text_share_statements(conn):
    conn.execution_options(isolation_level="AUTOCOMMIT")  # in a transaction they are pipelined
    table = table_of(conn, sa.String(20), [*TEXTS, None])
    assert conn.scalars(sa.select(table.c.value).order_by("id")).all() == [*TEXTS, None]
    assert conn.scalar(sa.text("select count(distinct xmin::text) from things")) < 10


def test_text_inside_an_inserted_expression_keeps_its_type(conn):
    table = table_of(conn, sa.Text, ["a", "b"])
    joined = table.insert().values(value=sa.func.concat("c", "d")).returning(table.c.value)
    assert conn.scalar(joined) == "cd"
