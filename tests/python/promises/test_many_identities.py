"""Promise 8 in a pool that holds many logins."""

import os
from pathlib import Path

import pytest

import forebay
from support.waiting import wait_until

from .helpers import WHO, borrow, within

PASSWORDS = {"ann": "ann's secret", "bob": "bob;secret}", "cyd": "cyd-secret"}
ANN, BOB, CYD = ({"user": user, "password": word} for user, word in PASSWORDS.items())


@pytest.fixture
def who(server, account):
    """Makes the logins, and tells whose session a request gets."""
    for user, password in PASSWORDS.items():
        account(user, password)
    return lambda pool, **request: borrow(pool, WHO[server.name], **request).removesuffix("@%")


def id_of(pool, login):
    with pool.acquire(**login) as conn:
        return conn.id


def assert_refused(pool, **request):
    with within(5), pytest.raises(forebay.OperationalError) as refusal:
        pool.acquire(**request)
    assert refusal.value.args[0] == "28000"
    return str(refusal.value)


def test_a_full_pool_closes_the_least_recently_used(server, who, open_pool):
    pool = open_pool(server, min_size=0, max_size=2)
    ann, bob = id_of(pool, ANN), id_of(pool, BOB)
    assert who(pool, **ANN) == "ann"
    assert who(pool, **CYD) == "cyd"
    assert id_of(pool, ANN) == ann
    assert id_of(pool, BOB) != bob
    assert who(pool) == server.user


def test_max_per_identity_leaves_room_for_others(server, who, open_pool):
    pool = open_pool(server, min_size=0, max_size=3, max_per_identity=1)
    with pool.acquire(**ANN):
        with pytest.raises(forebay.PoolTimeout):
            pool.acquire(timeout=0.05, **ANN)
        assert who(pool, **BOB) == "bob"


def test_a_wrong_password_beside_right_ones(server, who, open_pool, caplog):
    pool = open_pool(server, min_size=0, max_size=4)
    ann = id_of(pool, ANN)
    message = assert_refused(pool, user="ann", password="hunter2-hunter2")
    assert "hunter2" not in f"{message} {pool!r} {pool.stats()} {caplog.text}"
    assert_refused(pool, user="ann", password=PASSWORDS["bob"])
    assert id_of(pool, ANN) == ann
    with pool.acquire(**ANN):
        assert who(pool, **ANN) == "ann"


def data_source(server):
    name = f"logins_{server.name}_{server.port}"
    entries = server.connection_string(user=None, password=None).replace(";", "\n")
    entries = entries.replace(
        "SERVER=", "Servername=" if server.name == "postgresql" else "SERVER="
    )
    user, password = ("Username", "Password") if server.name == "postgresql" else ("UID", "PWD")
    with Path(os.environ["ODBCSYSINI"], "odbc.ini").open("a") as file:
        print(f"[{name}]\n{entries}".replace("{", "").replace("}", ""), file=file)
        print(f"{user}={server.user}\n{password}={server.password}", file=file)
    return f"DSN={name}"


def test_a_request_takes_nothing_from_the_pools_own_login(
    server, who, open_pool, tmp_path, monkeypatch
):
    (tmp_path / "password").write_text(server.password)
    (tmp_path / "pgpass").write_text(f"*:*:*:*:{server.password}\n")
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    for variable in ("PGPASSWORD", "MYSQL_PWD"):
        monkeypatch.setenv(variable, server.password)
    bare = server.connection_string(user=None, password=None)
    aliases = {
        "postgresql": f";pqopt={{user={server.user} password='{server.password}'}}",
        "mariadb": f";USER={server.user};PASSWORD={server.password}",
    }
    for string, options in [
        (server.connection_string(), {}),
        (bare + aliases[server.name], {}),
        (data_source(server), {}),
        (bare, {"user": server.user, "password": server.password}),
        (bare, {"user": server.user, "password_file": str(tmp_path / "password")}),
    ]:
        pool = open_pool(string, max_size=3, **options)
        assert who(pool) == server.user
        assert who(pool, **BOB) == "bob"
        assert_refused(pool, user=server.user)
        assert_refused(pool, user=server.user, password="wrong")


def test_a_pool_with_no_login_of_its_own(server, who, open_pool):
    bare = server.connection_string(user=None, password=None)
    assert who(open_pool(bare, min_size=0), **ANN) == "ann"
    with pytest.raises(forebay.OperationalError, match="`min_size` 0"):
        open_pool(bare)


def test_principals_share_the_login_that_they_map_to(server, who, open_pool):
    principals = {"alice": ANN, "alan": ANN, "*": BOB}
    pool = open_pool(server, min_size=0, max_size=4, principals=principals)
    assert [who(pool, principal=name) for name in ("alice", "alan", "zoe")] == ["ann", "ann", "bob"]
    assert pool.stats().opened == 2


def test_labels_never_cross_identities(server, who, open_pool):
    pool = open_pool(server, min_size=0, max_size=2, closest_match=True)
    labels = {"tenant": "a"}
    pool.acquire(**ANN).close(labels=labels)
    for login, expected in [(BOB, {}), (ANN, labels), ({}, {})]:
        with pool.acquire(labels=labels, **login) as conn:
            assert conn.labels == expected


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
@pytest.mark.parametrize("made_later", [False, True])
def test_each_login_has_its_own_risky_objects(server, who, open_pool, made_later):
    view = "create view other.v as select get_lock('x', 0) as n"
    server.sql(
        "create schema other; grant select on other.* to bob;" + ("" if made_later else view)
    )
    try:
        pool = open_pool(server, max_size=3, reap_interval=0.05 if made_later else 30, **ANN)
        assert [who(pool, **login) for login in (BOB, CYD)] == ["bob", "cyd"]
        resets = pool.stats().resets

        def is_reset():
            borrow(pool, "select * from other.v", **BOB)
            return pool.stats().resets > resets

        if made_later:
            server.sql(view)
            wait_until(is_reset)
        else:
            assert is_reset()
    finally:
        server.sql("drop schema other")


def test_sqlite_has_no_logins(sqlite, open_pool):
    for target in (sqlite, "DRIVER=SQLite3;DATABASE=:memory:"):
        pool = open_pool(target)
        with within(5), pytest.raises(forebay.NotSupportedError, match="no logins"):
            pool.acquire(**ANN)
        assert borrow(pool, "select 1") == 1
