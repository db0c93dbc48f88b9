import signal
import subprocess
import sys
from pathlib import Path

from support.server import process_status
from support.waiting import wait_until


def can_log_in(connection_string):
    isql = ["isql", "-b", "-k", connection_string]
    return subprocess.run(isql, input=b"", capture_output=True, check=False).returncode == 0


def test_a_login_needs_its_password_over_tcp_and_the_socket(server):
    for connection_string in (server.connection_string, server.socket_connection_string):
        assert can_log_in(connection_string())
        assert not can_log_in(connection_string(password="wrong"))


def test_a_kill_loses_no_commit_and_cleaning_drops_tables(server):
    server.sql("create table kept (id int); insert into kept values (7)")
    server.kill()
    assert not can_log_in(server.connection_string())
    server.start()
    assert server.sql("select id, null from kept") == [("7", "NULL")]
    server.freeze()
    server.clean()
    assert server.sql("select 1 from information_schema.tables where table_name = 'kept'") == []


def test_a_server_goes_when_its_owner_is_killed():
    owner = (
        "import os; from support.servers import PostgreSQL; server = PostgreSQL();"
        "print(server.folder, server._process.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    tests = Path(__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", owner], cwd=tests, capture_output=True, check=False
    )
    assert done.returncode == -signal.SIGKILL
    folder, pid = done.stdout.decode().split()
    wait_until(lambda: process_status(pid)[0] == "Z" and not Path(folder).exists())
