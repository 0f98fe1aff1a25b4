"""The sources and crawl commands."""

import typer

app = typer.Typer()
