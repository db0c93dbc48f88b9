"""Throwaway PostgreSQL and MariaDB servers.

`python3 -m support.servers -- COMMAND...` runs a command while both are up, with their connection
strings in FOREBAY_TEST_POSTGRESQL and FOREBAY_TEST_MARIADB.
"""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from .drivers import quiet_drivers
from .ports import HOST
from .server import DATABASE, MAX_CONNECTIONS, PASSWORD, USER, Server


def postgresql_program(name):
    found = list(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not found:
        raise FileNotFoundError(f"no {name} in /usr/lib/postgresql: apt-get install postgresql")
    return max(found, key=lambda path: float(path.parts[-3]))


class PostgreSQL(Server):
    name = "postgresql"
    driver = "PostgreSQL Unicode"
    account = "postgres"
    stop_signal = signal.SIGINT
    abort_signal = signal.SIGQUIT

    def _install_command(self):
        (self.folder / "hba.conf").write_text(
            "local all postgres trust\n"
            "local all all scram-sha-256\n"
            f"host all all {HOST}/32 scram-sha-256\n"
        )
        (self.folder / "hba.conf").chmod(0o644)
        options = ["--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        return [postgresql_program("initdb"), *options, self.folder / "data"]

    def _server_command(self):
        settings = {
            "listen_addresses": HOST,
            "port": self.port,
            "unix_socket_directories": self.folder,
            "hba_file": self.folder / "hba.conf",
            "max_connections": MAX_CONNECTIONS,
            "max_prepared_transactions": MAX_CONNECTIONS,
            "fsync": "on" if self.fsync else "off",
            # The default leaves files in /dev/shm after a kill.
            "dynamic_shared_memory_type": "mmap",
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        return [postgresql_program("postgres"), "-D", self.folder / "data", *options]

    def _client_command(self, database):
        return [
            postgresql_program("psql"),
            *("--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--field-separator=\t"),
            *("--set=ON_ERROR_STOP=1", "--pset=null=NULL", "--username=postgres"),
            f"--dbname=dbname={database or 'postgres'} client_encoding=UTF8",
            f"--host={self.folder}",
            f"--port={self.port}",
        ]

    def _socket_keywords(self):
        return f"SERVER={self.folder};PORT={self.port}"

    def _provision(self):
        self.sql(
            f"create role {USER} superuser login password '{PASSWORD}';"
            f"create database {DATABASE} owner {USER};",
            database=None,
        )

    def _cleaning_sql(self):
        return f"""
            select pg_terminate_backend(pid) from pg_stat_activity
                where datname = '{DATABASE}' and backend_type = 'client backend'
                and pid <> pg_backend_pid();
            drop schema if exists public cascade;
            create schema public;
            grant all on schema public to public;
        """


class MariaDB(Server):
    name = "mariadb"
    driver = "MariaDB Unicode"
    account = "mysql"
    stop_signal = signal.SIGTERM
    abort_signal = signal.SIGKILL

    def _storage_options(self):
        return [
            "--no-defaults",
            f"--datadir={self.folder / 'data'}",
            f"--tmpdir={self.folder}",
            "--innodb-log-file-size=16M",
            "--skip-name-resolve",
        ]

    def _install_command(self):
        options = ["--auth-root-authentication-method=normal", "--skip-test-db"]
        return ["mariadb-install-db", *self._storage_options(), *options]

    def _server_command(self):
        return [
            "/usr/sbin/mariadbd",
            *self._storage_options(),
            f"--bind-address={HOST}",
            f"--port={self.port}",
            f"--socket={self.folder / 'socket'}",
            f"--max-connections={MAX_CONNECTIONS}",
            "--character-set-server=utf8mb4",
            # 2 still hands each commit to the kernel before it is acknowledged.
            f"--innodb-flush-log-at-trx-commit={1 if self.fsync else 2}",
            f"--debug-no-sync={0 if self.fsync else 1}",
        ]

    def _client_command(self, database):
        return [
            "mariadb",
            *("--no-defaults", "--batch", "--skip-column-names", "--user=root"),
            "--default-character-set=utf8mb4",
            f"--socket={self.folder / 'socket'}",
            f"--database={database or 'mysql'}",
        ]

    def _socket_keywords(self):
        return f"SOCKET={self.folder / 'socket'}"

    def _provision(self):
        # Root has no password, so it keeps only the socket, in a folder closed to other users.
        self.sql(
            "delete from global_priv where user = 'root' and host <> 'localhost';"
            "flush privileges;"
            f"create user {USER} identified by '{PASSWORD}';"
            f"grant all on *.* to {USER} with grant option;"
            f"create database {DATABASE};",
            database=None,
        )

    def _cleaning_sql(self):
        return f"kill user {USER}; drop database {DATABASE}; create database {DATABASE};"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="+")
    command = parser.parse_args().command
    with contextlib.ExitStack() as stack:
        stack.enter_context(quiet_drivers())
        for kind in (PostgreSQL, MariaDB):
            server = stack.enter_context(kind())
            os.environ[f"FOREBAY_TEST_{server.name.upper()}"] = server.connection_string()
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
