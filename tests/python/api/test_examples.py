import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
TOTAL = sum(number**2 for number in range(100))


def example(name):
    return runpy.run_path(EXAMPLES / f"{name}.py")


@pytest.fixture
def conninfo(postgresql):
    at = postgresql
    return (
        f"host={at.host} port={at.port} dbname={at.database} user={at.user} password={at.password}"
    )


def test_costly_object(capsys):
    example("costly_object")["main"]()
    assert capsys.readouterr().out == f"The squares add up to {TOTAL}; calculators started: 2\n"


def test_psycopg(conninfo, capsys):
    example("psycopg_connections")["main"](conninfo)
    words = capsys.readouterr().out.split()
    assert f"{TOTAL};" in words
    assert 2 <= int(words[-1]) <= 4


def test_psycopg_sessions_are_clean_and_outlive_a_restart(conninfo, postgresql):
    with example("psycopg_connections")["open_pool"](conninfo) as pool:
        pool.configure(min_size=1, max_size=1, validate_after=0)
        for restart in False, False, True, False:
            with pool.acquire() as conn:
                conn.execute("create temporary table mine (n integer)")
                conn.commit()
                conn.execute("insert into mine values (1)")
            if restart:
                postgresql.restart()
        assert pool.stats().lost == 1
