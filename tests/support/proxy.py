"""A TCP proxy that delays, counts, freezes and cuts."""

import json
import socket
import subprocess
import sys
import threading
from pathlib import Path

from .ports import HOST


class Proxy:
    """Listens on `port`, and forwards to `target`: a server, or anything with a loopback `port`.

    It runs in a child process, so it goes on while the test holds the GIL or forks. Each method
    has taken effect when it returns. Delays are in seconds, and run over by up to a millisecond.
    """

    def __init__(self, target, delay=0.0, login_delay=0.0, host=HOST, port=0):
        self.target = target
        self._lock = threading.Lock()
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server(
            (host, port), family=family, backlog=socket.SOMAXCONN
        ) as listener:
            self.port = listener.getsockname()[1]
            self.address = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
            arguments = [str(listener.fileno()), HOST, str(target.port)]
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", Path(__file__).with_name("relay.py"), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                text=True,
                start_new_session=True,
            )
        self._command("set", delay=delay, login_delay=login_delay)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _command(self, name, **arguments):
        with self._lock:
            print(json.dumps([name, arguments]), file=self._process.stdin, flush=True)
            return json.loads(self._process.stdout.readline())

    def connection_string(self, **login):
        """The target's connection string, through the proxy."""
        return self.target.connection_string(port=self.port, **login)

    def set_delay(self, seconds):
        """Adds this much to each round trip, those of a login too."""
        self._command("set", delay=seconds)

    def set_login_delay(self, seconds):
        """Adds this much once, at the start of each new connection."""
        self._command("set", login_delay=seconds)

    @property
    def round_trips(self):
        """How often the server has answered after the client spoke, over all connections."""
        return self._command("counts")["round_trips"]

    @property
    def connections(self):
        """How many connections have been accepted."""
        return self._command("counts")["connections"]

    @property
    def open_connections(self):
        return self._command("counts")["open_connections"]

    def reset_counts(self):
        self._command("set", round_trips=0, connections=0)

    def freeze(self, existing_only=False):
        """Holds back data and hang-ups in both directions. The kernel still acknowledges."""
        self._command("freeze", existing_only=existing_only)

    def thaw(self):
        """Delivers what was held back, and goes on."""
        self._command("thaw")

    def cut(self):
        """Closes every open connection, at both ends. New ones work."""
        self._command("cut")

    def cut_after_next_message(self, containing=""):
        """Forwards the next client message, then closes that connection in place of the reply.

        The server has therefore done the work, and the client cannot know. With `containing`, it
        waits for a message that holds that text, in any letter case.
        """
        self._command("cut_after_next_message", containing=containing)

    def amend_once(self, old, new):
        """Replaces the next `old` that passes with `new`, which must be as long."""
        self._command("set", amendment=[old, new])

    def close(self):
        self._process.kill()
        self._process.wait()
        self._process.stdin.close()
        self._process.stdout.close()
