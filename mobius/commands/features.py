"""The features command."""

import typer

app = typer.Typer()
