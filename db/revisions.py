"""Which revision of the schema a database has, and moving it to a later one."""

import importlib
import pkgutil
from pathlib import Path

import sqlalchemy as sa

import db
from db.connections import is_sqlite, reading, writing
from db.errors import MobiusError
from db.location import shown

SCRIPTS = Path(db.__file__).parents[1] / "migrations"  # not imported: many projects have a package of that name


def known() -> list[str]:
    """This program's revisions, oldest first. File names tell them, which saves importing Alembic."""
    return sorted(path.name.partition("_")[0] for path in SCRIPTS.glob("versions/[0-9]*.py"))


def current(engine: sa.Engine) -> str | None:
    """The database's revision, or None if it is empty. A newer database, or another program's, is refused."""
    with reading(engine) as connection:
        tables = sa.inspect(connection).get_table_names()
        versioned = "alembic_version" in tables
        revision: str | None = connection.scalar(sa.text("SELECT * FROM alembic_version")) if versioned else None
    strange = is_sqlite(engine) and set(tables) - {"alembic_version"}  # a server's database may be shared
    if "ledger" not in tables if revision else strange:
        raise MobiusError(f"The database {shown(engine)} belongs to another program. Name a different one with --db.")
    if revision and revision not in known():
        raise MobiusError(
            f"The database {shown(engine)} is newer than this program: it has revision {revision}, "
            f"and the latest known here is {known()[-1]}. Upgrade MOBIUS."
        )
    return revision


def upgrade(engine: sa.Engine, revision: str = "head") -> None:
    """Run the missing revisions, all of them or none."""
    with writing(engine) as connection:
        migrate(connection, revision)


def migrate(connection: sa.Connection, revision: str) -> None:
    """Run the missing revisions within the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, revision)


def all_tables() -> sa.MetaData:
    """The tables that the modules of this package declare."""
    from db.tables.schema import Base

    for module in pkgutil.walk_packages(db.__path__, "db."):
        importlib.import_module(module.name)
    return Base.metadata
