"""Writes commands.md from the command line's own help. Run `make reference` after changing a command."""

from collections.abc import Iterator
from pathlib import Path

import typer

from mobius.cli import app

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """# Commands

This page is the command line's own help. `make reference` writes it; do not edit it by hand.
[Operations](operations.md#exit-statuses) lists the exit statuses.
"""


def contexts(parent: typer.Context | None = None) -> Iterator[typer.Context]:
    """A context for `mobius` and for every command below it, in the order of the help."""
    context = parent or typer.Context(typer.main.get_command(app), info_name="mobius", terminal_width=100)
    yield context
    for name, command in getattr(context.command, "commands", {}).items():
        yield from contexts(typer.Context(command, context, name))


def reference() -> str:
    """The text of the page."""
    sections = (f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n" for context in contexts())
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
