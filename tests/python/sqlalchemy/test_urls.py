import pytest
from sqlalchemy import URL, create_engine, exc, make_url

import forebay
from support.urls import url_of

from .helpers import scalar, stats


def options_of(url):
    return create_engine(url).dialect.create_connect_args(make_url(url))[1]


@pytest.mark.parametrize(
    ("url", "connection_string"),
    [
        ("postgresql+forebay://h:1/d", "SERVER=h;PORT=1;DATABASE=d;DRIVER=PostgreSQL Unicode"),
        ("postgresql+forebay:///d?driver=X&sslmode=require", "DATABASE=d;DRIVER=X;SSLmode=require"),
        ("postgresql+forebay://?dsn=orders&Fetch=5", "DSN=orders;Fetch=5"),
        ("postgresql+forebay://?driver=a;DRIVER%3Db}", "DRIVER={a;DRIVER=b}}}"),
        ("mysql+forebay://h/d?driver=X", "SERVER=h;DATABASE=d;DRIVER=X;OPTION=2"),
        ("mariadb+forebay://?OPTION=8", "OPTION=8;DRIVER=MariaDB Unicode;OPTION=10"),
        ("mariadb+forebay://?odbc_connect=PWD%3D{;OPTION%3D8}", "PWD={;OPTION=8};OPTION=2"),
        ("mariadb+forebay://?dsn=orders", "DSN=orders"),
        ("mssql+forebay://h:1/d?driver=X&Encrypt=no", "SERVER=h,1;DATABASE=d;DRIVER=X;Encrypt=no"),
        ("mssql+forebay://u:p@orders", "DSN=orders"),
    ],
)
def test_a_url_becomes_a_connection_string(url, connection_string):
    assert options_of(url)["connection_string"] == connection_string


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("h/d?max_sise=3", "did you mean 'max_size'"),
        ("h/d?A%3Bb=3", "must be a name"),
        ("h/d?timeout=1&timeout=2", "more than once"),
        ("h/d?pool=orders", "takes no host"),
        ("?odbc_connect=DSN%3Dx&driver=y", "gives DRIVER"),
    ],
)
def test_a_bad_url_is_explained(rest, message):
    with pytest.raises(exc.ArgumentError, match=message):
        create_engine(f"postgresql+forebay://{rest}")


def test_a_url_lists_nodes(server, proxy, make_engine):
    first, second, third = (proxy(server).address for _ in range(3))
    query = {"nodes": (f"{first},{second}", third), "node_role": "any"}
    engine = make_engine(url_of(server).update_query_dict(query))
    assert scalar(engine, "select 1") == 1
    assert stats(engine).nodes.keys() == {first, second, third}


def test_the_parts_of_a_url_stay_text(server, make_engine):
    name, password = "a;DATABASE={x}", "p;+%41}{=@/"
    if server.name == "postgresql":
        server.sql(f"""create role "{name}" login password '{password}'""")
        server.sql(f'create database "{name}"')
        query = "select current_user || current_database()"
        drop = f'drop database "{name}" with (force); drop role "{name}"'
    else:
        server.sql(f"create user '{name}' identified by '{password}'; create database `{name}`")
        server.sql(f"grant all on *.* to '{name}'")
        query = "select concat(substring_index(current_user(), '@', 1), database())"
        drop = f"drop database `{name}`; drop user '{name}'"
    try:
        engine = make_engine(url_of(server).set(username=name, password=password, database=name))
        assert scalar(engine, query) == name + name
    finally:
        server.sql(drop)


def test_pool_options_go_in_the_query(postgresql, make_engine):
    steps = ("set work_mem = '5MB'", "set lock_timeout = 7")
    engine = make_engine(postgresql, {"Max-Size": "3", "min_size": "2", "init_sql": steps})
    query = "select current_setting('work_mem') || current_setting('lock_timeout')"
    assert scalar(engine, query) == "5MB7ms"
    assert (stats(engine).min_size, stats(engine).max_size) == (2, 3)


def test_odbc_connect(server, make_engine):
    query = {"odbc_connect": server.connection_string()}
    assert scalar(make_engine(URL.create(f"{server.name}+forebay", query=query)), "select 7") == 7


def test_a_named_pool_is_shared_and_outlives_the_engine(server, make_engine):
    url = f"{server.name}+forebay://?pool=orders"
    with forebay.Pool(server.connection_string(), name="orders") as pool:
        engine = make_engine(url, isolation_level="SERIALIZABLE")
        with engine.connect() as conn:
            assert conn.get_isolation_level() == "SERIALIZABLE"
            assert engine.pool.forebay is pool
        engine.dispose()
        assert pool.acquire().execute("select 7").fetchone()[0] == 7
        with pytest.raises(exc.ArgumentError, match="has its own options"):
            create_engine(url, pool_size=3)
