"""Engines and transactions. On either database, readers see one snapshot and writers take turns."""

import logging
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import sqlalchemy as sa

from db.errors import MobiusError
from db.faults import explained, sqlite_code
from db.location import file_of

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10
OWNER_ONLY = 0o600
SQLITE_CACHE_KIB = 256 * 1024
SMALL_CACHE_KIB = 16 * 1024
WAITING = "Waiting for another command to finish with the database"
WRITERS_LOCK = int.from_bytes(b"mobius")


def make_engine(url: sa.URL, *, create: bool = False) -> sa.Engine:
    """An engine for a located URL, whatever its schema. Only with `create` can it make an SQLite file."""
    if path := file_of(url):
        return sa.create_engine(url, creator=lambda: _connect_sqlite(path, create), hide_parameters=True)
    if not find_spec("psycopg"):
        raise MobiusError("PostgreSQL needs the postgres extra. In the MOBIUS checkout, run: pip install '.[postgres]'")
    defaults = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8", "application_name": "mobius"}
    # A prepared statement's plan would outlive the table sizes that it was made for.
    arguments = {name: value for name, value in defaults.items() if name not in url.query} | {"prepare_threshold": None}
    return sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, hide_parameters=True)


def is_sqlite(database: sa.Connection | sa.Engine) -> bool:
    """Whether this is SQLite, and not PostgreSQL."""
    return database.dialect.name == "sqlite"


@contextmanager
def reading(engine: sa.Engine) -> Iterator[sa.Connection]:
    """A connection that sees the database as it stood at one moment. Nothing is committed."""
    with explained(engine.url), engine.connect() as connection:
        snapshot = "BEGIN" if is_sqlite(engine) else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        connection.exec_driver_sql(snapshot)
        yield connection


@contextmanager
def writing(engine: sa.Engine) -> Iterator[sa.Connection]:
    """The database's only write transaction, once it is free. It commits at the end, unless the block raises."""
    with explained(engine.url), engine.begin() as connection:
        if is_sqlite(engine):
            patiently(lambda: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        elif not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(WRITERS_LOCK))):
            log.info(WAITING)
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(WRITERS_LOCK)))
        yield connection


@contextmanager
def small_cache(connection: sa.Connection) -> Iterator[None]:
    """Keep SQLite's memory from growing with the database. It then sorts in temporary files."""
    if is_sqlite(connection):
        connection.exec_driver_sql(f"PRAGMA cache_size = -{SMALL_CACHE_KIB}")
    yield
    if is_sqlite(connection):
        connection.exec_driver_sql(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}")


def patiently(attempt: Callable[[], object]) -> None:
    """Repeat an SQLite call until no other command is in its way. SQLite's own wait would ignore Ctrl-C."""
    while True:
        try:
            attempt()
            return
        except (sa.exc.OperationalError, sqlite3.OperationalError) as error:
            if sqlite_code(getattr(error, "orig", error)) != sqlite3.SQLITE_BUSY:
                raise
        log.info(WAITING)
        time.sleep(0.01)


def _connect_sqlite(path: Path, create: bool) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    if create and not (path.is_file() and path.stat().st_size):
        with suppress(OSError):  # SQLite will say what is wrong with the place
            path.touch(OWNER_ONLY)
            path.chmod(path.stat().st_mode & OWNER_ONLY)
    if path.exists() and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        uri += "&immutable=1"  # otherwise even a reader must be able to make the write-ahead log
    try:
        return _prepared(uri, create, "NORMAL")
    except sqlite3.OperationalError as error:
        if sqlite_code(error) not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL):
            raise
    # A full disk has no room for the index that commands share. Without it they can still read, one at a time.
    return _prepared(uri, create, "EXCLUSIVE")


def _prepared(uri: str, create: bool, locking: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=0.5, check_same_thread=False)

    def prepare() -> None:
        connection.execute(f"PRAGMA locking_mode = {locking}")
        connection.executescript(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}; PRAGMA foreign_keys = ON")
        if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] and create:
            connection.execute("PRAGMA journal_mode = WAL")

    try:
        patiently(prepare)
    except BaseException:
        connection.close()
        raise
    return connection
