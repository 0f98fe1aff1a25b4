"""The demo command."""

from pathlib import Path
from typing import Annotated

import typer

from mobius import terminal
from mobius.commands.options import database_url

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path, typer.Option(metavar="DIR", help="Where the demo keeps its files.")] = Path("mobius-demo"),
    people: Annotated[int, typer.Option(metavar="N", min=100, max=100_000, help="How many to invent.")] = 2_000,
) -> None:
    """Run the whole chain on invented people, offline.

    The demo has a database of its own. If you have changed what an earlier demo left, it takes a new folder.

    \b
    Example:
      mobius demo --people 300
    """
    from db.location import file_of, locate
    from mobius.demo.folder import own_folder
    from mobius.demo.tour import tour

    root = context.find_root()
    root.close()  # each step shows its own progress

    def execute(arguments: list[str]) -> None:
        if status := root.command.main(arguments, prog_name="mobius", standalone_mode=False):
            raise typer.Exit(status)

    with own_folder(folder, file_of(locate(database_url(context)))) as chosen:
        if chosen != folder:
            terminal.tell(f"{folder} holds work of yours, so this demo uses {chosen}.")
        tour(chosen, people, execute)
