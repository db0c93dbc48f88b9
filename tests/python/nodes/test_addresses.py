"""How a node reaches the driver."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from .helpers import select_one, wait_for_state

SPREAD = """
import sys, time, forebay
pool = forebay.Pool(sys.argv[1], nodes=sys.argv[2], min_size=4, max_size=4)
pool.wait_ready()
while max(pool.stats().nodes.values()) > int(sys.argv[3]):
    time.sleep(0.01)
print(*pool.stats().nodes)
"""


def nodes_in_child(string, node, most, **environment):
    """The addresses of a pool of 4, once none has more than `most` connections."""
    command = [sys.executable, "-c", SPREAD, string, node, str(most)]
    return subprocess.check_output(command, env=os.environ | environment, text=True, timeout=40)


def test_ipv6(server, proxy, open_pool):
    node = proxy(server, host="::1")
    assert select_one(open_pool([node], 1)) == f"[::1]:{node.port}"
    assert node.connections == 1


def test_a_node_wins_over_a_unix_socket(server, proxy, open_pool):
    node = proxy(server)
    select_one(open_pool([node], 1, string=server.socket_connection_string()))
    assert node.connections == 1


def test_a_node_wins_over_libpqs_own_list(postgresql, proxy, open_pool):
    node, port = proxy(postgresql), postgresql.port
    hosts = f"host=127.0.0.1,127.0.0.1 hostaddr=127.0.0.1,127.0.0.1 port={port},{port}"
    string = f"{postgresql.connection_string()};Server=;Port=;pqopt={{{hosts}}}"
    select_one(open_pool([node], 1, string=string))
    assert node.connections == 1


@pytest.mark.parametrize("written", ["connection_string", "socket_connection_string"])
def test_a_node_wins_over_a_data_source(server, proxy, tmp_path, written):
    node, path = proxy(server), tmp_path / "odbc.ini"
    entries = getattr(server, written)(user=None, password=None).replace("SERVER=", "Servername=")
    path.write_text("[app]\n" + entries.replace(";", "\n") + "\n")
    nodes_in_child(
        f"DSN=app;UID={server.user};PWD={server.password}", node.address, 4, ODBCINI=str(path)
    )
    assert node.connections == 4


def test_each_address_of_a_name_is_a_node(server, proxy, tmp_path):
    first = proxy(server, host="127.0.0.2")
    second = proxy(server, host="::1", port=first.port)
    hosts = tmp_path / "hosts"
    hosts.write_text("127.0.0.2 localhost\n::1 localhost\n")
    resolver = {"LD_PRELOAD": "libnss_wrapper.so", "NSS_WRAPPER_HOSTS": str(hosts)}
    found = nodes_in_child(server.connection_string(), f"localhost:{first.port}", 2, **resolver)
    assert set(found.split()) == {first.address, second.address}
    assert min(first.connections, second.connections) >= 2


def test_a_certificate_is_verified_against_the_listed_name(postgresql, open_pool):
    certificate = postgresql.folder / "localhost.pem"
    postgresql._run_as_account(
        *("openssl", "req", "-x509", "-nodes", "-subj", "/CN=localhost", "-newkey", "ed25519"),
        *("-keyout", certificate, "-out", certificate),
    )
    settings = {"ssl_cert_file": certificate, "ssl_key_file": certificate, "ssl": "on"}
    changes = "".join(f"alter system set {name} = '{value}';" for name, value in settings.items())
    verifying = f"sslmode=verify-full sslrootcert={certificate} channel_binding=disable"
    string = f"{postgresql.connection_string()};SSLmode=verify-full;pqopt={{{verifying}}}"
    try:
        postgresql.sql(changes + "select pg_reload_conf()")
        pool = open_pool([SimpleNamespace(address=f"localhost:{postgresql.port}")], string=string)
        pool.configure(nodes=None)
        pool.configure(nodes=postgresql.address)
        assert "does not match host name" in wait_for_state(pool, postgresql, "down")
    finally:
        postgresql.sql("alter system reset all; select pg_reload_conf()")
