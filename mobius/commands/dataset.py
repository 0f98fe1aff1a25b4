"""The dataset commands."""

import typer

app = typer.Typer()
