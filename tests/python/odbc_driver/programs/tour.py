"""Prints what pyodbc gives for values, errors, transactions and the catalog."""

import datetime
import decimal
import re
import sys

import pyodbc

string, kind = sys.argv[1:]
blob = {"postgresql": "bytea", "mariadb": "longblob", "sqlite": "blob"}[kind]
text = "longtext" if kind == "mariadb" else "text"
conn = pyodbc.connect(string)
cursor = conn.cursor()


def show(sql, *parameters):
    try:
        cursor.execute(sql, *parameters)
    except pyodbc.Error as error:
        # MariaDB's own driver counts a message in bytes, which leaves stray characters after a NUL.
        print(type(error), re.sub(r"\0.*(?= \(\d+\))", "", error.args[1]))
    else:
        print(cursor.description, cursor.fetchall() if cursor.description else cursor.rowcount)


show(
    f"create table tour (id int primary key, name {text}, price numeric(10, 2), ratio float8,"
    f" born date, seen timestamp null, flag boolean, data {blob})"
)
insert = "insert into tour values (?, ?, ?, ?, ?, ?, ?, ?)"
moment = datetime.datetime(2020, 2, 29, 1, 2, 3)
row = "naïve 😀", decimal.Decimal("12.50"), 0.1 + 0.2, moment.date(), moment, True, b"\0\xff"
show(insert, 1, *row)
show(insert, 2, "é" * 100_000, *[None] * 5, bytes(range(256)) * 1000)
conn.commit()
show(insert, 3, *row)
show(insert, 1, *row)
conn.commit()
show(insert, 4, *row)
conn.rollback()
cursor.fast_executemany = kind != "sqlite"
cursor.executemany("insert into tour (id, ratio) values (?, ?)", [(n, n / 4) for n in range(5, 9)])
show("update tour set flag = null where id = 99")
show("select * from tour order by id")
show("select * from missing")
if kind != "sqlite":
    show("select 'ü😀' as größe")
    show("select * from größe")
if kind == "postgresql":
    show("do $$ begin raise notice 'grüß dich'; end $$")
    print(cursor.messages)
    show("select 1; select timestamptz '2020-01-01 00:00+02'")
    print(cursor.nextset(), cursor.fetchall(), cursor.nextset())
conn.commit()

print([row[:4] for row in cursor.tables("tour")])
print([(row.column_name, row.type_name, row.nullable) for row in cursor.columns("tour")])
print(cursor.primaryKeys("tour").fetchall(), cursor.foreignKeys("tour").fetchall())
print([row[2:9] for row in cursor.statistics("tour")], cursor.rowIdColumns("tour").fetchall())
print(cursor.getTypeInfo(pyodbc.SQL_INTEGER).fetchall())
print([conn.getinfo(name) for name in (pyodbc.SQL_DBMS_NAME, pyodbc.SQL_MAX_COLUMN_NAME_LEN)])
conn.close()
