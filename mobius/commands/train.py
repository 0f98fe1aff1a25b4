"""The train and retrain commands."""

import typer

app = typer.Typer()
