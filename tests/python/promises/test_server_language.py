"""A failed connect is understood whatever language PostgreSQL speaks."""

import pytest

import forebay
from support.servers import PostgreSQL
from support.waiting import wait_until


class GermanPostgreSQL(PostgreSQL):
    def _server_command(self):
        return ["env", "LANGUAGE=de", *super()._server_command()]


@pytest.fixture(scope="module")
def german():
    with GermanPostgreSQL() as server:
        server.sql("create user crowded password 'x' connection limit 0")
        yield server


@pytest.mark.parametrize(
    ("login", "words", "sqlstate"),
    [({"password": "wrong"}, "Passwort", "28000"), ({"database": "none"}, "Datenbank", "3D000")],
)
def test_a_refusal_fails_waiters_at_once(german, login, words, sqlstate):
    string = german.connection_string(**login)
    with forebay.Pool(string) as pool, pytest.raises(forebay.Error, match=words) as caught:
        pool.acquire(timeout=20)
    assert caught.value.sqlstate == sqlstate


def test_a_full_server_is_waited_for(german):
    with forebay.Pool(german.connection_string("crowded", "x")) as pool:
        wait_until(lambda: "zu viele" in timeout_of(pool))


def timeout_of(pool):
    with pytest.raises(forebay.PoolTimeout) as caught:
        pool.acquire(timeout=0.1)
    return str(caught.value)
