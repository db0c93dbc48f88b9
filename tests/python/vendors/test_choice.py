"""Which profile a driver gets."""

import pytest

import forebay

from .mock import CATALOGUES, PRODUCTS


def profiles_used(mock):
    mock.pool().wait_ready(timeout=10)
    return [name for name, words in CATALOGUES.items() if words in " ".join(mock.sent())]


def test_a_vendors_own_driver_needs_one_login(mock, product):
    assert profiles_used(mock) == [product]
    assert len(mock.logins()) == 1


def test_any_driver_is_asked_for_its_database(driver, product):
    mock = driver("other.so", PRODUCTS[product][1])
    assert profiles_used(mock) == [product]
    assert len(mock.logins()) == 2


@pytest.mark.parametrize(
    ("file", "database", "profiles"),
    [
        ("libtdsodbc.so", "Microsoft SQL Server", ["sql_server"]),
        ("libtdsodbc.so", "ASE", ["sybase"]),
        ("libtdsodbc.so", "SQL Server", ["sybase"]),
        ("libdb2o.so", "IDS/UNIX64", ["informix"]),
        ("libdb2o.so", "DSN12015", ["db2"]),
        ("other.so", "Firebird", []),
    ],
)
def test_the_database_outranks_the_driver(driver, file, database, profiles):
    assert profiles_used(driver(file, database)) == profiles


def test_a_renamed_driver_is_known_by_the_name_that_it_reports(driver):
    mock = driver("other.so", "DSN12015")
    mock.answer("DRIVER_NAME", "libdb2.a")
    assert profiles_used(mock) == ["db2"]


def test_an_unknown_driver_gets_a_time_zone_if_its_database_has_one(driver):
    mock = driver("other.so", "Oracle")
    mock.pool(time_zone="+02:00").wait_ready(timeout=10)
    assert "ALTER SESSION SET TIME_ZONE = '+02:00'" in mock.sent(2)


def test_an_unknown_database_gets_no_time_zone(driver):
    with pytest.raises(forebay.Error, match="`time_zone` cannot be set on this database"):
        driver("other.so", "Firebird").pool(time_zone="UTC").acquire(timeout=1)
