"""The same programs on pyodbc and on Forebay: the module and its connections."""

import os
import struct
import subprocess
import sys

import pyodbc
import pytest

import forebay
from forebay._converters import _as_offset_struct

ISOLATION = {"postgresql": "show transaction_isolation", "mariadb": "select @@tx_isolation"}


def isolation_of(server, conn):
    return conn.execute(ISOLATION[server.name]).fetchval().lower().replace("-", " ")


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_every_name_is_there():
    assert public(pyodbc) - public(forebay) == set()
    assert public(pyodbc.Connection) - public(forebay.Connection) == {"hdbc"}
    assert public(pyodbc.Cursor) - public(forebay.Cursor) == {"hstmt"}
    for name in public(pyodbc) - {"pooling"}:
        if isinstance(getattr(pyodbc, name), int | str):
            assert getattr(forebay, name) == getattr(pyodbc, name), name


def test_drivers():
    assert forebay.drivers() == pyodbc.drivers()
    assert "SQLite3" in forebay.drivers()


def test_data_sources(tmp_path):
    (tmp_path / "odbc.ini").write_text("[shop]\nDriver = SQLite3\nDatabase = shop.db\n")
    source = "import forebay, pyodbc; print(forebay.dataSources(), pyodbc.dataSources())"
    variables = os.environ | {"ODBCINI": str(tmp_path / "odbc.ini")}
    printed = subprocess.check_output([sys.executable, "-c", source], env=variables, text=True)
    assert printed.count("'shop': 'SQLite3'") == 2


def test_connect_with_keywords(server):
    driver = server.connection_string().split(";")[0].split("=")[1].strip("{}")
    keywords = {"driver": "{" + driver + "}", "host": server.host, "port": server.port}
    keywords |= {"database": server.database, "user": server.user, "encoding": "utf-16le"}
    caught = "Error"
    for module in (pyodbc, forebay):
        conn = module.connect(password=server.password, autocommit=True, timeout=9, **keywords)
        assert (conn.execute("select 7").fetchval(), conn.autocommit) == (7, True)
        conn.close()
        with pytest.raises(getattr(module, caught)) as raised:
            module.connect(password="wrong", **keywords)
        caught = raised.type.__name__


def test_a_keyword_stays_text(server):
    password = "a;b}{c+%41=d"
    role = "keyed" if server.name == "postgresql" else f"keyed@'{server.host}'"
    if server.name == "postgresql":
        server.sql(f"create user keyed password '{password}'")
    else:
        server.sql(f"create user {role} identified by '{password}'")
        server.sql(f"grant select on {server.database}.* to {role}")
    try:
        text = server.connection_string(user=None, password=None)
        conn = forebay.connect(text, user="keyed", password=password, ansi=True)
        assert conn.execute("select current_user").fetchval().startswith("keyed")
        conn.discard()
    finally:
        server.sql(f"drop user {role}")
    with pytest.raises(forebay.ProgrammingError, match="keyword"):
        forebay.connect(text, **{"a;b": "c"})


def test_attrs_before(server):
    attributes = {forebay.SQL_ATTR_TXN_ISOLATION: forebay.SQL_TXN_SERIALIZABLE}
    conn = forebay.connect(server.connection_string(), attrs_before=attributes)
    assert isolation_of(server, conn) == "serializable"
    conn.close()
    assert isolation_of(server, forebay.connect(server.connection_string())) != "serializable"
    with pytest.raises(forebay.NotSupportedError, match="1256"):
        forebay.connect(server.connection_string(), attrs_before={1256: b"token"})


def test_pooling_off_closes_the_connection(postgresql, monkeypatch):
    monkeypatch.setattr(forebay, "pooling", False)
    ids = {forebay.connect(postgresql.connection_string()).id for _ in range(3)}
    assert len(ids) == 3


def test_getinfo(agree, database):
    names = """DBMS_NAME DBMS_VER DRIVER_NAME IDENTIFIER_QUOTE_CHAR KEYWORDS ACCESSIBLE_TABLES
        PROCEDURES TXN_CAPABLE MAX_COLUMN_NAME_LEN NULL_COLLATION TXN_ISOLATION_OPTION
        STRING_FUNCTIONS OJ_CAPABILITIES MAX_IDENTIFIER_LEN"""

    def program(module, conn):
        facts = [conn.getinfo(getattr(module, "SQL_" + name)) for name in names.split()]
        with pytest.raises(module.Error):
            conn.getinfo(999)
        return [(type(fact), fact) for fact in facts], conn.searchescape

    assert agree(database, program)[1] == "\\"


def test_set_attr_isolation(agree, server):
    def program(module, conn):
        conn.set_attr(module.SQL_ATTR_TXN_ISOLATION, module.SQL_TXN_SERIALIZABLE)
        conn.rollback()
        return isolation_of(server, conn)

    assert agree(server, program) == "serializable"


