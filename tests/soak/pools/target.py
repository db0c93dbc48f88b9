"""The databases under the soak, and the pools that lead to each."""

import dataclasses
import os
import tempfile
from pathlib import Path
from unittest import mock

import forebay
from support.etcd import Etcd
from support.patroni import Patroni
from support.pgbouncer import PgBouncer
from support.proxy import Proxy
from support.server import Daemon
from support.servers import MariaDB, PostgreSQL
from support.sqlite import SQLite

from ..transfers.bank import open_accounts
from .drop_in import DropInWorker
from .labels import LabelWorker
from .logins import LoginWorker, create_users
from .worker import Worker


class QuickLogins(PostgreSQL):
    """Uses MD5 for SCRAM, which would fill both cores whenever all the pools reconnect."""

    def _install_command(self):
        command = super()._install_command()
        rules = self.folder / "hba.conf"
        rules.write_text(rules.read_text().replace("scram-sha-256", "md5"))
        return command

    def _server_command(self):
        return [*super()._server_command(), "--password_encryption=md5"]


@dataclasses.dataclass
class Route:
    """A pool in the configuration file, and the kind of worker that borrows from it, if any."""

    name: str
    dialect: str
    worker: type | None
    options: dict

    @property
    def pool(self):
        return forebay.get_pool(self.name)


class Target:
    def __init__(self, name, database, dialect):
        self.name = name
        self.database = database
        self.dialect = dialect
        self.routes = []
        open_accounts(database)
        database.sql("create table shadowed (mark int)")

    def add_route(self, feature, way, worker=Worker, **options):
        options["connection_string"] = way.connection_string()
        self.routes.append(Route(f"{self.name}-{feature}", self.dialect, worker, options))
        return self.routes[-1]


class ServerTarget(Target):
    """The direct pool sees refusals. The three nodes are the server itself and two proxies."""

    def __init__(self, server, stack):
        super().__init__(server.name, server, server.name)
        create_users(server)
        self.proxy, other_proxy = (stack.enter_context(Proxy(server)) for _ in range(2))
        self.nodes = [server.address, self.proxy.address, other_proxy.address]
        self.direct = self.add_route("direct", server)
        self.add_route("proxied", self.proxy)
        self.logins = self.add_route("logins", self.proxy, LoginWorker)
        self.labelled = self.add_route("labels", server, LabelWorker, nodes=self.nodes)
        self.two_phase = self.add_route("xa", self.proxy, None, transactions="xa")


class Targets:
    """Starts them all. `stack` ends them."""

    def __init__(self, stack):
        # Servers that restart would take every core, and make calls late that no pool could help.
        cores = sorted(os.sched_getaffinity(0))
        half = ",".join(map(str, cores[len(cores) // 2 :]))
        stack.enter_context(mock.patch.object(Daemon, "launcher", ("taskset", "-c", half)))
        # Their recoveries would likewise stall the disk under SQLite, whose flush nothing can end.
        stack.enter_context(mock.patch.object(Daemon, "parent_folder", "/dev/shm"))
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="forebay-soak-")))
        self.postgresql = ServerTarget(stack.enter_context(QuickLogins()), stack)
        bouncer = stack.enter_context(PgBouncer(self.postgresql.database))
        self.postgresql.add_route("pgbouncer", bouncer)
        self.mariadb = ServerTarget(stack.enter_context(MariaDB()), stack)
        self.servers = [self.postgresql, self.mariadb]

        self.sqlite = Target("sqlite", SQLite(self.folder / "soak.db"), "sqlite")
        self.sqlite.add_route("direct", self.sqlite.database)

        cluster = stack.enter_context(Patroni(stack.enter_context(Etcd())))
        self.patroni = Target("patroni", cluster, "postgresql")
        watch = {
            "discovery": "patroni",
            "discovery_url": cluster.etcd.url,
            "service": cluster.scope,
        }
        self.patroni.add_route("direct", cluster.nodes[0], **watch)
        self.patroni.add_route("pyodbc", cluster.nodes[0], DropInWorker, drop_in=True, **watch)

        self.all = [*self.servers, self.sqlite, self.patroni]
        self.routes = [route for target in self.all for route in target.routes]
