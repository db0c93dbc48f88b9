import pytest

from support import hostile
from support.command import forebay_command, result_of

SECRET = "hunter2"


def failure_of(*arguments):
    code, result = result_of("check", *arguments)
    assert (code, result["ok"]) == (1, False)
    assert SECRET not in str(result)
    (outcome,) = result["pools"]
    return outcome["problem"], outcome["message"]


def test_a_string_that_works(database):
    done = forebay_command("check", database.connection_string())
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.lower().startswith(f"ok      connection: {database.name} ")


def test_a_missing_driver():
    problem, message = failure_of(f"DRIVER=Postgres;PWD={SECRET}")
    assert problem == "driver_missing"
    assert '"PostgreSQL Unicode"' in message
    assert "odbc-postgresql" in message


def test_a_refused_login(server):
    problem, message = failure_of(server.connection_string(password=SECRET))
    assert problem == "login_refused"
    assert server.user in message


def test_a_closed_port_is_told_without_the_wait(server):
    with hostile.refusing() as nobody:
        string = server.connection_string(password=SECRET, port=nobody.port)
        problem, message = failure_of(string, "--timeout", 600)
    assert problem == "unreachable"
    assert message.startswith("the server is unreachable: ")
    assert "127.0.0.1" in message


def test_a_silent_host(server):
    with hostile.silent() as mute:
        problem, message = failure_of(server.connection_string(port=mute.port), "--timeout", 0.3)
    assert problem == "unreachable"
    assert "no answer" in message


@pytest.mark.parametrize(
    ("target", "words"),
    [(f"postgres://app:{SECRET}@localhost/app", "is a URL"), ("missing.toml", "missing.toml")],
)
def test_a_target_that_cannot_be_read(target, words):
    problem, message = failure_of(target)
    assert problem == "invalid"
    assert words in message


def test_secrets_need_not_be_arguments(postgresql, tmp_path):
    string = postgresql.connection_string(user=None, password=None)
    check = ["check", "--user", postgresql.user]
    assert result_of(*check, string)[0] == 1
    variables = {"FOREBAY_CONNECTION_STRING": string, "FOREBAY_PASSWORD": postgresql.password}
    assert result_of(*check, **variables)[0] == 0
    file = tmp_path / "password"
    file.write_text(f"\ufeff{postgresql.password}\r\n")
    assert result_of(*check, string, "--password-file", file, FOREBAY_PASSWORD="wrong")[0] == 0


def test_each_pool_of_a_file_is_tried(postgresql, tmp_path):
    file = tmp_path / "a=b.toml"
    file.write_text(f"""
        [pools.good]
        connection_string = "DRIVER=SQLite3;DATABASE=good.db"
        [pools.lazy]
        connection_string = "{postgresql.connection_string(password=SECRET)}"
        min_size = 0
        [pools.broken]
        connection_string = "DRIVER=SQLite3;DATABASE=good.db"
        init_sql = "select * from absent"
    """)
    code, result = result_of("check", file)
    problems = {outcome["pool"]: outcome["problem"] for outcome in result["pools"]}
    assert (code, problems) == (1, {"good": None, "lazy": "login_refused", "broken": "failed"})
    text = forebay_command("check", FOREBAY_CONFIG=str(file)).stdout
    assert "FAILED  lazy: the server refused the login" in text
    assert SECRET not in text
    assert result_of("check", file, "--pool", "good")[0] == 0
    assert result_of("check", file, "--pool", "other")[0] == 2


def test_a_bad_file_is_told_by_line(tmp_path):
    file = tmp_path / "pools.toml"
    file.write_text(f'[pools.a]\npassword = "{SECRET}"\nmax_sise = 3\n')
    problem, message = failure_of(file)
    assert problem == "invalid"
    assert "line 3" in message
    assert "max_size" in message
