"""The import command."""

import typer

app = typer.Typer()
