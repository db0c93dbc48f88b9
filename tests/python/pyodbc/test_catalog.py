"""The same programs on pyodbc and on Forebay: the catalog calls."""

import pytest

import forebay

CALLS = {
    "tables": lambda cursor: cursor.tables(table="it%", tableType="TABLE"),
    "columns": lambda cursor: cursor.columns("items"),
    "one_column": lambda cursor: cursor.columns(table="orders", column="item"),
    "primary_keys": lambda cursor: cursor.primaryKeys("items"),
    "keys_to": lambda cursor: cursor.foreignKeys("items"),
    "keys_from": lambda cursor: cursor.foreignKeys(foreignTable="orders"),
    "statistics": lambda cursor: cursor.statistics("items"),
    "unique": lambda cursor: cursor.statistics("items", unique=True, quick=False),
    "row_ids": lambda cursor: cursor.rowIdColumns("items"),
    "row_versions": lambda cursor: cursor.rowVerColumns("items"),
    "privileges": lambda cursor: cursor.tablePrivileges("items"),
    "procedures": lambda cursor: cursor.procedures("abs"),
    "procedure_columns": lambda cursor: cursor.procedureColumns("abs"),
    "types": lambda cursor: cursor.getTypeInfo(forebay.SQL_INTEGER),
}
MAY_BE_EMPTY = {"row_ids", "row_versions", "privileges", "procedures", "procedure_columns"}

# A driver reports text as wide, with a size in other units, to a program that connects that way.
DEPEND_ON_WIDTH = {"data_type", "sql_data_type", "buffer_length", "char_octet_length"}


def test_each_call(agree, shop):
    for name, call in CALLS.items():

        def program(_, conn, call=call):
            cursor = call(conn.cursor())
            names = [column[0] for column in cursor.description]
            kept = [index for index, it in enumerate(names) if it not in DEPEND_ON_WIDTH]
            return names, [[row[index] for index in kept] for row in cursor]

        assert agree(shop, program)[1] or name in MAY_BE_EMPTY, name


def test_it_sees_the_open_transaction_and_leaves_it_open(shop, open_pool):
    with open_pool(shop.connection_string()).acquire() as conn:
        conn.execute("create table fresh (n integer)")
        conn.execute("insert into orders values (1, 1)")
        assert [row.column_name for row in conn.cursor().columns("fresh")] == ["n"]
        assert conn.execute("select count(*) from orders").fetchval() == 1
        conn.rollback()
        assert conn.execute("select count(*) from orders").fetchval() == 0


def test_it_costs_no_reset(shop, open_pool):
    pool = open_pool(shop.connection_string())
    ids = set()
    for _ in range(3):
        with pool.acquire() as conn:
            assert conn.cursor().primaryKeys("items").fetchone().column_name == "id"
            assert conn.getinfo(forebay.SQL_DBMS_NAME)
            ids.add(conn.id)
    assert (len(ids), pool.stats().resets) == (1, 0)


@pytest.mark.parametrize("name", ["x' or '1'='1", 'x" or 1 -- ', "x\\", "'" * 200])
def test_a_name_stays_text(shop, open_pool, name):
    with open_pool(shop.connection_string()).acquire() as conn:
        cursor = conn.cursor()
        for call in (cursor.tables, cursor.columns, cursor.primaryKeys, cursor.statistics):
            assert call(name).fetchall() == [], call
        assert shop.name != "mariadb" or cursor.rowIdColumns(name).fetchall() == []


@pytest.mark.parametrize("name", ["x" * 401, "'" * 201, "a\0b", 7])
def test_a_bad_name_is_refused(sqlite, name):
    with pytest.raises(forebay.ProgrammingError, match=r"must be a name|400 bytes"):
        forebay.connect(sqlite.connection_string()).cursor().tables(name)
