"""Patroni switches over, under a pool of 4 that is writing"""

import contextlib
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psycopg

from support.etcd import Etcd
from support.patroni import Patroni

from ..cluster_subject import SUBJECTS, WITH_LIST, WITH_PATRONI, subject
from ..report import SECONDS, Row, at_most, compare, times_better, under

WRITE = "insert into writes values (1) returning inet_server_port()"
PAUSE = 0.005
WARM_UP = 200
PATIENCE = 60


class Passage(NamedTuple):
    seconds: float
    failed: int
    unknown: int


def write_until_on(pool, node):
    """Gives the time at which the node first acknowledged a write, and the failures before it."""
    failures, deadline = [], time.monotonic() + PATIENCE
    while (answer := pool.ask(WRITE)) != f"ok {node.port}":
        if time.monotonic() > deadline:
            raise TimeoutError(f"no write reached the new primary; the last answer: {answer}")
        if not answer.startswith("ok"):
            failures.append(answer)
        time.sleep(PAUSE)
    return time.monotonic(), failures


def last_seen_in_recovery(observer):
    """Just before the node became writable, so that no figure is too small."""
    seen = began = time.monotonic()
    while (asked := time.monotonic()) < began + PATIENCE:
        if not observer.execute("select pg_is_in_recovery()").fetchone()[0]:
            return seen
        seen = asked
        time.sleep(0.001)
    raise TimeoutError("the replica was not promoted")


def switch_over(cluster, pools):
    cluster.heal()
    leader, successor = cluster.leader, cluster.standby
    for pool in pools.values():
        for _ in range(WARM_UP):
            write_until_on(pool, leader)
    login = {"user": "postgres", "host": str(successor.folder), "port": successor.port}
    with psycopg.connect(**login, autocommit=True) as observer, ThreadPoolExecutor() as threads:
        writers = {name: threads.submit(write_until_on, pools[name], successor) for name in pools}
        cluster.begin_switchover()
        writable = last_seen_in_recovery(observer)
    passages = {}
    for name, writer in writers.items():
        written, failures = writer.result()
        unknown = sum("CommitUnknown" in failure for failure in failures)
        passages[name] = Passage(written - writable, len(failures) - unknown, unknown)
    return passages


def run(lab):
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(Patroni(stack.enter_context(Etcd())))
        cluster.sql("create table writes (n int)")
        pools = {name: stack.enter_context(subject(lab, name, cluster)) for name in SUBJECTS}
        rounds = [switch_over(cluster, pools) for _ in range(lab.choose(full=3, quick=1))]

    seconds = {name: statistics.median(each[name].seconds for each in rounds) for name in SUBJECTS}
    failed = {name: sum(each[name].failed for each in rounds) for name in SUBJECTS}
    peers = [name for name in SUBJECTS if name not in (WITH_PATRONI, WITH_LIST)]
    for name, title in {WITH_PATRONI: "Following Patroni", WITH_LIST: "With a host list"}.items():

        def beside_peers(figures, name=name):
            return {"Forebay": figures[name]} | {peer: figures[peer] for peer in peers}

        work = f"{title}: from writable to the first write"
        yield Row(work, SECONDS, seconds[name], target=under(0.1, SECONDS))
        yield from compare(
            work, SECONDS, beside_peers(seconds), dict.fromkeys(peers, times_better(2))
        )
        work = f"{title}: failed requests"
        yield from compare(work, "", beside_peers(failed), {"Forebay": at_most(0)})
        unknown = sum(each[name].unknown for each in rounds)
        yield Row(f"{title}: `CommitUnknown`, counted apart", "", unknown)
