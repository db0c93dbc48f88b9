"""Unmodified programs print the same through Forebay as on the bare driver."""

import re
import sys
from pathlib import Path

import pytest

from .helpers import output_of, pooled

PROGRAMS = Path(__file__).with_name("programs")
ISQL = """\
create table tour (id int primary key, name varchar(40), price numeric(10, 2), born date)
insert into tour values (1, 'naïve 😀', 12.50, '2020-02-29'), (2, null, null, null)
insert into tour values (1, 'again', 1, null)
update tour set price = 2 where id = 2
select * from tour order by id
select * from missing
help tour
"""


def isql(string, _kind, env):
    printed = output_of("isql", "-3", "-b", "-v", "-c", "-d|", "-k", string, stdin=ISQL, env=env)
    return re.sub(r"\|\d{5,}\|0\|", "|the table's oid|0|", printed)


def pyodbc(string, kind, env):
    return output_of(sys.executable, PROGRAMS / "tour.py", string, kind, env=env)


def pyodbc_in_c_locale(string, kind, env):
    return pyodbc(string, kind, {**env, "LC_ALL": "C", "PYTHONIOENCODING": "utf-8"})


def php(string, _kind, env):
    return output_of("php", PROGRAMS / "tour.php", string, env=env)


def perl(string, _kind, env):
    return output_of("perl", PROGRAMS / "tour.pl", string, env=env)


@pytest.mark.parametrize("program", [isql, pyodbc, pyodbc_in_c_locale, php, perl])
def test_the_output_is_the_bare_drivers(database, registered, program):
    env = registered()
    bare = program(database.connection_string(), database.name, env)
    rows = database.sql("select id, name from tour order by id")
    assert "12.5" in bare
    database.sql("drop table tour")
    through_forebay = program(pooled(database, "Forebay"), database.name, env)
    assert through_forebay.splitlines() == bare.splitlines()
    assert database.sql("select id, name from tour order by id") == rows


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs/odbc-driver.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out == "42\n"
