"""`pool.run`: what is tried again, and that nothing is ever committed twice."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import forebay

from .helpers import numbers, value, within

CONFLICT_FUNCTION = {
    "postgresql": "create function conflict() returns int language plpgsql as "
    "$$begin raise serialization_failure; end$$",
    "mariadb": "delimiter //\ncreate function conflict() returns int "
    "begin signal sqlstate '40001'; return 0; end",
}


class Work:
    """Inserts its attempt's number, and meets `trouble` in its first attempt only."""

    def __init__(self, trouble):
        self.trouble = trouble
        self.attempts = 0

    def __call__(self, conn):
        self.attempts += 1
        conn.execute("insert into t values (?)", self.attempts)
        if self.attempts == 1:
            self.trouble(conn)
        return self.attempts


def conflict(conn):
    conn.execute("select conflict()")


@pytest.fixture
def link(server, proxy):
    server.sql("create table t (n int primary key)")
    server.sql(CONFLICT_FUNCTION[server.name])
    return proxy(server)


@pytest.fixture
def lose(link):
    def cut(conn):
        link.cut()
        conn.execute("select 1")

    return cut


@pytest.fixture(params=["conflict", "loss"])
def trouble(request, lose):
    return conflict if request.param == "conflict" else lose


@pytest.mark.parametrize("autocommit", [False, True])
def test_only_the_last_attempt_counts(server, link, open_pool, trouble, autocommit):
    pool = open_pool(link, autocommit=autocommit)
    assert pool.run(Work(trouble)) == 2
    assert numbers(server) == [2]
    with pool.acquire() as conn:
        assert conn.autocommit == autocommit


def test_the_functions_own_habits_do_not_stop_a_retry(server, link, open_pool, trouble):
    def swallows(conn):
        with contextlib.suppress(forebay.OperationalError):
            trouble(conn)

    def rolls_back(conn):
        try:
            trouble(conn)
        finally:
            conn.rollback()

    def has_a_block(conn):
        with conn:
            trouble(conn)

    pool = open_pool(link)
    for habit in swallows, rolls_back, has_a_block:
        assert pool.run(Work(habit)) == 2
        assert numbers(server) == [2]
        server.sql("delete from t")


def test_setting_the_isolation_commits_nothing(server, link, open_pool):
    work = Work(conflict)

    def isolated(conn):
        conn.execute("set transaction isolation level serializable")
        return work(conn)

    assert open_pool(link).run(isolated) == 2


def test_a_real_deadlock(server, open_pool):
    server.sql("create table t (id int primary key, n int); insert into t values (1, 0), (2, 0)")
    pool = open_pool(server, max_size=2)
    both_hold_one, attempts = threading.Barrier(2), []

    def move(first):
        def work(conn):
            attempts.append(first)
            conn.execute("update t set n = n + 1 where id = ?", first)
            if attempts.count(first) == 1:
                both_hold_one.wait(20)
            conn.execute("update t set n = n + 1 where id = ?", 3 - first)

        pool.run(work)

    with ThreadPoolExecutor() as threads:
        list(threads.map(move, [1, 2]))
    assert len(attempts) > 2
    assert numbers(server) == [2, 2]


def test_a_serialization_failure_at_commit(postgresql, open_pool):
    postgresql.sql("create table t (n int)")
    pool = open_pool(postgresql, max_size=2, isolation="serializable")
    finished = []

    def count_and_add(conn):
        conn.execute("insert into t select count(*) from t")

    def work(conn):
        count_and_add(conn)
        if not finished:
            pool.run(count_and_add)
        finished.append(True)

    pool.run(work)
    assert len(finished) == 2
    assert numbers(postgresql) == [0, 1]


def test_a_busy_sqlite_file(sqlite, open_pool):
    sqlite.sql("create table t (n int)")
    pool = open_pool(sqlite.connection_string() + ";Timeout=1", max_size=2)
    holder, attempts = pool.acquire(), []
    holder.execute("insert into t values (1)")

    def work(conn):
        attempts.append(True)
        if len(attempts) == 3:
            holder.commit()
        conn.execute("insert into t values (2)")

    pool.run(work)
    assert (len(attempts), numbers(sqlite)) == (3, [1, 2])


