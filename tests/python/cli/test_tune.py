import ctypes
import signal
from collections import Counter

import pytest

import forebay
from forebay import _native
from forebay._cli.sweep import Sample, knee_of
from forebay._cli.tune import doubts_about
from support.command import Terminal, forebay_command, result_of
from support.waiting import wait_until

QUICK = ["--sizes", "1,2", "--seconds", "0.1"]
INSERT = ["--sql", "insert into items values (?, ?)", "--param", "5..7", "--param", "007"]


def tune(database, *arguments):
    return result_of("tune", database.connection_string(), *QUICK, *arguments)


@pytest.fixture
def items(database):
    database.sql("create table items (id integer, name varchar(40))")
    return database


def test_it_rolls_back(items):
    _, result = tune(items, *INSERT)
    assert [size["size"] for size in result["sizes"]] == [1, 2]
    assert all(size["transactions"] >= 20 for size in result["sizes"])
    assert items.sql("select count(*) from items") == [("0",)]
    assert not any("not a plain" in note for note in result["notes"])


def test_it_rolls_back_in_a_pool_with_autocommit(items, tmp_path):
    file = tmp_path / "pools.toml"
    file.write_text(
        f'[pools.a]\nconnection_string = "{items.connection_string()}"\nautocommit = true\n'
    )
    assert result_of("tune", file, *QUICK, *INSERT)[1]["sizes"][0]["transactions"] > 0
    assert items.sql("select count(*) from items") == [("0",)]


def test_it_commits_when_told(items):
    _, result = tune(items, *INSERT, "--commit")
    counted = sum(size["transactions"] for size in result["sizes"])
    assert int(items.sql("select count(*) from items")[0][0]) >= counted > 0
    assert items.sql("select min(id), max(id), min(name) from items") == [("5", "7", "007")]


@pytest.mark.parametrize(
    ("name", "sql"),
    [
        ("mariadb", "truncate table items"),
        ("mariadb", "delete from loose"),
        ("mariadb", "commit"),
        ("postgresql", "delete from items; commit"),
        ("postgresql", "end"),
    ],
)
def test_what_a_rollback_cannot_undo_is_not_run(request, name, sql):
    server = request.getfixturevalue(name)
    engine = "engine = MyISAM" if name == "mariadb" else ""
    server.sql(f"create table items (id integer); create table loose (id integer) {engine};")
    server.sql("insert into items values (1); insert into loose values (1);")
    code, result = tune(server, "--sql", "delete from items", "--sql", sql)
    assert code == 2
    assert "cannot undo statement 2" in result["error"]
    assert server.sql("select count(*) from items, loose") == [("1",)]


def test_lasting_work_can_be_allowed(mariadb):
    mariadb.sql("create table items (id integer, name varchar(40)) engine = MyISAM")
    _, result = tune(mariadb, *INSERT, "--allow-lasting")
    assert "cannot undo statement 1" in result["notes"][0]
    assert mariadb.sql("select count(*) > 0 from items") == [("1",)]


def test_a_function_is_not_vouched_for(postgresql):
    postgresql.sql("create function work() returns integer language sql as 'select 1'")
    _, result = tune(postgresql, "--sql", "select work()")
    assert "Statement 1 is not a plain read or write" in result["notes"][0]


def test_it_names_and_plots_the_knee(postgresql, tmp_path):
    # The server is made eight times slower past three connections.
    file = tmp_path / "work.sql"
    file.write_bytes(
        b"\xef\xbb\xbfselect pg_sleep(case when count(*) <= 3 then 0.01 else 0.08 end)\r\n"
        b"from pg_stat_activity where usename = user;\r\n"
    )
    string = postgresql.connection_string()
    done = forebay_command("tune", string, "--sql-file", file, "--sizes=4,1,3", "--seconds=0.4")
    assert done.returncode == 0
    rows = done.stdout.splitlines()
    assert [row.split()[0] for row in rows[:4]] == ["size", "1", "knee", "4"]
    assert "█" * 10 in rows[2]
    assert "Set max_size = 3" in done.stdout
    assert "size 4" in done.stderr


