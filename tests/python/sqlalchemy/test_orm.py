import contextlib
import datetime
import enum
import uuid

import pytest
from sqlalchemy import JSON, LargeBinary, String, exc, insert, select, update
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from support.urls import url_of
from support.waiting import wait_until

from .helpers import stats


class Base(DeclarativeBase):
    pass


class Colour(enum.Enum):
    red = 1
    blue = 2


class Item(Base):
    __tablename__ = "items"
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(String(40), unique=True)
    key: Mapped[uuid.UUID | None]
    colour: Mapped[Colour | None]
    opens: Mapped[datetime.time | None]
    lasts: Mapped[datetime.timedelta | None]
    facts: Mapped[dict | None] = mapped_column(JSON)
    picture: Mapped[bytes | None] = mapped_column(LargeBinary(2**24))


@pytest.fixture(params=["postgresql", "mariadb", "mysql"])
def engine(request, make_engine):
    server = request.getfixturevalue(request.param.replace("mysql", "mariadb"))
    engine = make_engine(url_of(server).set(drivername=f"{request.param}+forebay"))
    Base.metadata.create_all(engine)
    engine.dispose()
    return engine


def test_values_come_back_and_statements_stay_plain(engine):
    values = {
        "name": "100% ? \N{WATER WAVE}",
        "key": uuid.uuid4(),
        "colour": Colour.blue,
        "opens": datetime.time(9, 30),
        "lasts": datetime.timedelta(days=-3, seconds=5),
        "facts": {"a": [1, None, "?"]},
        "picture": bytes(range(256)) * 4096,
    }
    for _ in range(3):  # a statement is prepared when it is used again
        with Session(engine) as session, session.begin():
            session.add(item := Item(**values))
            session.add_all(many := [Item(name=str(n)) for n in range(30)])
            session.flush()
            key, keys = item.id, {each.id: each.name for each in many}
        with Session(engine) as session, session.begin():
            item = session.get(Item, key)
            assert {name: getattr(item, name) for name in values} == values
            found = session.scalars(select(Item).order_by(Item.id).limit(30).offset(1)).all()
            assert {each.id: each.name for each in found} == keys
            with session.begin_nested():
                for each in found:
                    each.colour = Colour.red
            for each in [item, *found]:
                session.delete(each)
    assert (stats(engine).resets, stats(engine).closed) == (0, 0)


def test_keys_counts_and_errors(engine):
    with engine.begin() as conn:
        assert conn.execute(insert(Item).values(name="a")).inserted_primary_key == (1,)
        if engine.name != "postgresql":
            assert conn.execute(insert(Item).values(name="b").inline()).lastrowid == 2
        assert conn.execute(update(Item).where(Item.id == 1).values(name="a")).rowcount == 1
        with pytest.raises(exc.IntegrityError), conn.begin_nested():
            conn.execute(insert(Item).values(name="a"))
        assert conn.scalar(select(Item.name).where(Item.id == 1)) == "a"


def commits(conn, xid):
    """MariaDB does not know a branch until it has seen its connection close."""
    with contextlib.suppress(exc.DatabaseError):
        conn.commit_prepared(xid, recover=True)
    return xid not in conn.recover_twophase()


def test_two_phase_commit(engine):
    for steps in ["commit", "prepare commit", "rollback", "prepare rollback"]:
        with engine.connect() as conn:
            transaction = conn.begin_twophase()
            conn.execute(insert(Item).values(name=steps))
            for step in steps.split():
                getattr(transaction, step)()
    with engine.connect() as conn:
        transaction = conn.begin_twophase("it's in doubt")
        conn.execute(insert(Item).values(name="recovered"))
        transaction.prepare()
        conn.invalidate()
    engine.dispose()
    with engine.connect() as conn:
        assert conn.recover_twophase() == ["it's in doubt"]
        wait_until(lambda: commits(conn, "it's in doubt"))
        names = conn.scalars(select(Item.name).order_by(Item.id)).all()
        assert names == ["commit", "prepare commit", "recovered"]
        assert conn.recover_twophase() == []
