import contextlib

import pytest
import sqlalchemy

from support.urls import url_of


@pytest.fixture
def make_engine():
    """Makes engines that are disposed of with the test, from a server or a URL."""
    with contextlib.ExitStack() as stack:

        def make(target, query=None, **arguments):
            is_url = isinstance(target, str | sqlalchemy.URL)
            engine = sqlalchemy.create_engine(
                target if is_url else url_of(target, **query or {}), **arguments
            )
            stack.callback(engine.dispose)
            return engine

        yield make


@pytest.fixture
def engine(server, make_engine):
    return make_engine(server)
