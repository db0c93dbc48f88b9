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


@pytest.fixture
def account(server):
    """Makes a login, or changes its password."""
    made = set()

    def quoted(name):
        return f'"{name}"' if server.name == "postgresql" else f"`{name}`"

    def set_login(name, password):
        verb = "alter" if name in made else "create"
        made.add(name)
        text = password.replace("'", "''")
        if server.name == "postgresql":
            server.sql(f"{verb} user {quoted(name)} password '{text}'")
        else:
            text = text.replace("\\", "\\\\")
            server.sql(
                f"{verb} user {quoted(name)} identified by '{text}';"
                f"grant select on {server.database}.* to {quoted(name)}"
            )

    yield set_login
    for name in made:
        server.sql(f"drop user {quoted(name)}")
