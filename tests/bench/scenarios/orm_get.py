"""An ORM get by key, with a new Session each time"""

import contextlib

from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker

from support.urls import url_of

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


def loop_on(engine):
    make_session = sessionmaker(engine)

    def get():
        with make_session() as session:
            return session.get(Item, LOOK_UP.parameter)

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
        with contextlib.ExitStack() as stack:
            loops = {}
            for name, url in ({"Forebay": url_of(server)} | peer_of(server)).items():
                engine = create_engine(url)
                stack.callback(engine.dispose)
                loops[name] = loop_on(engine)
            times = lab.time_on_one_core(loops)
        yield from compare(TITLES[server.name], SECONDS, times, {PYODBC: times_better(1)})
