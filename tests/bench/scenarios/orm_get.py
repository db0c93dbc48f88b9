"""An ORM get by key, with a new Session each time"""

import contextlib

from sqlalchemy import Column, DateTime, Double, Integer, String, Table, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker

from support.urls import url_of

from .. import bulk
from ..measure import python_loop
from ..report import SECONDS, compare, times_better
from ..workload import LOOK_UP, TITLES

PYODBC = "QueuePool + pyodbc"


class Base(DeclarativeBase):
    pass


class Item(Base):
    __tablename__ = "items"
    id: Mapped[int] = mapped_column(primary_key=True)
    quantity: Mapped[int]
    price: Mapped[float]
    name: Mapped[str]


class WideItem(Base):
    __table__ = Table(
        "wide_items",
        Base.metadata,
        Column("id", Integer, primary_key=True),
        Column("quantity", Integer),
        *(
            Column(f"{name}{n}", kind)
            for n in range(bulk.REPEATS["wide"])
            for name, kind in zip(
                bulk.COLUMNS, [Integer, Integer, Double, String, DateTime], strict=True
            )
        ),
    )


def create_wide_items(server):
    server.sql(f"""
        create table wide_items as
            select id, quantity, {bulk.columns(bulk.REPEATS["wide"])} from items where id <= 10000;
        alter table wide_items add primary key (id)
    """)


def loop_on(engine, entity):
    make_session = sessionmaker(engine)

    def get():
        with make_session() as session:
            return session.get(entity, LOOK_UP.parameter)

    if get().quantity != 7 * LOOK_UP.parameter:
        raise RuntimeError(f"{engine.driver} gave the wrong row")
    return python_loop("get()", get=get)


def peer_of(server):
    if server.name == "postgresql":  # which has no dialect for pyodbc
        return {"QueuePool + psycopg": url_of(server, "psycopg")}
    keywords = {"odbc_connect": server.connection_string() + ";CHARSET=utf8mb4"}
    return {PYODBC: url_of(server, "pyodbc").set(query=keywords)}


def run(lab):
    for server in map(lab.database, ("postgresql", "mariadb")):
        create_wide_items(server)
        with contextlib.ExitStack() as stack:
            engines = {}
            for name, url in ({"Forebay": url_of(server)} | peer_of(server)).items():
                engines[name] = create_engine(url)
                stack.callback(engines[name].dispose)
            for shape, entity in ("narrow", Item), ("wide", WideItem):
                loops = {name: loop_on(engine, entity) for name, engine in engines.items()}
                times = lab.time_on_one_core(loops)
                work = f"{TITLES[server.name]}, {shape} row"
                yield from compare(work, SECONDS, times, {PYODBC: times_better(1)})
