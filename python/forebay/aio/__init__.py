"""Forebay for asyncio.

async with forebay.aio.Pool("DRIVER=SQLite3;DATABASE=app.db") as pool, pool.acquire() as conn:
    cursor = await conn.execute("select name from users where id = ?", 7)
    row = await cursor.fetchone()
"""

from ._connection import Connection, Cursor
from ._pool import Pool

__all__ = ["Connection", "Cursor", "Pool"]
