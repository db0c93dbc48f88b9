"""Promises 1 and 2 for a borrower that takes the raw SQLHDBC, which only C can."""

import contextlib
import ctypes
from ctypes import byref, c_int64, c_uint64, c_void_p

import pytest

import forebay

from .helpers import SERIAL, borrow, numbers

LEAVES_NO_STATE = 1
HANDLE_STMT = 3
ATTR_AUTOCOMMIT = 102
ATTR_TXN_ISOLATION = 108
SERIALIZABLE = 8

# The module's own handle finds the symbols of the library that it has loaded.
library = ctypes.CDLL(forebay._native.__file__)
odbc = ctypes.CDLL("libodbc.so.2")


class Raw:
    def __init__(self, pool, flags=0):
        self.conn, self.hdbc = c_uint64(), c_void_p()
        assert library.forebay_acquire(c_uint64(pool._handle), None, byref(self.conn), None) == 0
        assert library.forebay_conn_odbc(self.conn, flags, byref(self.hdbc), None) == 0

    def runs(self, sql):
        statement = c_void_p()
        odbc.SQLAllocHandle(HANDLE_STMT, self.hdbc, byref(statement))
        result = ctypes.c_short(odbc.SQLExecDirect(statement, sql.encode(), len(sql))).value
        odbc.SQLFreeHandle(HANDLE_STMT, statement)
        return result >= 0

    def set(self, attribute, value):
        assert odbc.SQLSetConnectAttr(self.hdbc, attribute, c_void_p(value), 0) & 0xFFFF == 0

    def commits(self):
        return library.forebay_commit(self.conn, c_int64(-1), None) == 0

    def close(self):
        assert library.forebay_release(self.conn, None) == 0


def raw(pool, flags=0):
    return contextlib.closing(Raw(pool, flags))


@pytest.mark.parametrize("flags", [0, LEAVES_NO_STATE])
def test_only_what_was_committed_stays(database, open_pool, flags):
    database.sql(f"create table t (id {SERIAL[database.name]}, n int)")
    pool = open_pool(database)
    borrow(pool, "insert into t (n) values (1)")
    with raw(pool, flags) as conn:
        assert conn.runs("insert into t (n) values (2)")
        assert conn.commits()
        assert conn.runs("insert into t (n) values (3)")
    borrow(pool, "insert into t (n) values (4)")
    assert numbers(database) == [1, 2, 4]
    assert pool.stats().resets == (0 if flags else 1)


@pytest.mark.parametrize("flags", [0, LEAVES_NO_STATE])
@pytest.mark.parametrize("autocommit", [False, True])
def test_autocommit_is_put_back(database, open_pool, autocommit, flags):
    database.sql("create table t (n int)")
    pool = open_pool(database, autocommit=autocommit)
    with raw(pool, flags) as conn:
        conn.set(ATTR_AUTOCOMMIT, int(not autocommit))
        assert conn.runs("insert into t values (1)")
    with contextlib.closing(pool.acquire()) as conn:
        conn.execute("insert into t values (2)")
    assert numbers(database) == [2 if autocommit else 1]


def test_a_commit_after_an_unseen_error_fails(postgresql, open_pool):
    with raw(open_pool(postgresql)) as conn:
        assert not conn.runs("select 1 / 0")
        assert not conn.commits()


def test_each_borrower_can_set_the_isolation_level(postgresql, open_pool):
    pool = open_pool(postgresql)
    check = "select 1 / (current_setting('transaction_isolation') = 'serializable')::int"
    for _ in range(2):
        with raw(pool) as conn:
            conn.set(ATTR_TXN_ISOLATION, SERIALIZABLE)
            assert conn.runs(check)
        assert borrow(pool, "show transaction_isolation") == "read committed"
