"""What several commands share, so that each option has one name and one description."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document instead of text.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of every random choice.")]
ModelChoice = Annotated[
    str | None,
    typer.Option("--model", metavar="ID|FILE", help="A stored model or a model file. [default: the current model]"),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The files' text encoding, such as cp1250. [default: detected]")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")]


def database_url(context: typer.Context) -> str:
    """The URL given by --db or MOBIUS_DB, or the default."""
    return str(context.find_root().params["db"])


def help_if_bare(context: typer.Context) -> None:
    """Print a group's help if no command follows it. Typer's own setting would count that as a mistake."""
    if context.invoked_subcommand is None:
        print(context.get_help())