def test_it_names_no_knee_while_throughput_still_grows(postgresql):
    code, result = tune(postgresql, "--sql", "select pg_sleep(0.02)", "--sizes", "1,4")
    assert (code, result["knee"], result["best"]) == (1, None, 4)
    assert all(size["p99_seconds"] >= size["p50_seconds"] > 0.019 for size in result["sizes"])


def test_a_size_that_fails_is_not_the_knee():
    def knee(*measured):
        samples = [
            Sample(size, Counter({0.001: done}), failures, seconds=1)
            for size, (done, failures) in enumerate(measured, start=1)
        ]
        return getattr(knee_of(samples), "size", None)

    assert knee((500, 0), (899, 0), (900, 0), (1000, 0)) == 3
    assert knee((500, 0), (990, 11), (950, 0), (1000, 0)) == 3
    assert knee((500, 0), (5000, 500)) == 1
    assert knee((500, 50), (500, 50)) is None


def test_a_doubtful_measurement_says_so():
    def notes(passes, cpu_seconds):
        return doubts_about([Sample(2, seconds=1, cpu_seconds=cpu_seconds, passes=passes)])

    assert notes([100, 90], 0.1) == []
    assert "size 2 differ by 40%" in notes([60, 100], 0.1)[0]
    assert "100% of this machine's processors" in notes([100, 100], 10_000)[0]


def test_failures_are_counted_and_told(postgresql):
    _, result = tune(postgresql, "--sql", "select 1 / (pg_backend_pid() - pg_backend_pid())")
    assert "statement 1 failed" in result["error"]
    postgresql.sql("create table items (id integer primary key)")
    code, result = tune(postgresql, "--sql", "insert into items values (1)", "--commit")
    assert (code, result["knee"], result["best"]) == (1, None, None)
    assert result["sizes"][1]["failures"] >= 40
    assert "duplicate key" in result["notes"][0]


def test_it_stops_at_the_servers_limit(postgresql):
    postgresql.sql("drop role if exists few; create role few login password 'p' connection limit 2")
    string = postgresql.connection_string(user="few", password="p")
    _, result = result_of("tune", string, "--sql=select 1", *QUICK, "--sizes=1,2,4", "--timeout=2")
    assert [size["size"] for size in result["sizes"]] == [1, 2]
    assert any("only 2 of 4 connections" in note for note in result["notes"])


def test_it_explains_a_refused_login(postgresql):
    code, result = result_of("tune", postgresql.connection_string(password="x"), "--sql=select 1")
    assert code == 1
    assert "the server refused the login" in result["error"]


def test_ctrl_c_stops_the_statements(postgresql):
    # Only the rehearsal is quick.
    postgresql.sql("create sequence runs")
    slow = "select pg_sleep(600 * (nextval('runs') - 1))"
    sleepers = "select 1 from pg_stat_activity where wait_event = 'PgSleep'"
    with Terminal("tune", postgresql.connection_string(), "--sql", slow, "--sizes=2,3") as terminal:
        terminal.wait_for("size 2\x1b[K")
        wait_until(lambda: len(postgresql.sql(sleepers)) == 2)
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.process.wait(20) == 130
    wait_until(lambda: not postgresql.sql(sleepers))


def test_the_clients_need_no_interpreter_lock(sqlite):
    holding_the_lock = ctypes.PyDLL(None)
    with forebay.Pool(sqlite.connection_string(), min_size=2) as pool:
        pool.wait_ready()
        clients = _native.Clients(pool._handle, [("select 1", [])], False, 2)
        clients.take()
        holding_the_lock.usleep(500_000)
        times, failures, _ = clients.take()
        wait_until(clients.finish)
    assert sum(times.values()) > 10
    assert failures == 0
