"""The match command."""

import typer

app = typer.Typer()
