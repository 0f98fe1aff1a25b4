"""Running a user's SQL in a way that cannot change the database."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import sqlalchemy as sa

from db.connections import is_sqlite, reading
from db.errors import MobiusError
from db.faults import explained, first_line

ROWS_AT_ONCE = 10_000
READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
READING_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info", "integrity_check"}
ONLY_READS = "`db query` cannot write: give one SELECT, such as: SELECT * FROM accounts LIMIT 5"

Rows = Sequence[Sequence[Any]]


@contextmanager
def query(engine: sa.Engine, sql: str) -> Iterator[tuple[list[str], Iterator[Rows]]]:
    """The names of the result's columns, and its rows in batches."""
    with reading(engine) as connection:
        driver: Any = connection.connection.driver_connection
        try:
            with explained(engine.url), _guarded_cursor(driver, is_sqlite(engine)) as cursor:
                cursor.execute(sql)
                if not cursor.description:
                    raise MobiusError(ONLY_READS)
                yield [column[0] for column in cursor.description], iter(lambda: cursor.fetchmany(ROWS_AT_ONCE), [])
        except (engine.dialect.loaded_dbapi.Error, UnicodeEncodeError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            raise MobiusError(f"The query failed: {first_line(error)}. {ONLY_READS}") from None


@contextmanager
def _guarded_cursor(driver: Any, sqlite: bool) -> Iterator[Any]:
    if not sqlite:
        # A named cursor takes exactly one SELECT, so nothing can end the read-only transaction around it.
        with driver.cursor("query") as cursor:
            yield cursor
        return
    driver.execute("PRAGMA query_only = ON")
    driver.set_authorizer(_allow_reads)
    driver.set_progress_handler(lambda: 0, 100_000)  # gives Python a chance to notice Ctrl-C
    try:
        with closing(driver.cursor()) as cursor:
            yield cursor
    finally:
        driver.set_progress_handler(None, 0)
        driver.set_authorizer(None)
        driver.execute("PRAGMA query_only = OFF")


def _allow_reads(action: int, name: str | None, *_: str | None) -> int:
    # SQLite asks to update its catalogue when a table-valued function is first used. query_only stops a real update.
    reads = action in READS or (action, name) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return (
        sqlite3.SQLITE_OK
        if reads or (action == sqlite3.SQLITE_PRAGMA and name in READING_PRAGMAS)
        else sqlite3.SQLITE_DENY
    )
