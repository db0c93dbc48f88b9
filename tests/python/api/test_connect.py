"""`forebay.connect`, with pyodbc's meanings."""

import time

import pytest

import forebay
from support import hostile

from .helpers import SLACK, in_thread, run_script, stored_ids, value_of

INSERT = "insert into items values (?)"


@pytest.fixture
def text(database):
    database.sql("create table items (id integer primary key)")
    return database.connection_string()


def test_calls_share_a_pool_that_is_not_listed(sqlite):
    before = forebay.pools().keys()
    first = forebay.connect(sqlite.connection_string()).id
    assert in_thread(forebay.connect, sqlite.connection_string(), False).result(SLACK).id == first
    held = [forebay.connect(sqlite.connection_string()) for _ in range(30)]
    assert len({conn.id for conn in held}) == 30
    assert forebay.pools().keys() <= before


def test_with_a_connection_commits_or_rolls_back_and_stays_open(text, database):
    with forebay.connect(text) as conn:
        conn.execute(INSERT, 1)
    with pytest.raises(KeyError), conn:
        conn.execute(INSERT, 2)
        raise KeyError
    assert (stored_ids(database), value_of(conn, "select count(*) from items")) == ([1], 1)
    with conn:
        conn.execute(INSERT, 3)
        conn.close()
    assert stored_ids(database) == [1]


def test_with_a_cursor_commits_but_neither_rolls_back_nor_closes(text, database):
    conn = forebay.connect(text)
    with conn.cursor() as cursor:
        cursor.execute(INSERT, 1)
    with pytest.raises(KeyError), cursor:
        cursor.execute(INSERT, 2)
        raise KeyError
    assert (stored_ids(database), value_of(cursor, "select count(*) from items")) == ([1], 2)


def test_autocommit_and_readonly_are_for_that_call_alone(text, database):
    forebay.connect(text, autocommit=True).execute(INSERT, 1)
    forebay.connect(text).execute(INSERT, 2)
    with pytest.raises(forebay.DatabaseError, match=r"(?i)read.?only"):
        forebay.connect(text, readonly=True).execute(INSERT, 3)
    assert stored_ids(database) == [1]


@pytest.mark.parametrize(("peer", "timeout"), [(hostile.refusing, 60), (hostile.silent, 0.1)])
def test_a_failed_connect_raises_in_time(server, peer, timeout):
    with peer() as nobody:
        start = time.monotonic()
        with pytest.raises(forebay.OperationalError):
            forebay.connect(server.connection_string(port=nobody.port), timeout=timeout)
        assert time.monotonic() - start < SLACK


def test_ctrl_c_ends_a_slow_connect(postgresql):
    program = """
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        start = time.monotonic()
        try:
            forebay.connect(sys.argv[1], timeout=60)
        except KeyboardInterrupt:
            print(time.monotonic() - start)
    """
    with hostile.silent() as nobody:
        (taken,) = run_script(program, postgresql.connection_string(port=nobody.port))
    assert float(taken) < SLACK


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({}, TypeError, "connection_string must be a str"),
        ({"connection_string": "DSN=a\0"}, forebay.ProgrammingError, "NUL"),
        ({"connection_string": "DRIVER=Absent"}, forebay.InterfaceError, "Absent"),
        ({"connection_string": "DSN=a", "timeout": -2}, forebay.ProgrammingError, "timeout"),
    ],
)
def test_bad_arguments(arguments, kind, words):
    with pytest.raises(kind, match=words):
        forebay.connect(**arguments)
