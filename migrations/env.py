"""Runs revisions on the connection that the program hands over, or on the database that the alembic command names."""

import os

from alembic import context
from sqlalchemy import Connection

from db.connections import make_engine, writing
from db.location import DEFAULT, locate
from db.revisions import all_tables


def migrate(connection: Connection) -> None:
    context.configure(connection, target_metadata=all_tables(), render_as_batch=True, transactional_ddl=True)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    named = context.get_x_argument(as_dictionary=True).get("db") or context.config.get_main_option("sqlalchemy.url")
    engine = make_engine(locate(named or os.environ.get("MOBIUS_DB", DEFAULT)), create=True)
    with writing(engine) as own:
        migrate(own)
    engine.dispose()
