"""Pools by name, shared between Python and C."""

import gc
from ctypes import c_int64

import pytest

import forebay
from support import abi

from .helpers import ask, run_script


@pytest.fixture(autouse=True)
def _close_what_was_opened():
    before = forebay.pools().keys()
    yield
    for name, pool in forebay.pools().items():
        if name not in before:
            pool.close(timeout=0)


def find_in_c(name):
    return abi.handle_from("pool_find", name.encode())


def test_a_named_pool_lasts_until_it_is_closed(sqlite):
    ask(forebay.Pool(sqlite.connection_string(), name="shop"))
    gc.collect()
    pool = forebay.get_pool("shop")
    assert pool is forebay.pools()["shop"]
    assert (ask(pool), pool.stats().borrows) == (1, 2)
    with pytest.raises(forebay.ProgrammingError, match="shop"):
        forebay.Pool(sqlite.connection_string(), name="shop")
    pool.close()
    assert "shop" not in forebay.pools()
    with pytest.raises(forebay.ProgrammingError, match="shop"):
        forebay.get_pool("shop")


def test_a_pool_with_no_name_is_listed_while_it_is_referred_to():
    pool = forebay.ObjectPool(dict)
    name = pool.name
    assert forebay.get_pool(name) is pool
    del pool
    assert name not in forebay.pools()


def test_python_finds_a_pool_of_c(sqlite):
    options = abi.options(name="from c", connection_string=sqlite.connection_string())
    handle = abi.handle_from("pool_open_options", *options)
    assert ask(forebay.get_pool("from c")) == 1
    gc.collect()
    abi.call("release", abi.acquire(handle))
    pool = forebay.get_pool("from c")
    assert (type(pool), pool.stats().borrows) == (forebay.Pool, 2)
    abi.call("pool_close", handle, c_int64(5000))
    with pytest.raises(forebay.PoolClosed):
        pool.acquire()


def test_c_borrows_through_pythons_callbacks():
    made = []
    forebay.ObjectPool(made.append, name="things", min_size=0, principals={"a": "ann"}.__getitem__)
    gc.collect()
    abi.call("release", abi.acquire(find_in_c("things"), principal=b"a", info=8))
    assert made == [forebay.Request("ann", None, {}, None)]
    with pytest.raises(abi.Failure, match="KeyError: 'b'"):
        abi.acquire(find_in_c("things"), principal=b"b")
    pool = forebay.get_pool("things")
    assert (type(pool), pool.stats().borrows) == (forebay.ObjectPool, 1)
    pool.close()
    with pytest.raises(abi.Failure) as caught:
        find_in_c("things")
    assert caught.value.args[0] == abi.NOT_FOUND


def test_load_and_reload(sqlite, tmp_path):
    def declare(text):
        path.write_text(
            f"[pools.filed]\nconnection_string = '{sqlite.connection_string()}'\n{text}"
        )
        forebay.load(path)

    path = tmp_path / "pools.toml"
    declare("max_size = 3")
    pool = forebay.get_pool("filed")
    assert (ask(pool), pool.stats().max_size) == (1, 3)
    with pytest.raises(forebay.ProgrammingError, match="max_size"):
        declare("max_sise = 4")
    declare("max_size = 5")
    assert (forebay.get_pool("filed"), pool.stats().max_size) == (pool, 5)
    program = """
        os.environ["FOREBAY_CONFIG"] = sys.argv[1]
        forebay.load()
        print(*forebay.pools())
    """
    assert run_script(program, path) == ["filed"]


def test_bad_names_and_paths(tmp_path):
    with pytest.raises(TypeError, match="str"):
        forebay.get_pool(7)
    with pytest.raises(forebay.ProgrammingError, match="NUL"):
        forebay.get_pool("shop\0")
    with pytest.raises(forebay.ProgrammingError, match="absent"):
        forebay.load(tmp_path / "absent.toml")
