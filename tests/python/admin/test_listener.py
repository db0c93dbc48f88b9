import contextlib
import socket
import stat
import time
from pathlib import Path

import pytest

from .helpers import MEMORY, TOKEN, Client, ProgramError

HEADERS = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
POST = f"POST /api/pools/x/purge HTTP/1.1\r\n{HEADERS}".encode()


def test_all_but_health_needs_the_token(client):
    for path in "/health/live", "/health/ready":
        assert client.request(path, Authorization=None).status == 200
    for path in "/", "/metrics", "/api/pools", "/api/events", "/nothing":
        for header in None, "Bearer", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}x", f"Basic {TOKEN}":
            response = client.request(path, Authorization=header)
            assert (response.status, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert client.request("/api/pools", "POST", {}, Authorization=None).status == 401
    assert client.request("/metrics", Authorization=f"bearer  {TOKEN}").status == 200
    assert client.request("/nothing").status == 404
    assert client.request("/metrics", "POST").status == 405


def test_the_page_may_load_nothing_from_elsewhere(client):
    page = client.request("/")
    assert (page.status, page.text) == (200, client.request("/", Authorization=None).text)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]


def test_a_token_is_generated_and_not_shown(program):
    first, second = program.serve(token=None), program.serve(token=None)
    assert first.token != second.token
    assert len(first.token) >= 32
    assert second.request("/metrics").status == 200
    assert second.token not in program.get("repr(listener)")


def test_host_and_origin_are_checked(program):
    client = program.serve(hosts=["App.Internal"])
    for host in "localhost", f"localhost:{client.port}", "[::1]:1", "app.internal:443":
        assert client.request("/metrics", Host=host).status == 200
    for host in "other.example", "localhost.other.example", "192.0.2.1", "a b":
        assert client.request("/metrics", Host=host).status == 403
        assert client.request("/health/live", Host=host).status == 403
    assert client.request("/metrics", Origin=f"http://{client.address}").status == 200
    for origin in "http://other.example", "null", "http://127.0.0.1:1":
        assert client.request("/metrics", Origin=origin).status == 403


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"GET /health/live HTTP/1.0\r\n\r\n", 200),
        (b"nonsense\r\n\r\n", 400),
        (b"GET /" + b"x" * 9000 + b" HTTP/1.1\r\n\r\n", 414),
        (b"GET /health/live HTTP/1.1\r\n" + b"A: b\r\n" * 20_000 + b"\r\n", 400),
        (b"GET /health/live HTTP/1.1\r\nRange: bytes=" + b"-," * 4000 + b"\r\n\r\n", 416),
        (POST + b"Content-Length: 99999999999\r\n\r\n", 413),
        (b"POST /health/live HTTP/1.1\r\nContent-Length: 9\r\n\r\n", 405),
        (POST + b"\r\n", 404),
        (
            POST
            + b"Transfer-Encoding: chunked\r\n\r\n"
            + (b"400\r\n" + b"x" * 1024 + b"\r\n") * 200,
            400,
        ),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_odd_requests_are_answered_at_once(client, sent, status):
    with client.connect() as connection:
        connection.sendall(sent)
        assert connection.recv(12) == b"HTTP/1.1 %d" % status
    assert client.readiness() == 200


def test_bad_bodies_are_refused(client):
    for body in "{", "[]", '{"a":' * 5000 + "1" + "}" * 5000, b'{"name":"\xff"}', '{"name": 1}':
        assert client.request("/api/pools", "POST", body).status == 400
    assert client.request("/api/pools", "POST", "x" * 70_000).status == 413


def test_slow_clients_keep_nobody_out_and_are_dropped(client):
    with contextlib.ExitStack() as stack:
        slow = [stack.enter_context(client.connect()) for _ in range(300)]
        assert client.readiness() == 200
        began = time.monotonic()
        with pytest.raises(ConnectionError):
            while time.monotonic() - began < 15:
                slow[-1].sendall(b"G")
                time.sleep(0.1)


