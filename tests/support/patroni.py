"""A throwaway PostgreSQL cluster under Patroni."""

import contextlib
import json
import signal

from .ports import HOST
from .server import MAX_CONNECTIONS, PASSWORD, PATIENCE, process_status, signal_all
from .servers import PostgreSQL, postgresql_program
from .waiting import wait_until

# A crashed leader is replaced after `ttl`. A healthy one can take over 3 s to renew its lease.
TIMINGS = {"ttl": 7, "loop_wait": 1, "retry_timeout": 2}


class PatroniNode(PostgreSQL):
    """Patroni and its PostgreSQL. Faults strike both."""

    def __init__(self, cluster):
        self._cluster = cluster
        super().__init__()

    def _install(self):
        self.member = f"node{self.port}"
        api = f"{HOST}:{self._reserve_port()}"
        parameters = {
            "max_connections": MAX_CONNECTIONS,
            "fsync": "off",
            "shared_buffers": "16MB",
            "dynamic_shared_memory_type": "mmap",
            "wal_retrieve_retry_interval": "100ms",
        }
        configuration = {
            "scope": self._cluster.scope,
            "name": self.member,
            "etcd3": {"hosts": [self._cluster.etcd.address]},
            "restapi": {"listen": api, "connect_address": api},
            "bootstrap": {
                "dcs": TIMINGS
                | {
                    # No commit is acknowledged before the replica has it, if there is a replica.
                    "synchronous_mode": True,
                    # Otherwise the leader steps down whenever etcd is away.
                    "failsafe_mode": True,
                    "postgresql": {"use_pg_rewind": True, "parameters": parameters},
                },
                "initdb": [{"encoding": "UTF8"}, {"locale": "C.UTF-8"}, "no-sync"],
            },
            "postgresql": {
                "listen": self.address,
                "connect_address": self.address,
                "data_dir": str(self.folder / "data"),
                "bin_dir": str(postgresql_program("postgres").parent),
                "pgpass": str(self.folder / "pgpass"),
                "parameters": {"unix_socket_directories": str(self.folder)},
                "basebackup": [{"checkpoint": "fast"}, "no-sync"],
                "authentication": {
                    "superuser": {"username": "postgres", "password": PASSWORD},
                    "replication": {"username": "replicator", "password": PASSWORD},
                },
                "pg_hba": [
                    "local all postgres trust",
                    f"host all,replication all {HOST}/32 scram-sha-256",
                ],
            },
        }
        (self.folder / "patroni.yml").write_text(json.dumps(configuration))  # JSON is YAML
        (self.folder / "patroni.yml").chmod(0o644)

    def _provision(self):
        if not self._cluster.nodes:
            wait_until(lambda: self._cluster.leader_name() == self.member, PATIENCE, "a leader")
            super()._provision()

    def _server_command(self):
        # A clean environment: Patroni reads settings from it, and may inherit an ignored SIGQUIT.
        clean = ["env", "--default-signal", "--ignore-environment", "PATH=/usr/bin:/bin"]
        return [*clean, "patroni", self.folder / "patroni.yml"]

    def _postmasters(self):
        try:
            pid = int((self.folder / "data/postmaster.pid").read_text().split()[0])
        except (FileNotFoundError, IndexError):
            return []
        return [pid] if pid > 0 and process_status(pid)[0] != "Z" else []

    def _leaders(self):
        return [*super()._leaders(), *self._postmasters()]

    def _end(self, number):
        was_running = self.running
        super()._end(number)
        if was_running:
            signal_all(self._postmasters(), signal.SIGQUIT)
            wait_until(lambda: not self._postmasters(), PATIENCE, "PostgreSQL to end")

    def thaw_postgresql(self):
        """Leaves Patroni frozen, so that nothing demotes a leader which has been replaced.

        Follow it with `kill`: once thawed, Patroni 3.0 may take the leader key back from its heir.
        """
        signal_all(self._frozen[1:], signal.SIGCONT)

    def kill(self):
        super().kill()
        # The dead postmaster may linger as a zombie, which a new one would take for a rival.
        for lock in [self.folder / "data/postmaster.pid", *self.folder.glob(".s.PGSQL.*.lock")]:
            lock.unlink(missing_ok=True)


class Patroni(contextlib.ExitStack):
    """`nodes` are servers, each with its own `kill`, `freeze`, `start` and so on."""

    def __init__(self, etcd, scope="orders", size=2):
        super().__init__()
        self.etcd = etcd
        self.scope = scope
        self.nodes = []
        try:
            for _ in range(size):
                self.nodes.append(self.enter_context(PatroniNode(self)))
            self.heal()
        except BaseException:
            self.close()
            raise

    def _key(self, name):
        return f"/service/{self.scope}/{name}"

    def leader_name(self):
        return self.etcd.get(self._key("leader"))

    def _node_named(self, name):
        return next((node for node in self.nodes if node.member == name), None)

    @property
    def leader(self):
        return wait_until(lambda: self._node_named(self.leader_name()), PATIENCE, "a leader")

    @property
    def standby(self):
        """The synchronous replica, which alone may take over. Waits until there is one."""

        def find():
            state = json.loads(self.etcd.get(self._key("sync")) or "{}")
            current = state.get("leader") == self.leader_name()
            return current and self._node_named(state.get("sync_standby"))

        return wait_until(find, PATIENCE, "a synchronous replica")

    def begin_switchover(self):
        """Asks the leader to hand over, as patronictl does. Gives the node that will lead."""
        successor = self.standby
        wish = {"leader": self.leader.member, "member": successor.member}
        self.etcd.put(self._key("failover"), json.dumps(wish))
        return successor

    def switch_over(self):
        """Gives the new leader, once it is writable."""
        successor = self.begin_switchover()
        writable = "select 1 where not pg_is_in_recovery()"
        wait_until(lambda: successor.sql(writable), PATIENCE, "the promotion")
        return successor

    def heal(self):
        """Undoes every fault, and waits until the replica could take over."""
        for daemon in (self.etcd, *self.nodes):
            daemon.thaw()
            daemon.start()
        wait_until(self._is_replicating, PATIENCE, "synchronous replication")

    def _is_replicating(self):
        query = "select application_name from pg_stat_replication where sync_state = 'sync'"
        try:
            return [(self.standby.member,)] == self.leader.sql(query, database=None)
        except RuntimeError:
            return False

    def sql(self, statements):
        return self.leader.sql(statements)
