"""The db commands."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mobius.commands.options import Json, database_url
from mobius.terminal import say, say_json

app = typer.Typer(help="Migrate, query, back up and restore the database.")


@app.command()
def upgrade(context: typer.Context, as_json: Json = False) -> None:
    """Create the database, or bring its schema up to date.

    \b
    Example:
      mobius --db postgresql://db.example/mobius db upgrade
    """
    from db import engine

    url = database_url(context)
    before, after = engine.upgrade(url)
    if as_json:
        say_json({"database": engine.shown(url), "before": before, "revision": after})
    elif before == after:
        say(f"The database {engine.shown(url)} is up to date, at revision {after}.")
    else:
        say(f"{'Upgraded' if before else 'Created'} the database {engine.shown(url)}. It is at revision {after}.")


@app.command()
def query(
    context: typer.Context,
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One SELECT. Start from the views accounts and links.")],
    form: Annotated[Literal["table", "csv", "json"], typer.Option("--format", help="How to print the rows.")] = "table",
    as_json: Json = False,
) -> None:
    """Run read-only SQL.

    \b
    Example:
      mobius db query "SELECT site, count(*) AS n FROM accounts GROUP BY site"
    """
    from db.engine import open_database
    from db.query import query
    from mobius.query_output import PRINTERS

    with open_database(database_url(context), older=True) as engine, query(engine, sql) as (columns, batches):
        PRINTERS["json" if as_json else form](columns, batches)


@app.command()
def backup(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The SQLite file to write.")],
    as_json: Json = False,
) -> None:
    """Write a consistent copy of the database.

    Other commands may keep running. The copy is an SQLite file, also of PostgreSQL: open it with --db, or give it to
    `mobius db restore`. It is verified first, and replaces only an earlier backup of this database.

    \b
    Example:
      mobius db backup monday.db
    """
    from db.backup import back_up, check_destination, no_more_open_than
    from db.engine import open_database, shown
    from mobius.tables.atomic import whole_file

    with open_database(database_url(context), older=True) as engine:
        check_destination(engine, file)
        with no_more_open_than(engine, [file]), whole_file(file) as temporary:
            back_up(engine, temporary, file)
    if as_json:
        say_json({"database": shown(engine), "file": file, "bytes": file.stat().st_size})
    else:
        say(f"Copied {shown(engine)} to {file} ({file.stat().st_size / 1e6:,.1f} MB). `mobius forget` cannot reach it.")


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup, or any MOBIUS SQLite database.")],
    as_json: Json = False,
) -> None:
    """Fill a new database from a backup.

    This also moves a database from SQLite to PostgreSQL.

    \b
    Example:
      mobius --db postgresql://db.example/mobius db restore monday.db
    """
    from db.backup import restore
    from db.engine import shown

    url = database_url(context)
    restore(file, url)
    if as_json:
        say_json({"database": shown(url), "file": file})
    else:
        say(f"Restored {file} into {shown(url)}. Repeat any `mobius forget` that came after the backup.")
