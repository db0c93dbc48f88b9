"""The life cycle that every throwaway server shares."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from .ports import HOST, reserve_port
from .waiting import wait_until

USER = "forebay"
PASSWORD = "throwaway-secret"
DATABASE = "forebay"
MAX_CONNECTIONS = 300
PATIENCE = 60

# Reads the server's current pid until our end of its pipe closes, however this process ends.
JANITOR = """
while read -r line; do pid=$line; done
if [ -n "$pid" ]; then
  pids="$pid $(head -1 "$1/data/postmaster.pid")"  # Patroni's PostgreSQL is no child of it
  kill -"$2" $pids; kill -CONT $pids; sleep 1
fi
rm -rf "$1"
"""


def run(command, **options):
    """Runs a command and gives its output; a failure carries what the command said."""
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False, **options
    )
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.strip() or done.stdout.strip()}")
    return done.stdout


def process_status(pid):
    """Gives a process's state letter and parent, or a zombie's if it is gone."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return "Z", 0
    return fields[0].decode(), int(fields[1])


def signal_all(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Daemon:
    """A program on a free loopback port, with its files in a temporary folder.

    It runs from construction until `close()`, or the end of this process.
    """

    host = HOST
    launcher = ()  # a command that starts the server and its clients, such as `taskset`
    parent_folder = None  # in place of the system's temporary one

    name: str
    account: str  # the system user that runs it in place of root
    stop_signal: signal.Signals  # a clean shutdown that does not wait for clients
    abort_signal: signal.Signals  # the quickest end that leaves nothing outside the folder

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"forebay-{self.name}-", dir=self.parent_folder))
        self._reservations = []
        self.port = self._reserve_port()
        self.address = f"{HOST}:{self.port}"
        self._process = None
        self._frozen = []
        self._janitor = subprocess.Popen(
            ["sh", "-c", JANITOR, "janitor", self.folder, str(self.abort_signal.value)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        try:
            # Popen's own `user` needs a full fork, which would run the library's fork handlers.
            self._as_account = []
            if os.geteuid() == 0:
                entry = pwd.getpwnam(self.account)
                os.chown(self.folder, entry.pw_uid, entry.pw_gid)
                ids = [f"--reuid={entry.pw_uid}", f"--regid={entry.pw_gid}", "--clear-groups"]
                self._as_account = ["setpriv", *ids]
            self._install()
            self.start()
            self._provision()
        except BaseException:
            self.close()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _reserve_port(self):
        self._reservations.append(reserve_port())
        return self._reservations[-1].getsockname()[1]

    def _run_as_account(self, *command):
        return run([*self._as_account, *command], cwd=self.folder)

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    def start(self):
        """Returns once the server answers queries. Does nothing if it is running."""
        if self.running:
            return
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [*self.launcher, *self._as_account, *self._server_command()],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._janitor.stdin.write(b"%d\n" % self._process.pid)
        wait_until(self._has_started, PATIENCE, f"{self.name} to start")

    def _has_started(self):
        if not self.running:
            log = (self.folder / "log").read_text(errors="replace")
            raise RuntimeError(f"{self.name} did not start:\n{log[-2000:]}")
        try:
            return self._answers()
        except (RuntimeError, OSError):
            return False

    def stop(self):
        """Shuts down cleanly, ending every session."""
        self._end(self.stop_signal)

    def restart(self):
        self.stop()
        self.start()

    def kill(self):
        """Ends all of the server's processes with SIGKILL. `start()` then recovers its data."""
        self.freeze()
        pids, self._frozen = self._frozen, []
        signal_all(pids, signal.SIGKILL)
        self._end(signal.SIGKILL)
        wait_until(lambda: all(process_status(pid)[0] == "Z" for pid in pids), PATIENCE)

    def freeze(self):
        """Stops all of the server's processes. The kernel still accepts connections and data."""
        if not self.running:
            return
        leaders = self._leaders()
        # The leaders stop first, so that they fork no child that the list would miss.
        signal_all(leaders, signal.SIGSTOP)
        wait_until(lambda: all(process_status(pid)[0] in "TZ" for pid in leaders), PATIENCE)
        everyone = (int(entry) for entry in os.listdir("/proc") if entry.isdigit())
        self._frozen = [*leaders, *(pid for pid in everyone if process_status(pid)[1] in leaders)]
        signal_all(self._frozen, signal.SIGSTOP)

    def _leaders(self):
        return [self._process.pid]

    def thaw(self):
        signal_all(self._frozen, signal.SIGCONT)
        self._frozen = []

    def _end(self, number):
        if self._process is None:
            return
        self.thaw()
        self._process.send_signal(number)
        self._process.wait(PATIENCE)
        self._process = None
        self._janitor.stdin.write(b"\n")

    def close(self):
        self._end(self.abort_signal)
        self._janitor.kill()
        self._janitor.communicate()
        for reservation in self._reservations:
            reservation.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class Server(Daemon):
    """A database server. The login `user` has every privilege and needs its password.

    `fsync` matters only if the machine stops: a killed server loses no acknowledged commit either
    way.
    """

    user = USER
    password = PASSWORD
    database = DATABASE

    driver: str

    def __init__(self, fsync=False):
        self.fsync = fsync
        super().__init__()

    def _install(self):
        self._run_as_account(*self._install_command())

    def _answers(self):
        return self.sql("select 1", database=None)

    def connection_string(self, user=USER, password=PASSWORD, database=DATABASE, port=None):
        """An ODBC connection string over TCP. A `user` or `password` of None is left out."""
        return self._join(f"SERVER={HOST};PORT={port or self.port}", user, password, database)

    def socket_connection_string(self, user=USER, password=PASSWORD, database=DATABASE):
        """The same over the server's Unix socket."""
        return self._join(self._socket_keywords(), user, password, database)

    def _join(self, address, user, password, database):
        parts = [f"DRIVER={self.driver}", address, f"DATABASE={database}"]
        if user is not None:
            parts.append(f"UID={user}")
        if password is not None:
            parts.append("PWD={" + password.replace("}", "}}") + "}")
        return ";".join(parts)

    def sql(self, statements, database=DATABASE):
        """Runs SQL as the administrator, in autocommit. Gives rows as tuples of text."""
        output = run([*self.launcher, *self._client_command(database)], input=statements)
        return [tuple(line.split("\t")) for line in output.splitlines()]

    def clean(self):
        """Brings the server up if need be, ends `user`'s sessions, and empties `database`."""
        self.thaw()
        self.start()
        self.sql(self._cleaning_sql())
