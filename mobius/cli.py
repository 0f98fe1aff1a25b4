"""The `mobius` command: its global options, and how a failure reaches the user."""

import atexit
import gc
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

app = typer.Typer(rich_markup_mode=None, pretty_exceptions_enable=False)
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


@app.callback(invoke_without_command=True)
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
    if context.invoked_subcommand is None:
        print(context.get_help())
    context.with_resource(terminal.progress())


def main() -> None:
    """Run the command line. A user's mistake ends in one line on stderr."""
    # Imports make many objects and almost no garbage. Searching them for cycles is a sixth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        sys.exit(app(prog_name="mobius", standalone_mode=False))
    except MobiusError as error:
        fault, status = str(error), 1
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "mobius")
        fault, status = f"{' '.join(error.format_message().split())} See: {command} --help", error.exit_code
    except typer.Abort:
        fault, status = "Stopped, with nothing changed.", 1
    except MemoryError:
        fault, status = "There is not enough memory for this job. Give it more, or split the input.", 1
    terminal.tell(f"Error: {fault}")
    sys.exit(status)
