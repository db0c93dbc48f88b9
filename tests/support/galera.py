"""A throwaway Galera cluster of MariaDB servers."""

import contextlib

from .ports import HOST
from .server import PATIENCE
from .servers import MariaDB
from .waiting import wait_until

# A lost node stalls writes until it is suspected. Less would evict nodes on a busy machine.
PROVIDER_OPTIONS = {
    "evs.suspect_timeout": "PT2S",
    "evs.inactive_timeout": "PT5S",
    "evs.inactive_check_period": "PT0.1S",
    "evs.keepalive_period": "PT0.2S",
    "evs.join_retrans_period": "PT0.2S",
    "evs.install_timeout": "PT4S",
    "gmcast.time_wait": "PT0.5S",
    "pc.recovery": "false",
    "gcache.size": "16M",
}
# Most of a join is the state transfer script polling once a second. Bash reads this first.
SHORTER_SLEEPS = "sleep() { command sleep 0.05; }\n"
SERVING = {"wsrep_ready": "ON", "wsrep_cluster_status": "Primary", "wsrep_local_state": "4"}


class GaleraNode(MariaDB):
    """The first node founds the cluster. A later one, or one started again, joins the others."""

    def __init__(self, nodes):
        self._nodes = nodes
        self._founder = not nodes
        super().__init__()
        self._founder = False

    def _install(self):
        self.group_address, self._ist_address, self._sst_address = (
            f"{HOST}:{self._reserve_port()}" for _ in range(3)
        )
        (self.folder / "bash_env").write_text(SHORTER_SLEEPS)
        (self.folder / "bash_env").chmod(0o644)
        if self._founder:
            super()._install()
        else:
            self._run_as_account("mkdir", "data")

    def _provision(self):
        if self._founder:
            super()._provision()

    def _server_command(self):
        options = PROVIDER_OPTIONS | {
            "gmcast.listen_addr": f"tcp://{self.group_address}",
            "ist.recv_addr": self._ist_address,
        }
        others = [node.group_address for node in self._nodes if node is not self]
        return [
            *("env", f"BASH_ENV={self.folder / 'bash_env'}"),
            *super()._server_command(),
            "--binlog-format=ROW",
            "--innodb-autoinc-lock-mode=2",
            "--wsrep-on",
            "--wsrep-provider=/usr/lib/galera/libgalera_smm.so",
            f"--wsrep-provider-options={';'.join(f'{k}={v}' for k, v in options.items())}",
            f"--wsrep-cluster-address=gcomm://{','.join(others)}",
            f"--wsrep-node-name=node{self.port}",
            f"--wsrep-node-address={self.group_address}",
            f"--wsrep-node-incoming-address={self.address}",
            f"--wsrep-sst-receive-address={self._sst_address}",
            *(["--wsrep-new-cluster"] if self._founder else []),
        ]

    def _answers(self):
        status = dict(self.sql(f"show status where variable_name in {(*SERVING,)}", database=None))
        return status == SERVING

    def isolate(self):
        """Cuts it off from the others. It goes on accepting logins and answering pings."""
        self.sql("set global wsrep_provider_options = 'gmcast.isolate=1'", database=None)
        status = "show status like 'wsrep_cluster_status'"
        wait_until(lambda: self.sql(status, database=None)[0][1] != "Primary", PATIENCE)

    def rejoin(self):
        self.sql("set global wsrep_provider_options = 'gmcast.isolate=0'", database=None)
        self.wait_until_serving()

    def wait_until_serving(self):
        wait_until(self._has_started, PATIENCE, f"{self.address} to be in the primary component")


class Galera(contextlib.ExitStack):
    """`nodes` are servers, each with its own `kill`, `freeze`, `start` and so on."""

    def __init__(self, size=3):
        super().__init__()
        self.nodes = []
        try:
            for _ in range(size):
                self.add()
        except BaseException:
            self.close()
            raise

    def add(self):
        """Returns the new node once it has caught up."""
        self.nodes.append(self.enter_context(GaleraNode(self.nodes)))
        self.wait_until_whole()
        return self.nodes[-1]

    def wait_until_whole(self):
        """Waits until every node serves, as a donor does not."""
        for node in self.nodes:
            node.wait_until_serving()

    def heal(self):
        """Undoes every fault."""
        for node in self.nodes:
            node.thaw()
        for node in self.nodes:
            node.start()
            node.rejoin()
        self.wait_until_whole()

    def sql(self, statements):
        """Runs on the first node, after it has applied all that the cluster has committed."""
        return self.nodes[0].sql(f"set wsrep_sync_wait = 1; {statements}")
