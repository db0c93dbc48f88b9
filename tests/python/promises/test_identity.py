"""Promise 8: nobody gets another's identity, and secrets stay secret."""

import logging

import pytest

import forebay
from support import hostile

from .helpers import WHO, borrow, within

AWKWARD = [
    "a;b",
    "{a}",
    "a}};b",
    "a};DRIVER=SQLite3;x={",
    "a+b%41",
    'it\'s \\ "so"',
    "x' user='postgres",
    "pä🔑",
]


def test_any_user_and_password_stay_text(server, account, open_pool):
    for number, password in enumerate(AWKWARD):
        user = "ann;DATABASE={x}'" if number % 2 else "ann"
        account(user, password)
        # The connection string has a login of its own, which the options replace.
        pool = open_pool(server, user=user, password=password)
        assert borrow(pool, WHO[server.name]).removesuffix("@%") == user
        pool.close()


def test_spaces_round_a_password(postgresql, mariadb, open_pool):
    with pytest.raises(forebay.ProgrammingError, match="ends with a space"):
        forebay.Pool(mariadb.connection_string(), password=mariadb.password + " ")
    with pytest.raises(forebay.OperationalError, match="authentication failed"):
        open_pool(postgresql, password=postgresql.password + " ")


def test_a_wrong_password_is_refused_at_once_and_not_repeated(server, open_pool, caplog):
    open_pool(server)
    secret = "hunter2-hunter2"
    caplog.set_level(logging.DEBUG)
    for string, options in [
        (server.connection_string(password=secret), {}),
        (server.connection_string(), {"password": secret}),
    ]:
        with forebay.Pool(string, **options) as pool:
            with within(5), pytest.raises(forebay.OperationalError) as refusal:
                pool.acquire(timeout=30)
            assert refusal.value.args[0] == "28000"
            assert secret not in f"{refusal.value} {pool!r} {pool.stats()} {caplog.text}"


def test_a_password_in_a_malformed_pqopt_is_not_quoted(postgresql, open_pool):
    string = postgresql.connection_string(password=None) + ";pqopt={password=top hunter2}"
    with pytest.raises(forebay.ProgrammingError, match="pqopt") as error:
        open_pool(string)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("form", [b"%s", b"%s\n", b"%s\r\n", b"\xef\xbb\xbf%s\r\n"])
def test_a_password_file_as_editors_write_it(server, open_pool, tmp_path, form):
    path = tmp_path / "password"
    path.write_bytes(form % server.password.encode())
    pool = open_pool(server.connection_string(password=None), password_file=str(path))
    assert borrow(pool, "select 1") == 1


def test_a_password_file_is_read_at_each_connect(server, account, open_pool, tmp_path):
    path = tmp_path / "password"
    path.write_text("first")
    account("ann", "first")
    pool = open_pool(server, user="ann", password_file=str(path))
    account("ann", "second")
    path.write_text("second")
    pool.acquire().discard()
    assert borrow(pool, "select 1") == 1
    assert pool.stats().opened == 2


@pytest.mark.parametrize(
    ("content", "fault"), [(None, "cannot be read"), (b"x" * 20000, "longer"), (b"x\0", "NUL")]
)
def test_a_bad_password_file(postgresql, open_pool, tmp_path, content, fault):
    path = tmp_path / "password"
    if content:
        path.write_bytes(content)
    with pytest.raises(forebay.ProgrammingError, match=fault):
        open_pool(postgresql, password_file=str(path))


def test_an_unknown_database_fails_at_once(server, open_pool):
    with within(5), pytest.raises(forebay.ProgrammingError, match="nowhere"):
        open_pool(server.connection_string(database="nowhere"))


@pytest.mark.parametrize("kind", [hostile.refusing, hostile.closing])
def test_an_unreachable_server_is_waited_for(server, kind):
    with (
        kind() as host,
        forebay.Pool(server.connection_string(port=host.port)) as pool,
        pytest.raises(forebay.PoolTimeout),
    ):
        pool.acquire(timeout=0.2)


def test_too_many_connections_is_waited_for(server, account, open_pool):
    account("ann", "secret")
    limit = {"postgresql": "connection limit 1", "mariadb": "with max_user_connections 1"}
    server.sql(f"alter user ann {limit[server.name]}")
    pool = open_pool(server, user="ann", password="secret", max_size=2)
    with pool.acquire(), pytest.raises(forebay.PoolTimeout):
        pool.acquire(timeout=0.3)
