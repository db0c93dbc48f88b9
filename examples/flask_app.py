"""Flask under gunicorn. The engine is made and used before the fork, and needs no hook.

DATABASE_URL=postgresql+forebay://app:secret@localhost/app \\
    gunicorn --preload --workers 4 --threads 8 --chdir examples flask_app:app
"""

import os

from flask import Flask, abort, request
from sqlalchemy import Text, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker


class Base(DeclarativeBase):
    pass


class Note(Base):
    __tablename__ = "notes"
    id: Mapped[int] = mapped_column(primary_key=True)
    text: Mapped[str] = mapped_column(Text)


engine = create_engine(os.environ["DATABASE_URL"])
Base.metadata.create_all(engine)
Session = sessionmaker(engine)
app = Flask(__name__)


@app.post("/notes")
def add_note() -> tuple[dict[str, int], int]:
    with Session.begin() as session:
        note = Note(text=request.get_data(as_text=True))
        session.add(note)
        session.flush()
        return {"id": note.id}, 201


@app.get("/notes/<int:key>")
def read_note(key: int) -> dict[str, str]:
    with Session() as session:
        note = session.get(Note, key) or abort(404)
        return {"text": note.text}
