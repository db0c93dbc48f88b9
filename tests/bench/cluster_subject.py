"""A pool on a Patroni cluster, in a process of its own. It answers as subject.py does."""

import sys

import psycopg_pool

import forebay
from support.server import DATABASE, PASSWORD, USER

from .pools import DEFAULT_TIMEOUT
from .program import Program
from .subject import answer_with

SIZE = 4
WITH_PATRONI, WITH_LIST = "Forebay", "Forebay, host list"
SUBJECTS = [WITH_PATRONI, WITH_LIST, "psycopg_pool", "HikariCP"]


def subject(lab, name, cluster):
    hosts = ",".join(node.address for node in cluster.nodes)
    if name == "HikariCP":
        primary = "&targetServerType=primary"
        return lab.java_on(hosts, "HikariSubject", SIZE, DEFAULT_TIMEOUT, parameters=primary)
    arguments = hosts, cluster.nodes[0].connection_string(), cluster.etcd.url, cluster.scope
    return Program(sys.executable, "-m", __name__, name, *arguments)


def serve_forebay(connection_string, **options):
    pool = forebay.Pool(connection_string, min_size=SIZE, max_size=SIZE, **options)
    pool.wait_ready(timeout=DEFAULT_TIMEOUT)
    answer_with(lambda sql: pool.run(lambda conn: conn.execute(sql).fetchall()))


def serve_psycopg(hosts):
    url = f"postgresql://{USER}:{PASSWORD}@{hosts}/{DATABASE}?target_session_attrs=read-write"
    pool = psycopg_pool.ConnectionPool(url, min_size=SIZE, open=True)
    pool.wait()

    def request(sql):
        with pool.connection() as connection:
            return connection.execute(sql).fetchall()

    answer_with(request)


def serve(name, hosts, connection_string, etcd_url, scope):
    if name == WITH_PATRONI:
        serve_forebay(connection_string, discovery="patroni", discovery_url=etcd_url, service=scope)
    elif name == WITH_LIST:
        serve_forebay(connection_string, nodes=hosts.split(","))
    else:
        serve_psycopg(hosts)


if __name__ == "__main__":
    serve(*sys.argv[1:])
