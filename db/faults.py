"""Turning a database's failures into messages that say what to do."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from db.errors import MobiusError
from db.location import shown

FULL = "cannot be written: the disk is full or failing. Free some space and try again; what was stored before is whole."
READ_ONLY = "cannot be written. Check the permissions of the file and of its folder."
SQLITE_FAULTS = {
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: FULL,
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that its folder exists and that you may write there.",
    sqlite3.SQLITE_NOTADB: "is not an SQLite file. Name a MOBIUS database with --db.",
    sqlite3.SQLITE_CORRUPT: "is damaged. Restore it from a backup.",
    sqlite3.SQLITE_BUSY: "is held by another program. Close that program and try again.",
}
POSTGRES_FAULTS = {
    "53100": FULL,
    "42501": "refused: this user lacks a privilege. Connect as the database's owner.",
    "25006": "is read-only. Connect to a server that takes writes.",
    "42P07": "already holds another program's table of a name that MOBIUS needs. Use an empty database.",
}


def sqlite_code(error: BaseException | None) -> int | None:
    """The primary result code of an SQLite error."""
    code = getattr(error, "sqlite_errorcode", None)
    return None if code is None else int(code) & 0xFF


def first_line(error: BaseException | None) -> str:
    """What the database said, without its hints and its copy of the statement."""
    return str(error).strip().partition("\n")[0].rstrip(".")


@contextmanager
def explained(url: sa.URL) -> Iterator[None]:
    """Raise the failures that a user can mend as MobiusError. Others are bugs, and pass through."""
    try:
        yield
    except Exception as error:
        if fault := _fault(error.orig if isinstance(error, sa.exc.DBAPIError) else error):
            raise MobiusError(f"The database {shown(url)} {fault}") from None
        raise


def _fault(error: BaseException | None) -> str | None:
    if code := sqlite_code(error):
        return SQLITE_FAULTS.get(code)
    if (psycopg := sys.modules.get("psycopg")) and isinstance(error, psycopg.Error):
        if error.sqlstate in POSTGRES_FAULTS:
            return POSTGRES_FAULTS[error.sqlstate]
        if isinstance(error, psycopg.OperationalError) or (error.sqlstate is None and "connection" in str(error)):
            return f"cannot be used: {first_line(error)}. Check the URL and the server."
    return None
