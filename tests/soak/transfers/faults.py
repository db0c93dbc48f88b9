"""What else goes wrong beside a coordinator at work. Each is a context, which ends in repair."""

import contextlib
import signal
import sqlite3


@contextlib.contextmanager
def paused(coordinator):
    coordinator.send(signal.SIGSTOP)
    yield
    coordinator.send(signal.SIGCONT)


@contextlib.contextmanager
def killed(server):
    server.kill()
    yield
    server.start()


@contextlib.contextmanager
def moved_away(log):
    aside = log.path.with_suffix(".aside")
    # Between two writes: a file that is parted from its journal is damaged, not lost.
    with contextlib.closing(sqlite3.connect(log.path, timeout=60)) as connection:
        connection.execute("begin exclusive")
        log.path.rename(aside)
    yield
    aside.replace(log.path)


def lost(database):
    return moved_away(database) if database.name == "sqlite" else killed(database)
