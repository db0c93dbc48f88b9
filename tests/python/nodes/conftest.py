"""Nodes here are proxies before one plain server. Real clusters are in ../clusters."""

import contextlib

import pytest

import forebay
from support import hostile


@pytest.fixture
def nodes(server, proxy):
    """Three of them, and a table `t`."""
    server.sql("create table t (n int primary key)")
    return [proxy(server) for _ in range(3)]


@pytest.fixture
def open_pool():
    """Opens ready pools of a fixed size, whose string alone would lead nowhere."""
    with contextlib.ExitStack() as stack:

        def opened(nodes, size=6, *, string=None, login=None, **options):
            server = getattr(nodes[0], "target", nodes[0])
            pool = forebay.Pool(
                string or server.connection_string(port=refusing.port, **login or {}),
                nodes=[node.address for node in nodes],
                **{"min_size": size, "max_size": size, **options},
            )
            stack.callback(pool.close, timeout=0)
            pool.wait_ready(timeout=30)
            return pool

        refusing = stack.enter_context(hostile.refusing())
        yield opened
