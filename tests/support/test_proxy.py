import select
import socket
import time
from types import SimpleNamespace

import pytest

from support import hostile
from support.ports import HOST
from support.waiting import wait_until


@pytest.fixture
def wire(proxy):
    """A proxy, and `connect`, which gives both ends of a new connection through it."""
    ends = []

    def dial():
        ends.append(socket.create_connection((HOST, between.port), timeout=10))
        return ends[-1]

    def connect():
        client = dial()
        ends.append(listener.accept()[0])
        ends[-1].settimeout(10)
        return client, ends[-1]

    with socket.create_server((HOST, 0)) as listener:
        listener.settimeout(10)
        between = proxy(SimpleNamespace(port=listener.getsockname()[1]))
        yield SimpleNamespace(proxy=between, listener=listener, dial=dial, connect=connect)
    for end in ends:
        end.close()


def send(source, sink, data):
    source.sendall(data)
    assert sink.recv(100) == data


def exchange(client, server):
    send(client, server, b"ask")
    send(server, client, b"answer")


def is_quiet(end):
    return not select.select([end], [], [], 0.05)[0]


def test_a_round_trip_is_one_change_of_speaker(wire):
    client, server = wire.connect()
    send(server, client, b"greeting")
    send(client, server, b"first part")
    exchange(client, server)
    send(server, client, b"more rows")
    exchange(client, server)
    assert (wire.proxy.round_trips, wire.proxy.connections) == (2, 1)
    wire.proxy.reset_counts()
    assert (wire.proxy.round_trips, wire.proxy.connections) == (0, 0)


def test_delays_apply_to_logins_and_to_round_trips(wire):
    wire.proxy.set_login_delay(0.05)
    wire.proxy.set_delay(0.02)
    start = time.monotonic()
    client, server = wire.connect()
    connected = time.monotonic()
    exchange(client, server)
    exchange(client, server)
    assert connected - start >= 0.05
    assert time.monotonic() - connected >= 0.04


def test_a_freeze_holds_data_hang_ups_and_new_connections(wire):
    client, server = wire.connect()
    wire.proxy.freeze()
    client.sendall(b"held")
    client.close()
    wire.dial()
    assert is_quiet(server)
    assert is_quiet(wire.listener)
    wire.proxy.thaw()
    assert (server.recv(100), server.recv(100)) == (b"held", b"")
    wire.listener.accept()[0].close()


def test_a_freeze_can_spare_new_connections(wire):
    client, server = wire.connect()
    wire.proxy.freeze(existing_only=True)
    server.sendall(b"held")
    exchange(*wire.connect())
    assert is_quiet(client)


def test_a_cut_closes_both_ends_and_spares_new_connections(wire):
    client, server = wire.connect()
    wire.proxy.cut()
    assert wire.proxy.open_connections == 0
    assert (client.recv(100), server.recv(100)) == (b"", b"")
    exchange(*wire.connect())


def test_a_cut_after_a_message_loses_only_its_reply(wire):
    client, server = wire.connect()
    wire.proxy.cut_after_next_message(containing="commit")
    exchange(client, server)
    send(client, server, b"COMMIT")
    server.sendall(b"done")
    assert client.recv(100) == b""
    client, server = wire.connect()
    send(client, server, b"COMMIT")
    send(server, client, b"done")


def test_a_refusing_server():
    with hostile.refusing() as server, pytest.raises(ConnectionRefusedError):
        socket.create_connection((HOST, server.port))


def test_a_closing_server():
    with hostile.closing() as server, socket.create_connection((HOST, server.port), 10) as client:
        assert client.recv(100) == b""


def test_a_silent_server():
    with hostile.silent() as server, socket.create_connection((HOST, server.port)) as client:
        wait_until(lambda: server.connections == 1)
        assert is_quiet(client)
