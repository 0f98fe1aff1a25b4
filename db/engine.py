"""Opening a database: creating it if that is wanted, and refusing one that this program cannot use."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from db import revisions
from db.connections import make_engine, reading, writing
from db.errors import MobiusError
from db.faults import explained
from db.location import file_of, locate, shown

__all__ = ["exists", "open_database", "reading", "shown", "upgrade", "writing"]


@contextmanager
def open_database(database: str, *, create: bool = False, older: bool = False) -> Iterator[sa.Engine]:
    """The engine of an up-to-date database, given its URL or file name.

    With `create`, a missing database is made. If the block then fails before anything is stored, a new file is removed.
    With `older`, any known revision will do.
    """
    with connected(locate(database), create) as engine:
        revision = revisions.current(engine) if engine else None
        if not engine or not (revision or create):
            raise MobiusError(
                f"There is no database at {shown(database)}. "
                "Start one with `mobius import` or `mobius crawl`, or name another with --db."
            )
        if not revision:
            revisions.upgrade(engine)
        elif revision != revisions.known()[-1] and not older:
            raise MobiusError(f"The database {shown(engine)} is from an older MOBIUS. Run: mobius db upgrade")
        yield engine


def exists(database: str) -> bool:
    """Whether there is a MOBIUS database at this URL or file name."""
    with connected(locate(database), create=False) as engine:
        return bool(engine and revisions.current(engine))


def upgrade(database: str) -> tuple[str | None, str]:
    """Create the database or bring its schema up to date. Returns its revision before and after."""
    with connected(locate(database), create=True) as engine:
        assert engine
        before, latest = revisions.current(engine), revisions.known()[-1]
        if before != latest:
            revisions.upgrade(engine)
        return before, latest


@contextmanager
def connected(url: sa.URL, create: bool) -> Iterator[sa.Engine | None]:
    """An engine, whatever the schema. None if there is no such database and none is to be created."""
    engine, path = make_engine(url, create=create), file_of(url)
    new_file = None
    try:
        with explained(url):
            found = _is_file(path) if path else _is_on_server(engine, create)
            new_file = path if create and not found else None
            yield engine if found or create else None
    except BaseException:
        engine.dispose()
        if new_file:
            _remove_if_unused(new_file)
        raise
    finally:
        engine.dispose()


def _is_file(path: Path) -> bool:
    try:
        if path.is_dir():
            raise MobiusError(f"The database {path} is a folder. Name a file with --db.")
        return path.exists()
    except OSError as error:
        raise MobiusError(f"The database {path} cannot be opened: {error.strerror}. Name another with --db.") from None


def _is_on_server(engine: sa.Engine, create: bool) -> bool:
    try:
        engine.connect().close()
        return True
    except sa.exc.OperationalError as error:
        # A refused connection carries no error code, only this text.
        if f'database "{engine.url.database}" does not exist' not in str(error.orig):
            raise
    if create:
        server = make_engine(engine.url.set(database="postgres"))
        name = server.dialect.identifier_preparer.quote_identifier(engine.url.database or "")
        with server.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            try:
                connection.exec_driver_sql(f"CREATE DATABASE {name}")
            except sa.exc.DBAPIError as error:
                if getattr(error.orig, "sqlstate", None) not in ("42P04", "23505"):  # another command was first
                    raise
        server.dispose()
    return False


def _remove_if_unused(path: Path) -> None:
    """Leaving write-ahead mode fails while another command has the file open, and then the file stays."""
    uri = f"{path.absolute().as_uri()}?mode=rw"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
        names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        tables = names - {"alembic_version", "ledger", "sqlite_sequence"}
        if not any(connection.execute(f'SELECT 1 FROM "{table}" LIMIT 1').fetchall() for table in tables):
            connection.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
            path.unlink()
