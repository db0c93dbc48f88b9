from support.waiting import wait_until

from ..nodes.helpers import PATIENCE, wait_for_sizes

SIZE = 12


def wait_for_spread(pool, *nodes):
    """Until these nodes share all of the connections evenly."""
    wait_for_sizes(pool, nodes, *[SIZE // len(nodes)] * len(nodes))


def wait_for_log(caplog, words):
    wait_until(lambda: words in caplog.text, PATIENCE, f"'{words}' in the log")


def print_logs(cluster):
    """pytest shows them if the test has failed."""
    for node in cluster.nodes:
        print(node.address, (node.folder / "log").read_text(errors="replace")[-10_000:], sep="\n")
