"""The stats, exclude and forget commands."""

import typer

app = typer.Typer()
