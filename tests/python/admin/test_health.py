import pytest

from support.waiting import wait_until

from .helpers import MEMORY


def test_ready_follows_the_server_without_traffic(program, client, server, proxy):
    network = proxy(server)
    network.freeze()
    program.open(network, wait=False, min_size=2)
    assert client.request("/health/ready").json == {
        "status": "DOWN",
        "checks": [{"name": "orders", "status": "DOWN", "data": {"state": "warming"}}],
    }
    network.thaw()
    client.await_readiness(200)
    network.close()
    client.await_readiness(503)
    assert client.request("/health/live").json == {"status": "UP", "checks": []}
    assert "unreachable" in client.api("pools/orders")["reason"]
    assert client.metric("forebay_pool_ready") == client.metric("forebay_borrows_total") == 0


def test_a_frozen_server_is_noticed_unasked(program, client, postgresql, proxy):
    network = proxy(postgresql)
    program.open(network)
    network.freeze()
    wait_until(lambda: client.api("pools/orders")["state"] == "unreachable")
    assert client.readiness() == 503
    network.thaw()
    client.await_readiness(200)


@pytest.mark.parametrize("options", [{}, {"min_size": 0}, {"nodes": True}])
def test_the_plain_call_needs_no_listener(program, postgresql, proxy, options):
    network = proxy(postgresql)
    program.open(network, **options | ({"nodes": network.address} if "nodes" in options else {}))
    assert program.get("forebay.health()['status']") == "UP"
    network.close()
    wait_until(lambda: program.get("forebay.health()['status']") == "DOWN")


def test_a_busy_pool_is_ready(program, client, postgresql):
    program.open(postgresql, max_size=1)
    program.run("held = pool.acquire(); threading.Thread(target=pool.acquire, daemon=True).start()")
    wait_until(lambda: client.metric("db_client_connection_pending_requests") == 1)
    assert client.readiness() == 200


def test_a_failed_connect_call_does_not_make_the_program_unready(program, client, postgresql):
    program.open(MEMORY)
    program.run(
        "import contextlib\nwith contextlib.suppress(forebay.Error): forebay.connect(text)",
        text=postgresql.connection_string(password="wrong"),
    )
    assert [pool["kind"] for pool in client.api("pools")["pools"]] == ["odbc", "implicit"]
    assert client.readiness() == 200


def test_the_plain_call_opens_the_pools_of_the_default_file(program, tmp_path):
    (tmp_path / "app.toml").write_text(f'[pools.orders]\nconnection_string = "{MEMORY}"')
    program.run("os.environ['FOREBAY_CONFIG'] = path", path=tmp_path / "app.toml")
    assert program.get("forebay.health()['checks'][0]['name']") == "orders"
