"""An unmodified pyodbc program, while its primary changes."""

import itertools

import pyodbc
import pytest

import forebay

from ..nodes.helpers import wait_for_sizes
from ..nodes.test_roles import LOGIN, other_servers, pair, rows, switch_over
from ..odbc_driver.helpers import connected
from .helpers import traffic

__all__ = ["other_servers", "pair"]

INSERT = "insert into t values (?)"
STRING = f"DRIVER={forebay.odbc_driver_path()};POOL=failing_over"
SPELLINGS = itertools.count(1)


@pytest.fixture
def open_named(server, open_pool):
    def opened(nodes, **options):
        addresses = [node.address for node in nodes]
        options |= {"name": "failing_over", "drop_in": True, "min_size": 4, "max_size": 4}
        return open_pool(server, nodes=addresses, **LOGIN, **options)

    return opened


@pytest.mark.parametrize("autocommit", [False, True])
def test_a_first_write_follows_a_switchover(pair, open_named, autocommit):
    wait_for_sizes(open_named(pair), pair, 4, 0)
    # With a string that is new to it, pyodbc asks for the catalogue of types as it connects.
    with connected(STRING + ";" * next(SPELLINGS), autocommit=autocommit) as conn:
        switch_over(pair)
        conn.execute(INSERT, 1)
        conn.commit()
    assert rows(pair) == [[], [1]]


def test_a_program_that_keeps_its_connection_is_told_to_connect_again(pair, open_named):
    pool = open_named(pair)
    with connected(STRING) as conn:
        conn.execute(INSERT, 1).commit()
        conn.execute(INSERT, 2)
        switch_over(pair)
        pool.node_down(pair[0].address)
        for call in (lambda: conn.execute(INSERT, 3)), conn.commit:
            with pytest.raises(pyodbc.Error, match="08S01"):
                call()
    with connected(STRING) as conn:
        conn.execute(INSERT, 4).commit()
    assert rows(pair) == [[1], [4]]


@pytest.mark.parametrize("autocommit", [False, True])
def test_no_write_is_lost_or_doubled_as_nodes_die(server, pair, proxy, open_named, autocommit):
    nodes = [proxy(server) for _ in range(3)]
    pool = open_named(nodes)
    written, perhaps = set(), set()

    def request(number):
        try:
            with connected(STRING, autocommit=autocommit) as conn:
                conn.execute(INSERT, number)
                if not autocommit:
                    conn.commit()
                written.add(number)
        except pyodbc.Error as error:
            assert error.args[0] in ("08S01", "08007"), error
            if error.args[0] == "08007":
                perhaps.add(number)

    with traffic(request) as more:
        for node in nodes * 3:
            node.cut()
            more()
        pool.node_down(nodes[0].address)
        nodes[1].close()
        more()
        wait_for_sizes(pool, nodes, 0, 0, 4)
    stored = rows(pair)[0]
    assert len(stored) == len(set(stored))
    assert written <= set(stored) <= written | perhaps
