"""What commands print: results on stdout, progress and notices on stderr, users' text always as plain text."""

import io
import json
import logging
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from db.errors import without_passwords

if TYPE_CHECKING:
    from rich.status import Status

PACKAGES = ("crawler", "db", "labeling", "mobius", "training")
SECONDS_BETWEEN_LINES = 5


def printable(value: object) -> str:
    """The value as one line in which no character can steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(value))


def say(line: object = "") -> None:
    """Print one line of a result."""
    _Progress.pause()
    print(printable(line), flush=True)


def tell(line: object) -> None:
    """Print one line that is about the job, not part of its result."""
    _Progress.pause()
    print(printable(without_passwords(str(line))), file=sys.stderr)


def say_json(document: object) -> None:
    """Print a result as one JSON document."""
    _Progress.pause()
    print(json.dumps(document, indent=2, default=str, allow_nan=False))


def say_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under a header, numbers to the right. In a pipe no cell is wrapped."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = list(rows)
    table = Table(box=None, pad_edge=False)
    for k, column in enumerate(columns):
        numeric = bool(rows) and all(isinstance(row[k], int | float | None) for row in rows)
        table.add_column(Text(printable(column)), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    _Progress.pause()
    console = Console(width=None if sys.stdout.isatty() else 1_000_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def prepare_streams() -> None:
    """Let a closed stream act as an empty one, and let stdout escape what its encoding lacks."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def drop_output() -> None:
    """Give up what stdout could not take, which Python would otherwise try again, and complain of, as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else printable(value)


class _Progress(logging.Handler):
    """Shows INFO records as a spinner on a terminal, and as an occasional line elsewhere. Warnings always show."""

    spinner: "Status | None" = None

    def __init__(self) -> None:
        super().__init__()
        self.last_line = time.monotonic()

    @classmethod
    def pause(cls) -> None:
        if cls.spinner:
            cls.spinner.stop()
            cls.spinner = None

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.WARNING:
            tell(message)
        elif sys.stderr.isatty():
            self.spin(printable(without_passwords(message)))
        elif time.monotonic() - self.last_line >= SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            tell(message)

    @classmethod
    def spin(cls, message: str) -> None:
        from rich.console import Console
        from rich.text import Text

        if not cls.spinner:
            cls.spinner = Console(stderr=True).status("")
            cls.spinner.start()
        cls.spinner.update(Text(message))


@contextmanager
def progress() -> Iterator[None]:
    """Show what the packages log while a command runs."""
    handler, loggers = _Progress(), [logging.getLogger(name) for name in PACKAGES]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        logger.propagate = False
    try:
        yield
    finally:
        handler.pause()
        for logger in loggers:
            logger.removeHandler(handler)
            logger.propagate = True
