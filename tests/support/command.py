"""Runs the `forebay` command."""

import json
import os
import pty
import subprocess
import sys

COMMAND = [sys.executable, "-m", "forebay"]


def environment(variables):
    return {
        name: text for name, text in os.environ.items() if not name.startswith("FOREBAY_")
    } | variables


def forebay_command(*arguments, **variables):
    """The finished process. Keywords are environment variables."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=environment(variables),
        timeout=60,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def result_of(*arguments, **variables):
    """The exit code and the JSON."""
    done = forebay_command(*arguments, "--json", **variables)
    return done.returncode, json.loads(done.stdout)


class Terminal:
    """The command on a terminal of its own."""

    def __init__(self, *arguments, **variables):
        self.screen, its_end = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], env=environment(variables), **streams
        )
        os.close(its_end)
        self.shown = b""

    def wait_for(self, text):
        while text.encode() not in self.shown:
            self.shown += os.read(self.screen, 4096)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)
