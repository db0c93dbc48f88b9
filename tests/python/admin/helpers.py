"""A program to watch, in a process of its own, and a client of its listener."""

import http.client
import json
import re
import socket
import subprocess
import sys
import textwrap
from typing import NamedTuple

from support.waiting import wait_until

TOKEN = "test-token"
MEMORY = "DRIVER=SQLite3;DATABASE=:memory:"

# Runs each line's source, and answers with `result` or the exception.
INTERPRETER = """
import json, os, signal, sys, threading, time, forebay
names = dict(globals())
for line in sys.stdin:
    source, values = json.loads(line)
    names.update(values, result=None)
    try:
        exec(source, names)
        answer = [names["result"], None]
    except Exception as error:
        answer = [None, f"{type(error).__name__}: {error}"]
    print(json.dumps(answer), flush=True)
"""


class ProgramError(Exception):
    pass


class Program:
    def __init__(self, **popen):
        command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", INTERPRETER]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, text=True, **pipes, **popen)
        self.pid = self.process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def run(self, source, **values):
        line = json.dumps([textwrap.dedent(source), values], default=str)
        print(line, file=self.process.stdin, flush=True)
        result, error = json.loads(self.process.stdout.readline())
        if error:
            raise ProgramError(error)
        return result

    def get(self, expression, **values):
        return self.run(f"result = {expression}", **values)

    def open(self, target, name="orders", wait=True, **options):
        text = target if isinstance(target, str) else target.connection_string()
        self.run(
            "pool = forebay.Pool(text, **options)", text=text, options=options | {"name": name}
        )
        if wait:
            self.run("pool.wait_ready()")

    def serve(self, listen="127.0.0.1:0", token=TOKEN, **options):
        self.run(
            "listener = forebay.serve(*given, **options)", given=[listen, token], options=options
        )
        return Client(*self.get("listener.url, listener.token"))


class Response(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    def __init__(self, url, token=TOKEN):
        self.address = url.removeprefix("http://")
        self.port = int(self.address.rpartition(":")[2])
        self.token = token

    def request(self, path, method="GET", body=None, **headers):
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        connection = http.client.HTTPConnection(self.address, timeout=20)
        try:
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, data, {k: v for k, v in headers.items() if v})
            response = connection.getresponse()
            return Response(response.status, response.read().decode(), response.headers)
        finally:
            connection.close()

    def api(self, path, method="GET", body=None):
        response = self.request(f"/api/{path}", method, body)
        assert response.status in (200, 201), response.text
        return response.json

    def readiness(self):
        """The status code, or None while nothing listens."""
        try:
            return self.request("/health/ready", Authorization=None).status
        except ConnectionError:
            return None

    def await_readiness(self, status):
        wait_until(lambda: self.readiness() == status, timeout=30)

    def pids(self):
        return {process["pid"] for process in self.api("pools")["processes"]}

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        lines = re.findall(rf"^{name}\{{(.*)\}} (\S+)$", self.request("/metrics").text, re.M)
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        values = [float(value) for has, value in lines if all(each in has for each in wanted)]
        assert values, f"no sample of {name}"
        return sum(values)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)
