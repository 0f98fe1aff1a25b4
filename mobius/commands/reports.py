"""The evaluate and reproduce commands."""

import typer

app = typer.Typer()
