"""Alembic and pandas."""

import pandas
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from support.urls import url_of


def test_alembic_with_its_stock_environment(server, engine, tmp_path):
    config = Config(tmp_path / "alembic.ini")
    command.init(config, str(tmp_path / "migrations"))
    environment = tmp_path / "migrations" / "env.py"
    environment.write_text(
        environment.read_text()
        .replace("target_metadata = None", "target_metadata = config.attributes['metadata']")
        .replace("fileConfig(config.config_file_name)", "pass")
    )
    config = Config(tmp_path / "alembic.ini")
    url = url_of(server).render_as_string(hide_password=False)
    config.set_main_option("sqlalchemy.url", url.replace("%", "%%"))
    config.attributes["metadata"] = metadata = sa.MetaData()
    users = sa.Table(
        "users",
        metadata,
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String(40), index=True, comment="100% theirs?"),
    )
    for change in (None, sa.Column("boss", sa.ForeignKey("users.id", name="has_boss"))):
        if change is not None:
            users.append_column(change)
        command.revision(config, autogenerate=True)
        command.upgrade(config, "head")
    command.check(config)
    assert sa.inspect(engine).get_foreign_keys("users")[0]["constrained_columns"] == ["boss"]
    command.downgrade(config, "base")
    assert sa.inspect(engine).get_table_names() == ["alembic_version"]


def test_pandas(engine):
    frame = pandas.DataFrame(
        {
            "id": [1, 2**40, 3],
            "price": [0.1 + 0.2, None, -1.5],
            "name": ["a", None, "\N{WATER WAVE}"],
            "sold": [True, False, True],
            "added": pandas.to_datetime(["2024-05-17 09:30:15", None, "1999-01-01 00:00:00"]),
        }
    )
    for method in (None, "multi"):
        assert frame.to_sql("items", engine, if_exists="replace", index=False, method=method) == 3
        read = pandas.read_sql("items", engine).astype({"sold": bool})
        pandas.testing.assert_frame_equal(read, frame)
    found = pandas.read_sql("select name from items where id = ?", engine, params=(1,))
    assert found["name"].tolist() == ["a"]