def test_attributes_end_with_the_borrow(shop, open_pool):
    pool = open_pool(shop.connection_string(), isolation="repeatable_read")
    with pool.acquire() as conn:
        conn.set_attr(forebay.SQL_ATTR_TXN_ISOLATION, forebay.SQL_TXN_READ_COMMITTED)
        conn.set_attr(forebay.SQL_ATTR_ACCESS_MODE, 1)
        conn.set_attr(forebay.SQL_ATTR_ACCESS_MODE, 0)
        conn.execute("delete from orders")
        with pytest.raises(forebay.ProgrammingError, match="inside a transaction"):
            conn.set_attr(forebay.SQL_ATTR_ACCESS_MODE, 1)
        conn.rollback()
        assert shop.name == "sqlite" or isolation_of(shop, conn) == "read committed"
        conn.rollback()
        conn.set_attr(forebay.SQL_ATTR_ACCESS_MODE, True)
        conn.set_attr(forebay.SQL_ATTR_AUTOCOMMIT, 1)
        assert conn.autocommit
        with pytest.raises(forebay.DatabaseError, match=r"(?i)read.?only"):
            conn.execute("delete from items")
        conn.timeout = 5
        conn.add_output_converter(forebay.SQL_VARCHAR, len)
    with pool.acquire() as conn:
        assert (conn.autocommit, conn.timeout) == (False, 0)
        assert shop.name == "sqlite" or isolation_of(shop, conn) == "repeatable read"
        assert conn.execute("select name from items where id = 1").fetchval() == "bolt"
        assert conn.execute("delete from items").rowcount == 3


def test_a_drivers_attribute_costs_the_connection(mariadb, open_pool):
    pool = open_pool(mariadb.connection_string())
    with pool.acquire() as conn:
        for _ in range(2):  # so that it has a plan
            assert conn.execute("select database()").fetchval() == mariadb.database
        conn.set_attr(forebay.SQL_ATTR_CURRENT_CATALOG, "mysql")
        assert conn.execute("select database()").fetchval() == "mysql"
    with pool.acquire() as conn:
        assert conn.execute("select database()").fetchval() == mariadb.database


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        (forebay.SQL_ATTR_TXN_ISOLATION, 3, forebay.ProgrammingError),
        (forebay.SQL_ATTR_CURRENT_CATALOG, 1, forebay.ProgrammingError),
        (forebay.SQL_ATTR_AUTOCOMMIT, "on", forebay.ProgrammingError),
        (forebay.SQL_ATTR_ACCESS_MODE, 0, forebay.ProgrammingError),
        (forebay.SQL_ATTR_TRACEFILE, 1, forebay.NotSupportedError),
    ],
)
def test_bad_attributes(sqlite, name, value, kind):
    with pytest.raises(kind):
        forebay.connect(sqlite.connection_string(), readonly=True).set_attr(name, value)


def test_timeout(server):
    conn = forebay.connect(server.connection_string())
    conn.timeout = 0.05
    with pytest.raises(forebay.QueryTimeout):
        conn.execute("select pg_sleep(30)" if server.name == "postgresql" else "select sleep(30)")
    assert conn.timeout == 0.05


def test_output_converters(agree, shop):
    sql = "select id, name from items order by id"

    def program(module, conn):
        conn.add_output_converter(module.SQL_WVARCHAR, bytes.upper)
        conn.add_output_converter(module.SQL_VARCHAR, bytes.upper)
        seen = [[tuple(row) for row in conn.execute(sql)]]
        seen.append(conn.get_output_converter(module.SQL_VARCHAR))
        conn.remove_output_converter(module.SQL_VARCHAR)
        seen.append(conn.get_output_converter(module.SQL_VARCHAR))
        if shop.name != "sqlite":
            seen.append(conn.execute(sql).fetchone().name)
        conn.clear_output_converters()
        return [*seen, conn.execute(sql).fetchone().name]

    assert agree(shop, program)[0] == [(1, b"BOLT"), (2, b"NUT"), (3, None)]


def test_a_failing_converter_ends_the_result(sqlite):
    sqlite.sql("create table t (v text); insert into t values ('a')")
    conn = forebay.connect(sqlite.connection_string())
    conn.add_output_converter(forebay.SQL_VARCHAR, lambda _: next(iter([])))
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(conn.execute("select v from t"))


def test_a_datetimeoffset_reaches_its_converter_as_a_struct():
    packed = _as_offset_struct(b"2024-02-29 12:34:56.1234567 -03:30")
    assert struct.unpack("<6hI2h", packed) == (2024, 2, 29, 12, 34, 56, 123456700, -3, -30)


def test_encodings(agree, server):
    def program(module, conn):
        conn.setdecoding(module.SQL_CHAR, encoding="utf-8")
        conn.setdecoding(module.SQL_WCHAR, encoding="utf-8")
        conn.setencoding(encoding="utf-8")
        conn.maxwrite = 1024
        with pytest.raises(ValueError, match="codec"):
            conn.setencoding("no such")
        return conn.execute("select 'ax' where 'b' = ?", "b").fetchval(), conn.maxwrite

    assert agree(server, program) == ("ax", 1024)
