"""The `mobius` command: its global options, and how a failure reaches the user."""

import atexit
import errno
import gc
import re
import sys
from typing import Annotated

import typer

from db.location import DEFAULT
from mobius import MobiusError, terminal
from mobius.commands import demo
from mobius.commands.applying import audit, match, resolve, review, score
from mobius.commands.collecting import crawl, database, dataset, imports, links
from mobius.commands.learning import features, models, reports, retrain, train
from mobius.commands.options import help_if_bare

MISPLACED = {
    "--db": "--db goes before the command, as in `mobius --db other.db stats`.",
    "--json": "--json goes after a command that reports, as in `mobius stats --json`.",
}

app = typer.Typer(
    rich_markup_mode=None, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
for module in (demo, match, resolve, review, score, audit, crawl, imports, links, features, train, retrain, reports):
    app.add_typer(module.app)
for name, group in {"dataset": dataset, "models": models, "db": database}.items():
    app.add_typer(group.app, name=name, help=group.app.info.help, callback=help_if_bare, invoke_without_command=True)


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
    ] = DEFAULT,
    version: Annotated[
        bool, typer.Option("--version", callback=print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Learn whether a username belongs to the owner of some known usernames.

    A score is evidence, never proof. Start with: mobius demo
    """
    help_if_bare(context)
    context.with_resource(terminal.progress())


def main() -> None:
    """Run the command line. A user's mistake ends in one line on stderr."""
    # Imports make many objects and almost no garbage. Searching them for cycles is a sixth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    terminal.prepare_streams()
    try:
        outcome = app(prog_name="mobius", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(outcome)
    except MobiusError as error:
        fault, status = str(error), 1
    except typer.TyperException as error:
        fault, status = _wrong_usage(error), error.exit_code
    except typer.Abort:
        fault, status = "Stopped, with nothing changed.", 1
    except UnicodeEncodeError:
        if not (odd := [word for word in sys.argv[1:] if re.search("[\udc80-\udcff]", word)]):
            raise
        fault, status = f"{odd[-1]} is not UTF-8 text. Type it again, or rename the file.", 1
    except MemoryError:
        fault, status = "There is not enough memory for this job. Give it more, or split the input.", 1
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EPIPE):
            raise
        terminal.drop_output()
        if error.errno == errno.EPIPE:
            sys.exit(1)
        fault, status = "The output cannot be written: the disk is full. Free some space and try again.", 1
    terminal.tell(f"Error: {fault}")
    sys.exit(status)


def _wrong_usage(error: typer.TyperException) -> str:
    command = getattr(getattr(error, "ctx", None), "command_path", "mobius")
    fault = MISPLACED.get(getattr(error, "option_name", "")) or " ".join(error.format_message().split())
    return f"{fault.replace('Value error, ', '')}{'' if fault.endswith(('.', '?')) else '.'} See: {command} --help"
