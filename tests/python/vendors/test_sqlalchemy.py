"""What can be seen of mssql+forebay with no server."""

import datetime
import uuid

import pytest
import sqlalchemy as sa

pytestmark = pytest.mark.parametrize("product", ["sql_server"])


def test_an_engine_starts_and_runs_a_query(mock):
    mock.answer("ProductVersion", "16.0.4135.4")
    mock.answer("schema_name()", "dbo")
    mock.answer("sys.system_views", "dm_exec_sessions")
    mock.answer("transaction_isolation_level", "READ COMMITTED")
    mock.answer("NVARCHAR(max)", "supported")
    mock.answer("fn_listextendedproperty", 1)
    mock.answer("FROM visits", "2024-05-17 09:30:15.1200000 +02:00", uuid.UUID(int=10**30))
    visits = sa.table("visits", sa.column("at", sa.DateTime(True)), sa.column("guest", sa.Uuid))
    query = {"odbc_connect": mock.connection_string}
    engine = sa.create_engine(sa.URL.create("mssql+forebay", "ada", "a;b", query=query))
    with engine.connect() as conn:
        at, guest, _ = conn.execute(sa.select(visits, sa.null())).one()  # the mock has 3 columns
    engine.dispose()
    assert at == datetime.datetime(2024, 5, 17, 7, 30, 15, 120000, datetime.timezone.utc)
    assert guest == uuid.UUID(int=10**30)
    assert engine.dialect.server_version_info == (16, 0, 4135, 4)
    assert engine.dialect.default_isolation_level == "READ COMMITTED"
    assert "PWD={a;b}" in mock.logins()[0]
