import contextlib

import pytest

import forebay


@pytest.fixture
def open_pool():
    """Opens ready pools that close with the test.

    They have one connection, so each borrower gets what the last one left, and they never check
    it by a round trip, which would hide what the tests are about.
    """
    with contextlib.ExitStack() as stack:

        def opened(target, **options):
            string = target if isinstance(target, str) else target.connection_string()
            pool = forebay.Pool(string, **{"max_size": 1, "validate_after": 3600, **options})
            stack.callback(pool.close, timeout=0)
            pool.wait_ready(timeout=20)
            return pool

        yield opened
