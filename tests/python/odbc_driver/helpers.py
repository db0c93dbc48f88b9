import contextlib
import subprocess

import pyodbc

from support.drivers import through_forebay

SESSION_SQL = {"postgresql": "select pg_backend_pid()", "mariadb": "select connection_id()"}


def pooled(target, driver=None, **options):
    """The connection string of a database or proxy, or a given one, through Forebay's driver."""
    bare = target if isinstance(target, str) else target.connection_string()
    keywords = "".join(f";FOREBAY_{name.upper()}={{{value}}}" for name, value in options.items())
    return through_forebay(bare, driver) + keywords


def single(target, **options):
    """With one connection, which no round trip checks: each borrower gets what the last left."""
    return pooled(target, **{"max_size": 1, "validate_after": "1h", "timeout": "20s", **options})


def connected(string, **options):
    return contextlib.closing(pyodbc.connect(string, **options))


def value(string, sql):
    with connected(string) as conn:
        return conn.execute(sql).fetchval()


def session_of(conn, server):
    return conn.execute(SESSION_SQL[server.name]).fetchval()


def output_of(*command, stdin="", env=None):
    done = subprocess.run(
        command, input=stdin.encode(), capture_output=True, env=env, timeout=60, check=False
    )
    text = (done.stdout + done.stderr).decode(errors="backslashreplace")
    assert done.returncode == 0, text
    return text
