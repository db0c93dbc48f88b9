"""A FastAPI service on forebay.aio.

NOTES_DATABASE="DRIVER=SQLite3;DATABASE=notes.db" uvicorn --app-dir examples fastapi_notes:app
"""

import contextlib
import os
from collections.abc import AsyncIterator

from fastapi import FastAPI, HTTPException, Request, Response
from pydantic import BaseModel, Field

import forebay


class Note(BaseModel):
    id: int = Field(ge=0, lt=2**31)
    text: str = Field(max_length=200)


@contextlib.asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, forebay.aio.Pool]]:
    async with forebay.aio.Pool(os.environ["NOTES_DATABASE"], name="notes", timeout=5) as pool:
        async with pool.acquire() as conn:
            await conn.execute(
                "create table if not exists notes (id integer primary key, text varchar(200))"
            )
        yield {"pool": pool}


app = FastAPI(lifespan=lifespan)


@app.exception_handler(forebay.PoolTimeout)
async def unavailable(_: Request, __: forebay.PoolTimeout) -> Response:
    return Response(status_code=503)


@app.post("/notes", status_code=201)
async def add_note(note: Note, request: Request) -> Note:
    try:
        # The block commits before the answer is sent, so a 201 means that the note is stored.
        async with request.state.pool.acquire() as conn:
            await conn.execute("insert into notes values (?, ?)", note.id, note.text)
    except forebay.IntegrityError:
        raise HTTPException(409, "a note has that id already") from None
    return note


@app.get("/notes/{note_id}")
async def read_note(note_id: int, request: Request) -> Note:
    async with request.state.pool.acquire() as conn:
        cursor = await conn.execute("select id, text from notes where id = ?", note_id)
        row = await cursor.fetchone()
    if row is None:
        raise HTTPException(404, "no note has that id")
    return Note(id=row.id, text=row.text)
