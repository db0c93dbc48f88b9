"""Shows a pool's connections moving between nodes, while four threads write through it."""

import contextlib
import logging
import time

import forebay
from soak.ledger import Outcome
from support.drivers import quiet_drivers
from support.etcd import Etcd
from support.galera import Galera
from support.load import Load
from support.patroni import Patroni
from support.server import PATIENCE

SIZE = 12
WIDTH = SIZE + 4


class Display:
    """Prints a line each time that the connections have moved."""

    def __init__(self, pool, cluster, load):
        self._pool, self._cluster, self._load = pool, cluster, load
        self._started = time.monotonic()
        self._shown = None

    def until_spread_over(self, nodes):
        goal = {node.address: SIZE // len(nodes) for node in nodes}
        deadline = time.monotonic() + PATIENCE
        while self._show() != goal:
            if time.monotonic() > deadline:
                raise SystemExit(f"The pool did not settle on {goal}.")
            time.sleep(0.02)
        self._load.next_writes()

    def _show(self):
        counts = {address: count for address, count in self._pool.stats().nodes.items() if count}
        if counts != self._shown:
            self._shown = counts
            bars = "".join(
                f"{number}: {'#' * counts.get(node.address, 0):{WIDTH}}"
                for number, node in enumerate(self._cluster.nodes, 1)
            )
            seconds = time.monotonic() - self._started
            print(f"  {seconds:6.2f} s   {bars}".rstrip(), flush=True)
        return counts


@contextlib.contextmanager
def writing(cluster, **options):
    connection_string = cluster.nodes[0].connection_string()
    with (
        forebay.Pool(connection_string, min_size=SIZE, max_size=SIZE, **options) as pool,
        Load(pool, cluster) as load,
    ):
        yield Display(pool, cluster, load)
        if problems := load.finish() + load.failures:
            raise SystemExit(f"Writes went wrong: {problems[:5]}")
    print(
        f"{load.count(Outcome.COMMITTED):,} writes were acknowledged, and each is stored once. "
        f"{load.count(Outcome.UNKNOWN)} raised CommitUnknown, and none failed otherwise.\n"
    )


def show_galera():
    print("Starting two Galera nodes. The pool is told of the first only.")
    with Galera(size=2) as galera:
        first, second = galera.nodes
        with writing(galera, nodes=[first.address], discovery="galera") as display:
            display.until_spread_over(galera.nodes)
            print("Node 3 joins.")
            third = galera.add()
            display.until_spread_over(galera.nodes)
            print("Node 2 is killed.")
            second.kill()
            display.until_spread_over([first, third])
            print("Node 2 comes back.")
            second.start()
            display.until_spread_over(galera.nodes)


def show_patroni():
    print("Starting etcd and two Patroni nodes. The pool is told of etcd only.")
    with Etcd() as etcd, Patroni(etcd) as patroni:
        options = {"discovery": "patroni", "discovery_url": etcd.url, "service": patroni.scope}
        with writing(patroni, **options) as display:
            display.until_spread_over([patroni.leader])
            print("Patroni switches over.")
            display.until_spread_over([patroni.begin_switchover()])


def main():
    logging.disable()  # the faults are ours
    print(f"A pool of {SIZE} under constant writes. Each # is a connection to that node.\n")
    with quiet_drivers():
        show_galera()
        show_patroni()


if __name__ == "__main__":
    main()
