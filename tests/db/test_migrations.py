import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from db import revisions
from db.connections import make_engine
from db.engine import exists, open_database, reading, upgrade, writing
from db.errors import MobiusError
from db.location import locate

SAMPLES = {
    sa.Boolean: True,
    sa.Integer: 1,
    sa.Float: 0.5,
    sa.String: "zoë",
    sa.DateTime: datetime(2020, 1, 2, 3, 4, 5),
    sa.LargeBinary: b"\0\xff",
    sa.JSON: {"a": [1]},
}


def tables_of(connection):
    tables = sa.MetaData()
    tables.reflect(connection)
    return [table for table in tables.sorted_tables if table.name != "alembic_version"]


def contents(connection, tables):
    return {table.name: connection.execute(table.select()).all() for table in tables}


@pytest.fixture
def bare_engine(database_url):
    engine = make_engine(locate(database_url), create=True)
    yield engine
    engine.dispose()


def test_the_schema_equals_the_models(database_url):
    with open_database(database_url, create=True) as engine, reading(engine) as connection:
        assert compare_metadata(MigrationContext.configure(connection), revisions.all_tables()) == []
        assert set(sa.inspect(connection).get_view_names()) >= {"accounts", "links", "leads"}


@pytest.mark.parametrize("revision", revisions.known()[:-1])
def test_a_filled_database_of_each_revision_upgrades_whole(database_url, bare_engine, revision):
    revisions.upgrade(bare_engine, revision)
    with writing(bare_engine) as connection:
        tables = tables_of(connection)
        for table in (table for table in tables if table.name != "ledger"):
            row = {c.name: value for c in table.columns for kind, value in SAMPLES.items() if isinstance(c.type, kind)}
            connection.execute(table.insert(), row)
        before = contents(connection, tables)
    with pytest.raises(MobiusError, match="mobius db upgrade"), open_database(database_url, create=True):
        pass
    assert upgrade(database_url) == (revision, revisions.known()[-1])
    with open_database(database_url) as engine, reading(engine) as connection:
        assert contents(connection, tables) == before
        assert connection.execute(sa.text("SELECT * FROM accounts")).all() == [(1, "zoë", "zoë")]


def test_an_upgrade_that_fails_changes_nothing(bare_engine):
    @sa.event.listens_for(bare_engine, "before_cursor_execute")
    def interrupt(connection, cursor, statement, *_):
        if statement.startswith("UPDATE alembic_version"):
            raise MobiusError("interrupted")

    with pytest.raises(MobiusError):
        revisions.upgrade(bare_engine)
    assert sa.inspect(bare_engine).get_table_names() == []


def test_a_newer_database_is_refused(database_url, mobius):
    with open_database(database_url, create=True) as engine, writing(engine) as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    for command in (["stats"], ["db", "upgrade"]):
        assert "newer than this program" in mobius("--db", database_url, *command, check=False).stderr


def test_the_alembic_command_migrates_the_default_database():
    settings = Path(__file__).parents[2] / "alembic.ini"
    subprocess.run([sys.executable, "-m", "alembic", "-c", settings, "upgrade", "head"], check=True)
    assert exists("mobius.db")
    assert upgrade("mobius.db")[0] == revisions.known()[-1]
