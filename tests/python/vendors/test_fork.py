"""A fork beside a thread that calls unixODBC itself."""

import os
import subprocess
import sys

# unixODBC holds the lock on its lists while a driver makes its environment.
PROGRAM = """
import contextlib, os, sys, threading
import forebay, pyodbc

def connect():
    with contextlib.suppress(pyodbc.Error):
        pyodbc.connect(sys.argv[1])

thread = threading.Thread(target=connect)
thread.start()
with open(os.environ["MOCK_GATE"], "w"):
    if os.fork() == 0:
        try:
            with forebay.Pool(sys.argv[2], timeout=10).acquire() as conn:
                print(conn.execute("select 6 * 7").fetchval(), flush=True)
            print(pyodbc.connect(sys.argv[2]).execute("select 7").fetchval(), flush=True)
        finally:
            os._exit(0)
    os.wait()
thread.join()
"""


def test_the_child_inherits_no_held_lock(driver, sqlite, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    strings = driver("gated.so", "Gated").connection_string, sqlite.connection_string()
    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, *strings],
        env=os.environ | {"MOCK_GATE": str(gate)},
        text=True,
        timeout=60,
    )
    assert output.split() == ["42", "7"]
