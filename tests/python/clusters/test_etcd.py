"""The watch on a real etcd. The nodes are proxies before one PostgreSQL server."""

import contextlib
import http.server
import json
import logging
import threading
import time

import pytest

import forebay
from support import hostile
from support.etcd import Etcd, SecureEtcd
from support.ports import HOST
from support.waiting import wait_until

from ..api.helpers import in_thread, run_script
from .helpers import wait_for_log, wait_for_spread

SERVICE = "/db/orders"


def emptied(etcd):
    etcd.thaw()
    etcd.start()
    etcd.delete("/db/")
    return etcd


@pytest.fixture
def etcd(shared_server):
    return emptied(shared_server(Etcd))


@pytest.fixture
def secure(shared_server):
    return emptied(shared_server(SecureEtcd))


@pytest.fixture
def nodes(postgresql, proxy):
    return [proxy(postgresql) for _ in range(2)]


@pytest.fixture
def follow(postgresql, open_pool):
    def opener(url, **options):
        return open_pool(
            postgresql, discovery="etcd", discovery_url=url, service=SERVICE, **options
        )

    return opener


def enlist(etcd, node, name="only"):
    etcd.put(f"{SERVICE}/{name}", node.address)


def credentials(secure):
    names = ["user", "password", "ca_file", "cert_file", "key_file"]
    return {f"discovery_{name}": getattr(secure, name) for name in names}


def test_nodes_come_and_go_with_their_keys(etcd, nodes, postgresql, follow, writing, caplog):
    first, second = nodes
    enlist(etcd, first, "first")
    etcd.put(f"{SERVICE}-test/other", postgresql.address)
    pool = follow(etcd.url)
    with writing(pool, postgresql):
        etcd.put(f"{SERVICE}/broken", "hunter2")
        etcd.put(f"{SERVICE}/{second.address}")
        wait_for_spread(pool, first, second)
        etcd.delete(f"{SERVICE}/first")
        wait_for_spread(pool, second)
    assert caplog.text.count(f"skipping etcd's key '{SERVICE}/broken'") == 1
    assert "hunter2" not in caplog.text


def test_the_last_nodes_are_kept_while_etcd_is_empty_or_away(etcd, nodes, follow, caplog):
    caplog.set_level(logging.INFO)
    enlist(etcd, nodes[0])
    pool = follow(etcd.url)
    wait_for_spread(pool, nodes[0])
    for fault, words in [(lambda: emptied(etcd), "lists no"), (etcd.kill, "cannot connect")]:
        fault()
        wait_for_log(caplog, words)
        pool.purge()
        with pool.acquire() as conn:
            assert conn.node == nodes[0].address
    etcd.start()
    enlist(etcd, nodes[1])
    wait_for_spread(pool, nodes[1])
    wait_for_log(caplog, f"following etcd at {etcd.url}")


def test_the_watch_resumes_after_compaction(etcd, nodes, proxy, follow, caplog):
    enlist(etcd, nodes[0])
    network = proxy(etcd, delay=0.5)
    pool = follow(network.address)
    # The keys have been read, and the request to watch from there is on its way.
    wait_until(lambda: network.round_trips)
    network.set_delay(0)
    enlist(etcd, nodes[1])
    etcd.compact()
    wait_for_spread(pool, nodes[1])
    assert "cancelled" not in caplog.text


def test_dead_leaderless_and_silent_members_are_passed_over(etcd, nodes, follow, caplog):
    # Separate clusters stand in for members, so that the nodes show which one is followed.
    with hostile.refusing() as dead, Etcd() as cut_off, Etcd(cut_off) as peer, Etcd() as last:
        for member, node in [(cut_off, nodes[0]), (etcd, nodes[1]), (last, nodes[0])]:
            enlist(member, node)
        pool = follow([f"{HOST}:{dead.port}", f"{cut_off.url}, {etcd.url}", last.url])
        wait_for_spread(pool, nodes[0])
        peer.kill()
        wait_for_spread(pool, nodes[1])
        etcd.freeze()
        wait_for_spread(pool, nodes[0])
    wait_for_log(caplog, f"{etcd.url}: no reply")


def test_tls_and_a_login_whose_token_ends(secure, nodes, proxy, follow, caplog):
    enlist(secure, nodes[0])
    network = proxy(secure)
    pool = follow(network.address, **credentials(secure))
    wait_for_spread(pool, nodes[0])
    secure.revoke_tokens()
    # An open watch outlives its token. The next one comes when etcd has been quiet.
    network.freeze(existing_only=True)
    enlist(secure, nodes[1])
    wait_for_spread(pool, nodes[1])
    assert "cannot follow" not in caplog.text


def test_a_login_does_no_harm_where_none_is_needed(etcd, nodes, follow):
    enlist(etcd, nodes[0])
    wait_for_spread(follow(etcd.url, discovery_user="early", discovery_password="x"), nodes[0])


