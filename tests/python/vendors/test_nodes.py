"""How each profile names a node, and tells its role."""

import pytest

import forebay
from support.waiting import wait_until

V4, V6 = "127.0.0.1:7", "[::1]:7"


def sent(mock, written, node):
    mock.pool(written, nodes=node).wait_ready(timeout=10)
    return mock.logins()[-1]


@pytest.mark.parametrize(
    ("product", "written", "node", "expected"),
    [
        ("db2", "ServiceName=old;AltHostName=old", V6, "HOSTNAME=::1;PORT=7;PROTOCOL=TCPIP;"),
        ("informix", "host=old;serv=old", V4, "HOST=127.0.0.1;SERVICE=7;"),
        ("oracle", "DBQ=old/orders", V4, "DBQ=127.0.0.1:7/orders;"),
        ("oracle", "DBQ=tcps://old:1/orders?a=//b", V6, "DBQ=tcps://[::1]:7/orders?a=//b;"),
        (
            "sql_server",
            "server=old;addr=old;port=old",
            V4,
            "Server=127.0.0.1,7;Address=127.0.0.1,7;",
        ),
        ("sybase", "server=old;AlternateServers=old", V4, "SERVER=127.0.0.1;PORT=7;"),
    ],
)
def test_the_node_replaces_the_strings_server(mock, written, node, expected):
    login = sent(mock, written, node)
    assert expected in login
    assert "old" not in login.replace(mock.connection_string, "")


def test_an_unknown_driver_gets_server_and_port(driver):
    assert "SERVER=127.0.0.1;PORT=7;" in sent(driver("libother.so", "Other"), "Port=1", V4)


@pytest.mark.parametrize("product", ["oracle"])
def test_a_tns_alias_cannot_take_a_node(mock):
    with pytest.raises(forebay.ProgrammingError, match="must name the service"):
        mock.pool("DBQ=orders", nodes=V4)


@pytest.mark.parametrize(
    ("product", "question"), [("oracle", "DATABASE_ROLE"), ("sql_server", "Updateability")]
)
def test_a_read_only_node_is_a_replica(mock, question):
    mock.answer(question, "1")
    mock.pool("DBQ=old/orders", nodes=V4, node_role="replica").wait_ready(timeout=10)
    pool = mock.pool("DBQ=old/orders", nodes=V4)
    wait_until(lambda: any("read-only" in node.reason for node in pool.nodes()))


@pytest.mark.parametrize("product", ["db2"])
def test_a_role_that_cannot_be_checked_is_explained(mock):
    pool = mock.pool(nodes=V4, node_role="replica")
    wait_until(lambda: any("cannot be told" in node.reason for node in pool.nodes()))


@pytest.mark.parametrize(
    ("product", "question", "code"),
    [("oracle", "DATABASE_ROLE", 16000), ("sql_server", "Updateability", 3906)],
)
def test_a_refused_write_has_its_node_checked(mock, question, code):
    mock.fail("delete from", "HY000", code)
    pool = mock.pool("DBQ=old/orders", nodes=V4, timeout=1)
    pool.wait_ready(timeout=10)
    conn = pool.acquire()
    mock.answer(question, "1")
    with pytest.raises(forebay.Error):
        conn.execute("delete from t")
    conn.close()
    with pytest.raises(forebay.PoolTimeout):
        pool.acquire(timeout=0.1)
