"""Consistent copies. A backup of either kind of database is an SQLite file, which MOBIUS can open or restore."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from db import revisions
from db.connections import OWNER_ONLY, SQLITE_CACHE_KIB, is_sqlite, reading, writing
from db.engine import connected, open_database
from db.errors import MobiusError
from db.faults import explained, sqlite_code
from db.location import file_of, is_url, locate, shown

log = logging.getLogger(__name__)

BACKUP_MARK = int.from_bytes(b"MOBb")  # SQLite's application id
LAST_UNMARKED = "0004"  # up to this revision, a backup looks like any database
ROWS_AT_ONCE = 10_000
BLOBS_AT_ONCE = 10
# What a database gains and never loses. A copy that has more of it has been in use since it was made.
RECORDS = (
    "SELECT id, source, input FROM runs",
    "SELECT id, outcome, model_id FROM decisions",
    "SELECT name FROM datasets WHERE NOT automatic",
    "SELECT digest FROM tombstones",
)


def check_destination(engine: sa.Engine, path: Path) -> None:
    """Refuse to replace anything but an earlier backup of this database."""
    _refuse_url(path)
    own = file_of(engine.url)
    if own and str(path.resolve()) in [f"{own.resolve()}{suffix}" for suffix in ("", "-wal", "-shm")]:
        fault: str | None = "is the database itself"
    elif Path(f"{path.resolve()}-wal").exists():
        fault = "is a database that is in use"
    else:
        fault = _why_no_earlier_backup(engine, path) if path.is_file() and path.stat().st_size else None
    if fault:
        raise MobiusError(f"{path} {fault}. Name another file for the backup, or move that one away.")


@contextmanager
def no_more_open_than(engine: sa.Engine, copies: Iterable[Path]) -> Iterator[None]:
    """Keep these files, and those that the block makes, from anyone who may not read the database."""
    allowed = OWNER_ONLY
    if own := file_of(engine.url):
        allowed |= own.stat().st_mode & (0o066 if own.stat().st_gid == os.getegid() else 0o006)
    for copy in filter(Path.is_file, copies):
        with suppress(PermissionError):
            copy.chmod(copy.stat().st_mode & allowed)
    usual = os.umask(0o077)
    os.umask(usual | (0o077 & ~allowed))
    try:
        yield
    finally:
        os.umask(usual)


def back_up(engine: sa.Engine, path: Path, name: Path) -> None:
    """Write the database, as it stands at one moment, into the empty file that will become `name`, and verify that."""
    log.info("Copying the database")
    try:
        if not is_sqlite(engine):
            _copy(engine, str(path))
        with reading(engine) as connection, explained(locate(str(path))), closing(sqlite3.connect(path)) as copy:
            if isinstance(source := connection.connection.driver_connection, sqlite3.Connection):
                source.backup(copy)
            if not _is_whole(copy):
                raise MobiusError(
                    f"The database {shown(engine)} is damaged, so no backup was written. Restore an earlier one."
                )
            copy.execute(f"PRAGMA application_id = {BACKUP_MARK}")
            copy.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # closing does this too, but would hide a full disk
    except MobiusError as error:
        raise MobiusError(str(error).replace(str(path), str(name))) from None
    finally:
        for suffix in ("-journal", "-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def restore(path: Path, database: str) -> None:
    """Fill a new or empty database, of either kind, from a backup."""
    _refuse_url(path)
    if not path.is_file():
        raise MobiusError(f"There is no file {path}. Name one that `mobius db backup` wrote.")
    with open_database(str(path.absolute()), older=True) as backup:
        with reading(backup) as connection:
            if not _is_whole(connection.connection.driver_connection):
                raise MobiusError(f"The backup {path} is damaged. Restore another.")
        _copy(backup, database)


def _refuse_url(path: Path) -> None:
    if is_url(str(path)) and not path.exists():
        raise MobiusError("A backup is a file, and this is a URL. Name the database before the command: --db URL")


def _why_no_earlier_backup(engine: sa.Engine, path: Path) -> str | None:
    ledger = "SELECT secret, links_version FROM ledger"
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as old:
            (secret, version), (mark,) = old.execute(ledger).fetchone(), old.execute("PRAGMA application_id").fetchone()
            (revision,) = old.execute("SELECT * FROM alembic_version").fetchone()
            records = [set(old.execute(query)) for query in RECORDS]
    except (sqlite3.Error, TypeError):
        return "exists and is no backup that can be read"
    with reading(engine) as connection:
        now = connection.exec_driver_sql(ledger).one()
        kept = [set(map(tuple, connection.exec_driver_sql(query))) for query in RECORDS]
    if secret != now.secret:
        return "is another database, or a backup of another"
    if mark != BACKUP_MARK and revision > LAST_UNMARKED:
        return "is a database and no backup"
    if version > now.links_version or any(then - still for then, still in zip(records, kept, strict=True)):
        return "holds changes that the database lacks"
    return None


def _is_whole(file: Any) -> bool:
    """SQLite checks its tables and indexes. Only their checksums tell of the long values: models and datasets."""
    log.info("Verifying the copy")
    try:
        file.execute(f"PRAGMA cache_size = -{SQLITE_CACHE_KIB}")
        if file.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            return False
        return all(
            hashlib.sha256(content).hexdigest() == checksum
            for table, column in (("models", "file"), ("dataset_parts", "parquet"))
            if file.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = 'sha256'", [table]).fetchone()
            for content, checksum in file.execute(f"SELECT {column}, sha256 FROM {table}")
        )
    except sqlite3.DatabaseError as error:
        if sqlite_code(error) != sqlite3.SQLITE_CORRUPT:
            raise
        return False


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
    is_plain = is_sqlite(copy) and all(isinstance(column.type, sa.Integer | sa.String) for column in table.columns)
    rows = origin.execute(table.select().execution_options(yield_per=BLOBS_AT_ONCE if has_blobs else ROWS_AT_ONCE))
    for batch in rows.partitions():
        if is_plain:  # the large tables, whose values need no converting
            copy.exec_driver_sql(str(table.insert().compile(copy)), list(map(tuple, batch)))
        else:
            copy.execute(table.insert(), [dict(zip(rows.keys(), row, strict=True)) for row in batch])
    if not is_sqlite(copy):
        copy.exec_driver_sql(f"ANALYZE {table.name}")
    if "id" in table.columns and not is_sqlite(copy):
        sequence = sa.func.pg_get_serial_sequence(table.name, "id")
        copy.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.id))))
