"""The `mobius` command: its global options, and how a failure reaches the user."""

import sys
from typing import Annotated

import typer

from db.errors import MobiusError
from mobius import terminal
from mobius.commands import (
    crawl,
    database,
    dataset,
    demo,
    features,
    imports,
    links,
    match,
    models,
    reports,
    score,
    train,
)

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
for module in (demo, match, score, crawl, imports, links, features, train, reports):
    app.add_typer(module.app)
app.add_typer(dataset.app, name="dataset")
app.add_typer(models.app, name="models")
app.add_typer(database.app, name="db")


def print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mobius {version('mobius')}")
        raise typer.Exit


@app.callback()
def mobius(
    context: typer.Context,
    db: Annotated[
        str, typer.Option(metavar="URL", envvar="MOBIUS_DB", help="The database: a URL or an SQLite file.")
    ] = "sqlite:///mobius.db",
    version: Annotated[
        bool, typer.Option("--version", callback=print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Learn whether a username belongs to the owner of some known usernames.

    A score is evidence, never proof. Start with: mobius demo
    """
    context.with_resource(terminal.progress())


def main() -> None:
    """Run the command line. A user's mistake ends in one line on stderr."""
    try:
        app()
    except MobiusError as error:
        terminal.tell(f"Error: {error}")
        sys.exit(1)
