"""Removing what was deleted from the database's files, where it would otherwise linger in free space and statistics."""

import logging
from datetime import datetime

import sqlalchemy as sa

from db.connections import is_sqlite, patiently, writing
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
                _replace_statistics_of_empty_tables(engine)
                connection.exec_driver_sql("VACUUM FULL pg_catalog.pg_statistic")
    except MobiusError as error:
        raise MobiusError(f"{error} The rows are erased, but traces remain until you repeat this command.") from None


def _replace_statistics_of_empty_tables(engine: sa.Engine) -> None:
    """ANALYZE keeps the old sample of values when it finds no rows, so it is shown one blank row."""
    blanks = {str: "", int: 0, float: 0, bool: False, bytes: b"", datetime: datetime.min}
    with writing(engine) as connection:
        for table in all_tables().tables.values():
            required = [column for column in table.columns if not column.nullable]
            if not any(column.foreign_keys for column in required) and not connection.scalar(
                table.select().exists().select()
            ):
                row = {c.name: {} if isinstance(c.type, sa.JSON) else blanks[c.type.python_type] for c in required}
                connection.execute(table.insert().values(row))
                connection.exec_driver_sql(f"ANALYZE {table.name}")
                connection.execute(table.delete())
