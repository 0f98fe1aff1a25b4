"""Printing the rows of a user's query as a table, CSV or JSON."""

import json
import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain, islice

from db.query import Rows
from mobius.terminal import say_table, tell

MOST_TABLE_ROWS = 10_000


def print_table(columns: list[str], batches: Iterator[Rows]) -> None:
    """Aligned for reading, which needs every row first. Numbers stand as stored, so that ids can be copied."""
    rows = list(islice(chain.from_iterable(batches), MOST_TABLE_ROWS + 1))
    cells = ([None if value is None else str(_plain(value)) for value in row] for row in rows[:MOST_TABLE_ROWS])
    say_table(columns, cells)
    if len(rows) > MOST_TABLE_ROWS:
        tell(f"These are the first {MOST_TABLE_ROWS:,} rows. Get them all with --format csv or --format json.")


def print_csv(columns: list[str], batches: Iterator[Rows]) -> None:
    """As in a CSV file that MOBIUS writes."""
    import pandas as pd

    from mobius.tables import csv_bytes

    names = _distinct(columns)
    sys.stdout.buffer.write(header := csv_bytes(pd.DataFrame(columns=names)))
    for rows in batches:
        frame = pd.DataFrame([[_plain(value) for value in row] for row in rows], columns=names, dtype=object)
        sys.stdout.buffer.write(csv_bytes(frame).removeprefix(header))


def print_json(columns: list[str], batches: Iterator[Rows]) -> None:
    """One array, with an object for each row."""
    names, separator = _distinct(columns), "\n"
    sys.stdout.write("[")
    for row in chain.from_iterable(batches):
        sys.stdout.write(separator + json.dumps(dict(zip(names, map(_plain, row), strict=True))))
        separator = ",\n"
    sys.stdout.write("\n]\n")


PRINTERS: dict[str, Callable[[list[str], Iterator[Rows]], None]] = {
    "table": print_table,
    "csv": print_csv,
    "json": print_json,
}


def _distinct(columns: list[str]) -> list[str]:
    """A join repeats names, and no column may be lost to that."""
    seen: Counter[str] = Counter()
    names = []
    for name in columns:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}:{seen[name]}")
    return names


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == value.to_integral_value() else float(value)
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, dict | list):
        return json.dumps(value, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)
