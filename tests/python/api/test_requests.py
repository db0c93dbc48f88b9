"""How identities and labels are given in Python."""

import gc
import types
import weakref

import pytest

import forebay

from .helpers import value_of

RED = {"colour": "red"}


def user_of(pool, **request):
    with pool.acquire(**request) as made_for:
        return made_for.user, made_for.password


@pytest.fixture
def logins():
    with forebay.ObjectPool(lambda request: request, min_size=0) as pool:
        yield pool


def test_user_and_password(open_pool, server):
    pool = open_pool(server.connection_string(user=None, password=None), min_size=0)
    with pool.acquire(user=server.user, password=server.password) as conn:
        assert value_of(conn, "select current_user").startswith(server.user)
    with pytest.raises(forebay.OperationalError) as caught:
        pool.acquire(user=server.user, password="wrong")
    assert caught.value.sqlstate == "28000"


@pytest.mark.parametrize("as_callable", [False, True])
def test_forms_of_principals(logins, as_callable):
    table = {"a.b": ("ann", "pw"), "c": {"user": "cy", "password": "é"}, "d": "di"}
    logins.configure(principals=table.get if as_callable else table)
    found = [user_of(logins, principal=name) for name in table]
    assert found == [("ann", "pw"), ("cy", "é"), ("di", None)]
    with pytest.raises(forebay.OperationalError, match="no login"):
        logins.acquire(principal="nobody")


def test_principals_replace_one_another(logins):
    for principals, user in ({"*": "any"}, "any"), (str.upper, "ANN"), ({"ann": "a"}, "a"):
        logins.configure(principals=principals)
        assert user_of(logins, principal="ann") == (user, None)
    for nothing in (lambda _: None), {}, None:
        logins.configure(principals={"*": "any"})
        logins.configure(principals=nothing)
        with pytest.raises(forebay.OperationalError, match="no login"):
            logins.acquire(principal="ann")


def test_a_principal_is_mapped_once_for_each_borrow(logins):
    asked = []
    logins.configure(principals=lambda name: asked.append(name) or name)
    for _ in range(3):
        user_of(logins, principal="ann")
    assert asked == ["ann"] * 3


def test_a_bad_configure_changes_no_callback(logins):
    logins.configure(principals=str.upper)
    with pytest.raises(forebay.ProgrammingError):
        logins.configure(principals=str.title, max_size="many")
    assert user_of(logins, principal="ann") == ("ANN", None)


@pytest.mark.parametrize(
    "login", [7, ("ann",), ("ann", 7), {"user": "ann", "pwd": "x"}, (None, "x")]
)
def test_bad_logins(logins, login):
    with pytest.raises(TypeError, match="login"):
        logins.configure(principals={"ann": login})
    logins.configure(principals=lambda _: login)
    with pytest.raises(TypeError, match="login"):
        logins.acquire(principal="ann")


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize(
    ("option", "asked"), [("principals", {"principal": "a"}), ("on_labels", {"labels": RED})]
)
def test_a_callbacks_exception_reaches_the_borrower(open_pool, sqlite, option, asked, kind):
    def fail(*_):
        raise raised

    raised, pool = kind(), open_pool(sqlite, max_size=1, **{option: fail})
    with pytest.raises(kind) as caught:
        pool.acquire(**asked)
    assert caught.value is raised
    assert value_of(pool.acquire(), "select 1") == 1


def test_on_labels(open_pool, postgresql):
    def set_up(conn, unmatched):
        seen.append((conn, unmatched))
        conn.execute("select set_config('my.colour', ?, false)", unmatched["colour"])

    seen, pool = [], open_pool(postgresql, max_size=1, on_labels=set_up)
    for _ in range(2):
        with pool.acquire(labels=RED) as conn:
            conn.rollback()
            assert (conn.labels, conn.unmatched_labels) == (RED, {})
            assert value_of(conn, "show my.colour") == "red"
    [(given, unmatched)] = seen
    assert (given.closed, unmatched) == (True, RED)
    pool.configure(on_labels=None)
    assert pool.acquire(labels={"colour": "blue"}).unmatched_labels == {"colour": "blue"}


def test_closing_with_labels_in_a_transaction(pool, database):
    conn = pool.acquire()
    conn.execute("insert into items values (1, 'a')")
    with pytest.raises(forebay.ProgrammingError, match="commit first"):
        conn.close(labels=RED)
    assert conn.closed
    with pool.acquire(labels=RED) as conn:
        assert (conn.labels, value_of(conn, "select count(*) from items")) == ({}, 0)


def test_closing_with_bad_labels_still_returns(local):
    with pytest.raises(TypeError, match="labels must be a dict"):
        local.close(labels=["red"])
    assert local.closed


def test_weights_and_any_mapping(logins):
    logins.configure(closest_match=True, label_weights={"size": 2.5})
    first, second = logins.acquire(), logins.acquire()
    first.close(labels=RED)
    second.close(labels={"size": "big"})
    wanted = types.MappingProxyType(RED | {"size": "big"})
    assert logins.acquire(labels=wanted).unmatched_labels == RED


@pytest.mark.parametrize(
    ("asked", "kind", "words"),
    [
        ({"user": 7}, TypeError, "user must be a str"),
        ({"user": "a", "password": b"hush"}, TypeError, "password must be a str"),
        ({"user": "a", "password": "hush\0"}, forebay.ProgrammingError, "NUL"),
        ({"user": "a", "password": "hush\ud800"}, forebay.ProgrammingError, "surrogate"),
        ({"password": "hush"}, forebay.ProgrammingError, "needs `user`"),
        ({"user": "a", "principal": "b"}, forebay.ProgrammingError, "not both"),
        ({"labels": "red"}, TypeError, "labels must be a dict"),
        ({"labels": {"a": None}}, TypeError, "value must be a str"),
        ({"labels": {1: "a"}}, TypeError, "name must be a str"),
        ({"label": RED}, TypeError, "'labels'"),
        ({"info": 1}, TypeError, "ObjectPool"),
    ],
)
def test_bad_requests(open_pool, sqlite, asked, kind, words):
    with pytest.raises(kind, match=words) as caught:
        open_pool(sqlite).acquire(**asked)
    assert "hush" not in repr(caught.value)
    assert caught.value.__context__ is None


def test_callbacks_do_not_keep_a_dropped_pool_alive(sqlite):
    class Service:
        def __init__(self):
            self.pool = forebay.Pool(
                sqlite.connection_string(), principals=self.work, on_labels=self.work
            )

        def work(self, *_):
            pass

    service = Service()
    service.pool.acquire(labels=RED).close()
    gc.collect()
    assert service.pool.acquire(labels={"a": "b"}).labels == {"a": "b"}
    alive = weakref.ref(service)
    del service
    gc.collect()
    gc.collect()
    assert alive() is None
    assert not [each for each in gc.get_objects() if type(each) is Service]
