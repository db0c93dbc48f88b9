"""Statements of SQLAlchemy's two-phase transactions."""

from sqlalchemy import Connection, bindparam, text


def run(connection: Connection, verb: str, xid: object) -> None:
    """The servers take the id only as a literal."""
    connection.execute(text(f"{verb} :xid").bindparams(bindparam("xid", xid, literal_execute=True)))


def run_alone(connection: Connection, verb: str, xid: object) -> None:
    """For a statement that the server refuses inside the transaction that the driver would open."""
    borrowed = connection.connection.driver_connection
    assert borrowed is not None
    before = borrowed.autocommit
    borrowed.rollback()
    borrowed.autocommit = True
    try:
        run(connection, verb, xid)
    finally:
        if not borrowed.closed:
            borrowed.autocommit = before
