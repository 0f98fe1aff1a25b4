"""Removing what was deleted from the database's files, where it would otherwise linger in free space."""

import logging

import sqlalchemy as sa

from db.connections import is_sqlite, patiently
from db.errors import MobiusError
from db.faults import explained
from db.revisions import all_tables

log = logging.getLogger(__name__)


def scrub(engine: sa.Engine) -> None:
    """Rewrite the tables, and empty SQLite's log. It waits for readers who may still see the old rows."""
    log.info("Rewriting the database without the erased rows")
    try:
        with explained(engine.url), engine.execution_options(isolation_level="AUTOCOMMIT").connect() as connection:
            if is_sqlite(engine):
                patiently(lambda: connection.exec_driver_sql("VACUUM"))
                while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one().busy:
                    log.info("Waiting for other commands to finish reading the database")
            else:
                connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(all_tables().tables)}")
    except MobiusError as error:
        raise MobiusError(f"{error} The rows are erased, but traces remain until you repeat this command.") from None
