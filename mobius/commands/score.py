"""The score command."""

import typer

app = typer.Typer()