@pytest.mark.parametrize(
    ("host", "change", "cause"),
    [
        (HOST, {"discovery_password": "wrong-secret"}, "authentication failed"),
        (HOST, {"discovery_user": None, "discovery_password": None}, "needs a login"),
        (HOST, {"discovery_ca_file": None}, "certificate is refused"),
        ("localhost", {}, "hostname mismatch"),
        (HOST, {"discovery_cert_file": None, "discovery_key_file": None}, "cannot follow etcd"),
        (HOST, {"discovery_ca_file": "missing.crt"}, "discovery_ca_file: No such file"),
        (HOST, {"discovery_key_file": None}, "cannot use discovery_key_file"),
    ],
)
def test_a_refusal_gives_its_cause(secure, postgresql, follow, caplog, host, change, cause):
    enlist(secure, postgresql)
    options = {name: value for name, value in (credentials(secure) | change).items() if value}
    pool = follow(f"https://{host}:{secure.port}", **options)
    wait_for_log(caplog, cause)
    with pytest.raises(forebay.PoolTimeout, match=cause) as raised:
        pool.acquire(timeout=0.05)
    assert "secret" not in f"{caplog.text} {raised.value} {pool!r}"


@contextlib.contextmanager
def impostor(status, reply):
    """An HTTP server whose answer is `reply(request)`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = self.rfile.read(int(self.headers["Content-Length"]))
            with contextlib.suppress(OSError):
                self.wfile.write(b"HTTP/1.0 %d Hello\r\n\r\n%b" % (status, reply(request)))

    with http.server.HTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (200, lambda _: b"<html>", "not etcd's JSON"),
        (200, lambda _: b"{}", "not one of etcd's version 3"),
        (200, lambda _: b" " * (9 << 20), "over 8 MiB"),
        (200, lambda _: json.dumps({"token": "a\r\nb: c"}).encode(), "cannot go in a header"),
        (404, lambda _: b"no\nsuch page", "HTTP 404 no?such page"),
        (400, lambda request: request, "it refused the request"),
    ],
)
def test_what_is_not_etcd_is_reported(follow, caplog, status, reply, cause):
    with impostor(status, reply) as url:
        follow(url, discovery_user="me", discovery_password='a "secret"')
        wait_for_log(caplog, cause)
    assert "secret" not in caplog.text


def test_tries_back_off_and_do_not_fill_the_log(follow, caplog):
    with hostile.closing() as rude:
        began = time.monotonic()
        follow(rude.address)
        wait_until(lambda: rude.connections >= 5)
        assert time.monotonic() - began >= (0.05 + 0.1 + 0.2 + 0.4) / 2
        wait_for_log(caplog, "cannot follow etcd")
        assert caplog.text.count(f"cannot follow etcd at http://{rude.address}") < 4


def test_configure_moves_the_watch(etcd, nodes, follow):
    enlist(etcd, nodes[0])
    etcd.put("/db/billing/only", nodes[1].address)
    pool = follow(etcd.url)
    wait_for_spread(pool, nodes[0])
    with pytest.raises(forebay.ProgrammingError, match="holds a login"):
        pool.configure(discovery_url="http://me:secret@etcd")
    pool.configure(service="/db/billing")
    wait_for_spread(pool, nodes[1])


def test_nodes_serve_until_etcd_lists_some(etcd, nodes, follow):
    pool = follow(etcd.url, nodes=[nodes[0].address])
    wait_for_spread(pool, nodes[0])
    enlist(etcd, nodes[1])
    wait_for_spread(pool, nodes[1])


def test_closing_ends_a_watch_that_is_waiting(follow):
    with hostile.silent() as mute:
        pool = follow(mute.address)
        wait_until(lambda: mute.connections)
        pool.close()
        mute.thaw()
        wait_until(lambda: mute.open_connections == 0)
        assert mute.connections == 1


FORKING = """
    import json, logging
    logging.disable()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    pool = forebay.Pool(sys.argv[1], **json.loads(sys.argv[2]))

    def node():
        with pool.acquire() as conn:
            return conn.node

    # The first forks meet the watch as it starts, and the last one when it is running.
    children = []
    for last in False, False, False, True:
        if last:
            node()
        children.append(os.fork())
        if children[-1] == 0:
            break
    with pool.acquire() as conn:
        conn.execute("insert into ready values (1)")
    signal.alarm(25)
    while node() != sys.argv[3]:
        time.sleep(0.01)
    if children[-1]:
        print(*(os.waitpid(child, 0)[1] for child in children))
"""


def test_parent_and_children_each_follow_etcd_and_exit(secure, nodes, postgresql):
    postgresql.sql("create table ready (n int)")
    enlist(secure, nodes[0])
    options = {"discovery": "etcd", "discovery_url": secure.url, "service": SERVICE}
    arguments = json.dumps(options | credentials(secure)), nodes[1].address
    program = in_thread(run_script, FORKING, postgresql.connection_string(), *arguments)
    wait_until(lambda: program.done() or len(postgresql.sql("select 1 from ready")) == 5, 20)
    enlist(secure, nodes[1])
    assert program.result() == ["0"] * 4