def test_never_after_an_unknown_commit(server, link, open_pool):
    work = Work(lambda _: link.cut_after_next_message())
    with pytest.raises(forebay.CommitUnknown):
        open_pool(link).run(work)
    assert (work.attempts, numbers(server)) == (1, [1])


def test_never_after_an_unknown_commit_that_the_function_hid(server, link, open_pool):
    def hides(conn):
        link.cut_after_next_message()
        with contextlib.suppress(forebay.CommitUnknown):
            conn.commit()

    with pytest.raises(forebay.ConnectionLost):
        open_pool(link).run(Work(hides))
    assert numbers(server) == [1]


@pytest.mark.parametrize(
    "commit",
    [
        lambda conn: conn.commit(),
        lambda conn: conn.execute("commit"),
        lambda conn: setattr(conn, "autocommit", True),
    ],
)
def test_never_after_the_function_has_committed(server, link, open_pool, trouble, commit):
    with pytest.raises(forebay.OperationalError):
        open_pool(link).run(Work(lambda conn: (commit(conn), trouble(conn))))
    assert numbers(server) == [1]


@pytest.mark.parametrize("server", ["mariadb"], indirect=True)
@pytest.mark.parametrize(
    "statement", ["create table u (n int)", "set autocommit = 1", "insert into kept values (1)"]
)
def test_never_after_what_no_rollback_undoes(server, link, open_pool, statement):
    server.sql("create table kept (n int) engine = MyISAM")
    work = Work(lambda conn: (conn.execute(statement), conflict(conn)))
    with pytest.raises(forebay.OperationalError, match="40001"):
        open_pool(link).run(work)
    assert work.attempts == 1


def test_never_for_another_connections_failure(server, link, open_pool, trouble):
    def elsewhere(_conn):
        with open_pool(link).acquire() as other:
            other.execute("select 1")
            trouble(other)

    work = Work(elsewhere)
    with pytest.raises(forebay.OperationalError):
        open_pool(server).run(work)
    assert (work.attempts, numbers(server)) == (1, [])


def test_other_failures_roll_back_and_stand(database, open_pool):
    database.sql("create table t (n int primary key)")
    pool = open_pool(database)
    for kind, trouble in [
        (forebay.IntegrityError, lambda conn: conn.execute("insert into t values (1)")),
        (ZeroDivisionError, lambda _: 1 / 0),
    ]:
        work = Work(trouble)
        with pytest.raises(kind):
            pool.run(work)
        assert (work.attempts, numbers(database), pool.stats().in_use) == (1, [], 0)


def test_it_gives_up_at_the_deadline(link, open_pool):
    pool, attempts = open_pool(link), []
    with within(5), pytest.raises(forebay.OperationalError) as caught:
        pool.run(lambda conn: (attempts.append(True), conflict(conn)), timeout=1)
    assert "40001" in (caught.value.sqlstate, getattr(caught.value.__cause__, "sqlstate", None))
    assert 1 < len(attempts) < 100


def test_a_timeout_names_the_caller_that_holds_the_connection(sqlite, open_pool):
    pool = open_pool(sqlite)
    with pytest.raises(forebay.PoolTimeout, match=r"test_run\.py"):
        pool.run(lambda _: pool.run(print, timeout=0))


def test_it_takes_the_keywords_of_acquire(sqlite, open_pool):
    pool = open_pool(sqlite)
    assert pool.run(lambda conn: conn.unmatched_labels, labels={"a": "b"}) == {"a": "b"}
    assert pool.run(lambda conn: value(conn, "select 7"), timeout=-1) == 7


def test_a_function_that_would_not_run_is_refused(sqlite, open_pool):
    async def coroutine(_conn):
        pass

    def generator(_conn):
        yield

    pool = open_pool(sqlite)
    for function in None, coroutine, generator:
        with pytest.raises(TypeError):
            pool.run(function)
