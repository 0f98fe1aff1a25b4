"""A report's parts, and the one HTML page that holds them all."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from training.evaluation.findings import Results
from training.reports.plots import Plot


class Cell(NamedTuple):
    """A table's cell, with smaller text below it."""

    text: str
    note: str = ""
    is_number: bool = True


@dataclass(frozen=True)
class Table:
    """Rows under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Section:
    """One question. `finding` is a plain sentence on the answer. `name` and the keys of `plots` name its files."""

    name: str
    title: str
    finding: str
    method: str
    table: Table | None = None
    plots: Mapping[str, Plot] = field(default_factory=dict)


@dataclass(frozen=True)
class Report:
    """`name` begins the name of each of its files. `headlines` are its few main numbers."""

    name: str
    title: str
    subtitle: str
    results: Results
    headlines: Sequence[Cell]
    sections: Sequence[Section]

    def html(self) -> str:
        """The page. It runs no script, and loads nothing."""
        templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
        templates.filters["data_url"] = lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        return templates.get_template("page.html").render(report=self, about=self.results.about)


def cell(row: Mapping[Any, Any], column: str) -> Cell:
    """A value of a row. A fraction is shown as a percentage, over its spread or interval if the row has one."""
    value = row[column]
    if not isinstance(value, float):
        return Cell(f"{value:,}") if isinstance(value, int) else Cell(str(value), is_number=False)
    if f"{column}_low" not in row:
        return Cell(f"{value:.1%}")
    if f"{column}_sd" in row:
        return Cell(f"{value:.1%}", f"± {100 * row[f'{column}_sd']:.1f}")
    return Cell(f"{value:.1%}", f"{100 * row[f'{column}_low']:.1f}–{100 * row[f'{column}_high']:.1f}")


def table(frame: pd.DataFrame, headers: Mapping[str, str]) -> Table:
    """These columns of a frame, under these headers."""
    return Table(
        list(headers.values()), [[cell(row, column) for column in headers] for row in frame.to_dict("records")]
    )


def row_of(frame: pd.DataFrame, **values: object) -> dict[Any, Any]:
    """The first row that holds these values."""
    return next(row for row in frame.to_dict("records") if all(row[column] == values[column] for column in values))


def best_of(frame: pd.DataFrame, column: str) -> dict[Any, Any]:
    """The first row with the greatest value in this column."""
    return max(frame.to_dict("records"), key=lambda row: row[column])
