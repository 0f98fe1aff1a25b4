"""Consistent copies. A backup of either kind of database is an SQLite file, which MOBIUS can open or restore."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from db import revisions
from db.connections import is_sqlite, reading, writing
from db.engine import connected, open_database
from db.errors import MobiusError
from db.faults import explained
from db.location import file_of, locate, shown

log = logging.getLogger(__name__)

SQLITE_HEADER = b"SQLite format 3\0"
ROWS_AT_ONCE = 10_000
BLOBS_AT_ONCE = 10


def check_destination(engine: sa.Engine, path: Path) -> None:
    """Refuse to replace anything but an earlier backup."""
    own = file_of(engine.url)
    if own and str(path.resolve()) in [f"{own.resolve()}{suffix}" for suffix in ("", "-wal", "-shm")]:
        raise MobiusError(f"{path} is the database itself. Name another file for the backup.")
    if Path(f"{path}-wal").exists():
        raise MobiusError(f"{path} is a database that is in use. Name another file for the backup.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if file.read(len(SQLITE_HEADER)) != SQLITE_HEADER:
                raise MobiusError(f"{path} exists and is no backup. Name another file.")


def back_up(engine: sa.Engine, path: Path, name: Path) -> None:
    """Write the database, as it stands at one moment, into the empty file that will become `name`."""
    log.info("Copying the database")
    try:
        if not is_sqlite(engine):
            _copy(engine, str(path))
        with reading(engine) as connection, explained(locate(str(path))), closing(sqlite3.connect(path)) as copy:
            if isinstance(source := connection.connection.driver_connection, sqlite3.Connection):
                source.backup(copy)
            copy.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # closing does this too, but would hide a full disk
    except MobiusError as error:
        raise MobiusError(str(error).replace(str(path), str(name))) from None
    finally:
        for suffix in ("-journal", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def restore(path: Path, database: str) -> None:
    """Fill a new or empty database, of either kind, from a backup."""
    if not path.is_file():
        raise MobiusError(f"There is no file {path}. Name one that `mobius db backup` wrote.")
    with open_database(str(path.absolute()), older=True) as backup:
        _copy(backup, database)


def _copy(source: sa.Engine, database: str) -> None:
    revision = revisions.current(source)
    with connected(locate(database), create=True) as target:
        assert target and revision
        if revisions.current(target):
            raise MobiusError(
                f"There is a database at {shown(target)} already. Restore into a new one, named with --db."
            )
        with reading(source) as origin, writing(target) as copy:
            revisions.migrate(copy, revision)
            tables = sa.MetaData()
            tables.reflect(copy if is_sqlite(copy) else origin)  # a server may hold other programs' tables too
            for table in tables.sorted_tables:
                if table.name not in ("alembic_version", "sqlite_sequence"):
                    _copy_table(origin, copy, table)


def _copy_table(origin: sa.Connection, copy: sa.Connection, table: sa.Table) -> None:
    log.info(f"Copying the table {table.name}")
    for column in table.columns:
        if isinstance(column.type, sa.JSON):
            column.type = sa.JSON(none_as_null=True)
        elif isinstance(column.type, sa.Integer):
            column.type = sa.BigInteger()
    has_blobs = any(isinstance(column.type, sa.LargeBinary) for column in table.columns)
    copy.execute(table.delete())  # the migration filled the ledger
    rows = origin.execute(table.select().execution_options(yield_per=BLOBS_AT_ONCE if has_blobs else ROWS_AT_ONCE))
    for batch in rows.mappings().partitions():
        copy.execute(table.insert(), [dict(row) for row in batch])
    if "id" in table.columns and not is_sqlite(copy):
        sequence = sa.func.pg_get_serial_sequence(table.name, "id")
        copy.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
