"""Loopback ports that stay ours while nothing listens on them."""

import socket

HOST = "127.0.0.1"


def reserve_port():
    """Gives a bound socket that does not listen, so connects to its port are refused.

    A server that sets SO_REUSEADDR can listen there. While that server is down, the kernel gives
    the port to nobody else.
    """
    reservation = socket.socket()
    reservation.bind((HOST, 0))
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return reservation
