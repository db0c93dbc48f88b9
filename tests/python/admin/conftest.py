import contextlib

import pytest

from support.ports import reserve_port

from .helpers import Program


@pytest.fixture
def start():
    """Starts programs that end with the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **popen: stack.enter_context(Program(**popen))


@pytest.fixture
def program(start):
    return start()


@pytest.fixture
def client(program):
    return program.serve()


@pytest.fixture
def address():
    with reserve_port() as reservation:
        yield "{}:{}".format(*reservation.getsockname())
