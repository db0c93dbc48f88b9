import contextlib

import pytest

import forebay
from soak.ledger import Outcome
from support.load import Load

from .helpers import SIZE


@pytest.fixture
def open_pool():
    """Opens full pools, of the first argument's kind of database, that close with the test."""
    with contextlib.ExitStack() as stack:

        def opener(server, **options):
            text = server.connection_string()
            pool = forebay.Pool(text, **{"min_size": SIZE, "max_size": SIZE} | options)
            stack.callback(pool.close, timeout=0)
            return pool

        yield opener


@pytest.fixture
def writing():
    """`with writing(pool, cluster) as load` checks that no write fails, is lost or is doubled."""

    @contextlib.contextmanager
    def checked(pool, cluster):
        with Load(pool, cluster) as load:
            load.next_writes()
            yield load
            load.next_writes()
            assert load.finish() == []
        assert load.failures == []
        assert load.count(Outcome.COMMITTED) > load.count(Outcome.UNKNOWN)

    return checked
