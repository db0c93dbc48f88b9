import http.client
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.ports import HOST
from support.urls import url_of


@pytest.fixture
def port(postgresql, pytestconfig):
    """The example's port, under gunicorn. Requests queue there until a worker is up."""
    with socket.create_server((HOST, 0)) as listener:
        port = listener.getsockname()[1]
        options = ["--preload", "--workers=2", "--threads=4", "--no-control-socket"]
        options.append(f"--bind=fd://{listener.fileno()}")
        gunicorn = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options, "flask_app:app"],
            cwd=pytestconfig.rootpath / "examples",
            env=os.environ | {"DATABASE_URL": url_of(postgresql).render_as_string(False)},
            pass_fds=[listener.fileno()],
        )
    with gunicorn:
        yield port
        gunicorn.terminate()
    assert gunicorn.returncode == 0


def test_forked_workers_get_their_own_rows(port):
    def call(method, path, body=None):
        client = http.client.HTTPConnection(HOST, port, timeout=60)
        client.request(method, path, body)
        answer = json.load(client.getresponse())
        client.close()
        return answer

    def write_and_read(text):
        return call("GET", f"/notes/{call('POST', '/notes', text)['id']}")["text"]

    texts = [f"note {number}" for number in range(100)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(write_and_read, texts)) == texts
