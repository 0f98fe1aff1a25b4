"""The db commands."""

import typer

app = typer.Typer()
