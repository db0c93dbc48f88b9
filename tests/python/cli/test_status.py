"""`status` and `top`, on this process's listener."""

import contextlib
import json
import signal
import threading

import pytest

import forebay
from support import hostile
from support.command import Terminal, forebay_command, result_of


@pytest.fixture
def listener():
    with contextlib.closing(forebay.serve(listen="127.0.0.1:0")) as serving:
        yield serving


@pytest.fixture
def variables(listener):
    return {"FOREBAY_ADMIN_URL": listener.url, "FOREBAY_ADMIN_TOKEN": listener.token}


@pytest.fixture
def pool(sqlite):
    # With one to spare, or a probe would open it at a moment of its own.
    with forebay.Pool(sqlite.connection_string(), name="a/b é", min_size=2, max_size=4) as opened:
        opened.wait_ready()
        yield opened


def test_status(pool, variables):
    with pool.acquire() as conn:
        done = forebay_command("status", "--pool", pool.name, **variables)
        words = [line.split() for line in done.stdout.splitlines()]
        assert (done.returncode, words[0][0]) == (0, "Ready.")
        assert words[3][:6] == ["a/b", "é", "ready", "1", "1", "4"]
        assert words[6][0] == str(conn.id)
        assert "test_status.py:" in words[6][-1]
    code, result = result_of("status", **variables)
    assert (code, result["in_doubt"]) == (0, [])
    assert pool.name in [each["name"] for each in result["pools"]]
    assert result_of("status", "--pool", "other", **variables)[0] == 2


def test_a_pool_that_is_not_ready(postgresql, pool, variables):
    with hostile.refusing() as nobody:
        string = postgresql.connection_string(port=nobody.port)
        with forebay.Pool(string, name="lost"):
            done = forebay_command("status", **variables)
            assert result_of("status", "--pool", pool.name, **variables)[0] == 0
            code, frame = result_of("top", "--count=1", "--interval=0.01", **variables)
    assert (done.returncode, code, frame["pools"][0]["name"]) == (1, 1, "lost")
    assert done.stdout.startswith("NOT READY")
    assert "Connection refused" in done.stdout
    assert postgresql.password not in done.stdout


def test_where_the_token_comes_from(listener, tmp_path):
    file = tmp_path / "token"
    file.write_text(f"\ufeff{listener.token}\r\n")
    address = listener.url.removeprefix("http://")
    assert result_of("status", address, "--token-file", file)[0] == 0
    assert result_of("status", listener.console_url)[0] == 0
    assert result_of("status", listener.url)[0] == 2
    refusal = (3, {"error": f"{address} refused the token"})
    assert result_of("status", listener.url, FOREBAY_ADMIN_TOKEN="wrong") == refusal


@pytest.mark.parametrize("kind", [hostile.refusing, hostile.closing, hostile.silent])
def test_no_listener(kind):
    with kind() as nobody:
        url = f"http://127.0.0.1:{nobody.port}#token=hunter2"
        code, result = result_of("status", url, "--timeout=0.2")
    assert code == 3
    assert "gave no answer" in result["error"]
    assert "hunter2" not in result["error"]


def test_top_gives_rates(pool, variables):
    stop = threading.Event()

    def work():
        while not stop.is_set():
            with pool.acquire():
                stop.wait(0.01)

    worker = threading.Thread(target=work)
    worker.start()
    try:
        done = forebay_command("top", "--json", "--count=2", "--interval=0.5", **variables)
    finally:
        stop.set()
        worker.join()
    _, last = map(json.loads, done.stdout.splitlines())
    rates = last["pools"][0]["rates"]
    assert 0 < rates["borrows_per_second"] < 200
    assert rates["mean_hold_seconds"] > 0.009


def test_top_gives_the_screen_back(pool, variables):
    with pool.acquire(), Terminal("top", "--interval=0.05", **variables) as terminal:
        terminal.wait_for("1/4")
        terminal.process.send_signal(signal.SIGINT)
        terminal.wait_for("\x1b[?25h\x1b[?1049l")
        assert terminal.process.wait(20) == 130
