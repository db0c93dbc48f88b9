"""Several processes behind one address."""

import os
import signal
import subprocess
import sys
import urllib.request

import pytest

from support.ports import reserve_port
from support.waiting import wait_until

from .helpers import MEMORY, TOKEN, Client

APPLICATION = """
import os, forebay
forebay.load("app.toml")
pool = forebay.get_pool("orders")

def app(environ, start_response):
    with pool.acquire() as conn:
        conn.execute("select pg_sleep(0.01)")
    start_response("200 OK", [])
    return [b"%d" % os.getpid()]
"""


@pytest.fixture(params=[[], ["--preload"]], ids=["plain", "preload"])
def gunicorn(request, postgresql, proxy, address, tmp_path):
    """Gives a function that visits the application, and the proxy before its database."""
    network = proxy(postgresql)
    (tmp_path / "app.py").write_text(APPLICATION)
    (tmp_path / "app.toml").write_text(
        f'[pools.orders]\nconnection_string = "{network.connection_string()}"\n'
        f'[admin]\nlisten = "{address}"\ntoken_file = "token"'
    )
    with reserve_port() as web:
        web.listen()
        command = [
            sys.executable,
            "-m",
            "gunicorn",
            "-w3",
            f"-bfd://{web.fileno()}",
            "--no-control-socket",
            "app:app",
        ]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = "http://{}:{}".format(*web.getsockname())
        with subprocess.Popen(
            command + request.param, cwd=tmp_path, pass_fds=[web.fileno()]
        ) as master:
            yield lambda: int(opener.open(url, timeout=30).read()), network
            master.terminate()


def test_gunicorn(gunicorn, address, tmp_path):
    visit, network = gunicorn
    visits = []

    def visit_until(count):
        wait_until(lambda: visits.append(visit()) or len(set(visits)) == count, timeout=60)
        wait_until(lambda: client.readiness() and set(visits) - dead <= client.pids())

    dead = set()
    wait_until((tmp_path / "token").exists, timeout=30)
    client = Client(address, (tmp_path / "token").read_text())
    visit_until(3)
    assert client.metric("forebay_borrows_total") == len(visits)
    assert client.api("pools/orders")["stats"]["borrows"] == len(visits)

    # Without --preload, one of these has the port.
    dead = set(visits)
    for pid in dead:
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in dead))
    visit_until(6)
    assert not dead & client.pids()
    for pid in set(visits) - dead:
        assert client.metric("forebay_borrows_total", process_pid=pid) == visits.count(pid)
    client.await_readiness(200)
    network.close()
    client.await_readiness(503)


@pytest.fixture
def workers(start, address, sqlite):
    programs = [start() for _ in range(3)]
    for program in programs:
        program.open(sqlite)
        program.serve(address)
    return programs


def test_one_unready_or_silent_worker_is_told(workers, address, postgresql):
    client, last = Client(address), workers[-1]
    assert client.readiness() == 200
    last.open(postgresql.connection_string(password="wrong"), name="other", wait=False)
    assert client.readiness() == 503
    wait_until(lambda: workers[1].get("forebay.health()['status']") == "DOWN")
    last.run("pool.close()")
    assert client.readiness() == 200
    last.process.send_signal(signal.SIGSTOP)
    os.waitpid(last.pid, os.WUNTRACED)
    assert client.request("/health/ready").json["checks"][-1]["name"] == f"process {last.pid}"
    last.process.kill()
    client.await_readiness(200)


def test_edits_reach_every_worker_and_outlive_the_leader(workers, address, start, sqlite):
    client = Client(address)
    assert client.api("pools/orders", "PATCH", {"max_size": 7})["stats"]["max_size"] == 21
    new = {
        "name": "new",
        "template": "sqlite",
        "driver": "SQLite3",
        "fields": {"database": ":memory:"},
    }
    assert len(client.api("pools", "POST", new)["pids"]) == 3
    workers[0].process.kill()
    workers[0].process.wait()
    client.await_readiness(200)
    late = start()
    late.serve(address)
    late.open(sqlite)
    wait_until(lambda: late.get("pool.stats().max_size") == 7)
    assert sorted(late.get("list(forebay.pools())")) == ["new", "orders"]
    wait_until(lambda: client.pids() == {workers[1].pid, workers[2].pid, late.pid})


def test_workers_that_load_one_file_need_no_token(start, address, tmp_path):
    (tmp_path / "app.toml").write_text(f'[pools]\n[admin]\nlisten = "{address}"')
    source = "forebay.load(path); result = forebay.listeners()[0].token"
    (token,) = {start().run(source, path=tmp_path / "app.toml") for _ in range(2)}
    assert len(Client(address, token).pids()) == 2


def test_a_child_joins_at_first_use_and_leaves_with_its_parent(program, client):
    program.open(MEMORY)
    child = program.run("""
        orders, giver = os.pipe()
        if (result := os.fork()) == 0:
            os.close(giver)
            while os.read(orders, 1):
                pool.acquire().close()
            os._exit(0)
    """)
    assert client.pids() == {program.pid}
    program.run("os.write(giver, b'x')")
    wait_until(lambda: client.pids() == {program.pid, child})
    program.run("listener.close()")
    listing = ["ls", "-l", f"/proc/{child}/fd"]
    wait_until(
        lambda: b"socket" not in subprocess.run(listing, capture_output=True, check=False).stdout
    )
    assert program.serve(client.address, TOKEN).pids() == {program.pid}