def test_a_port_in_use_is_an_error(program, client, start):
    with pytest.raises(ProgramError, match="already in use"):
        program.serve(client.address)
    with pytest.raises(ProgramError, match="in use by another"):
        start().serve(client.address, "another-token")
    with pytest.raises(ProgramError, match="in use by another"):
        start(start_new_session=True).serve(client.address)
    other = socket.create_server(("127.0.0.1", 0), reuse_port=True)
    with other, pytest.raises(ProgramError, match="already in use"):
        program.serve(other.getsockname()[1])


def test_closing_frees_the_port(program, client):
    assert client.readiness() == 200
    program.run("listener.close(); listener.close()")
    assert client.readiness() is None
    assert program.serve(client.address).readiness() == 200


@pytest.mark.parametrize(
    "options",
    [{"listen": "x"}, {"listen": ":70000"}, {"token": ""}, {"token": "a b"}, {"hosts": ["a/b"]}],
)
def test_bad_options_are_named(program, options):
    with pytest.raises(ProgramError, match=f"ProgrammingError.*`{next(iter(options))}`"):
        program.serve(**options)


def test_signals_are_left_alone(program):
    def dispositions():
        lines = Path(f"/proc/{program.pid}/status").read_text().splitlines()
        return [line for line in lines if line.startswith(("SigIgn", "SigBlk"))]

    program.run("signal.signal(signal.SIGPIPE, signal.SIG_DFL)")
    before = dispositions()
    client = program.serve()
    for _ in range(20):
        with client.connect() as connection:
            connection.sendall(b"GET /health/ready HTTP/1.0\r\n\r\n")
    assert client.readiness() == 200
    assert dispositions() == before


def test_children_hold_no_socket(program, client):
    with client.connect():
        assert client.readiness() == 200
        counts = program.run("""
            import subprocess
            count = "ls -l /proc/$PPID/fd /proc/$$/fd | grep -c socket; true"
            spawned = subprocess.check_output("ls -l /proc/$$/fd", shell=True, close_fds=False)
            if (child := os.fork()) == 0:
                os._exit(int(subprocess.check_output(count, shell=True)))
            result = spawned.count(b"socket"), os.waitpid(child, 0)[1]
        """)
    assert counts == [0, 0]
    assert client.readiness() == 200


def test_exit_is_clean_under_requests(program, client):
    program.open(MEMORY)
    with client.connect() as slow:
        slow.sendall(b"GET /health")
        program.process.stdin.close()
        program.process.stdin = None
        with contextlib.suppress(Exception):
            while program.process.poll() is None:
                client.request("/metrics")
    assert program.process.wait(20) == 0


def test_the_file_starts_changes_and_stops_it(program, tmp_path, address):
    file = tmp_path / "app.toml"

    def load(text):
        file.write_text(f'[pools.orders]\nconnection_string = "{MEMORY}"\n{text}')
        program.run("forebay.load(file)", file=file)

    load(f'[admin]\nlisten = "{address}"\ntoken_file = "token"')
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600
    client = Client(address, (tmp_path / "token").read_text())
    assert program.get("[each.token for each in forebay.listeners()]") == [client.token]
    with pytest.raises(ProgramError, match=r"line 5.*`listen`"):
        load('max_size = 3\n[admin]\nlisten = "nowhere"')
    assert client.api("pools/orders")["settings"][6] == {
        "name": "max_size",
        "value": "10",
        "is_set": False,
        "editable": True,
        "hidden": False,
    }
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfnew-token\r\n")
    load(f'[admin]\nlisten = "{address}"\ntoken_file = "token"')
    assert client.request("/metrics").status == 401
    assert Client(address, "new-token").request("/metrics").status == 200
    load("")
    assert client.readiness() is None
    program.run("os.environ['FOREBAY_ADMIN_LISTEN'] = 'off'")
    load(f'[admin]\nlisten = "{address}"')
    assert client.readiness() is None
