import contextlib

import pytest

from support.waiting import wait_until

from .subjects import CCallbacks, Odbc, PythonObjects


@pytest.fixture(params=["odbc", "c", "python"])
def subject(request):
    if request.param == "odbc":
        server = request.getfixturevalue("postgresql")
        made = Odbc(server, request.getfixturevalue("proxy")(server))
    else:
        made = CCallbacks() if request.param == "c" else PythonObjects()
    yield made
    made.finish()


@pytest.fixture
def open_pool(subject):
    """Opens the test's pool. At the end, all that it ever made must be destroyed."""
    with contextlib.ExitStack() as stack:

        def opener(**options):
            pool = subject.open(**{"timeout": 10} | options)
            stack.callback(pool.close, timeout=0)
            return pool

        yield opener
        subject.thaw()
    wait_until(lambda: subject.alive() == 0)
