"""The two kinds of plot in a report, as SVG text. The same numbers always give the same text."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from training.evaluation import baselines
from training.evaluation.linkage_task import MATCH, WEIGHT

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
BLUE, GREY = "#0060a8", "#7b8490"
COLOURS = {MATCH: BLUE, WEIGHT: "#56b4e9"} | dict(
    zip(baselines.NAMES, (GREY, "#b9a800", "#cc79a7", "#009e73", "#d55e00"), strict=True)
)
FURTHER_COLOURS = ("#1b1f24", "#7b3294", "#8c510a")
WIDTH = 5.0
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mobius",
    "text.parse_math": False,  # a label is the user's text, whatever dollar signs it holds
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def dots(table: pd.DataFrame, labels: str, value: str, title: str, series: str | None = None) -> str:
    """A row for each label, with a dot at its value and a line over its interval, in a colour for each series."""
    names = list(dict.fromkeys(table[labels]))
    with _axes(0.9 + 0.3 * len(names) + 0.4 * bool(series)) as axes:
        handles = {}
        for name, part, colour in _series(table, series):
            rows = [names.index(label) for label in part[labels]]
            colours = [colour if series else COLOURS.get(label, BLUE) for label in part[labels]]
            if f"{value}_low" in part:
                axes.hlines(rows, part[f"{value}_low"], part[f"{value}_high"], colours, linewidth=1.5)
            handles[name] = axes.scatter(part[value], rows, 30, colours, zorder=3)
        axes.set_yticks(range(len(names)), [_label(name) for name in names])
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=title)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        if value == "odds_ratio":
            axes.axvline(1, color=GREY, linewidth=1)
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
        else:
            axes.xaxis.set_major_formatter(_percent)
        return _svg(axes, handles if series else {})


def lines(
    table: pd.DataFrame,
    columns: tuple[str, str],
    titles: tuple[str, str],
    series: str | None = None,
    *,
    counts: bool = False,
    diagonal: bool = False,
    limits: Mapping[str, tuple[float, float]] | None = None,
) -> str:
    """A line for each series, in a band where it has intervals. `counts` go on a logarithmic axis."""
    x, y = columns
    with _axes(3.9 if series else 3.2) as axes:
        handles = {}
        if diagonal:
            axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
        for name, part, colour in _series(table, series):
            leads = name in ("", MATCH)
            marker = "o" if len(part) <= 20 else ""
            style: dict[str, Any] = {"color": colour, "linewidth": 2.2 if leads else 1.3, "zorder": 3 if leads else 2}
            # Precision does not fall in a straight line between two thresholds.
            joined = "steps-pre" if columns == ("recall", "precision") else "default"
            (handles[name],) = axes.plot(part[x], part[y], marker=marker, markersize=4, drawstyle=joined, **style)
            if leads and f"{y}_low" in part:
                axes.fill_between(part[x], part[f"{y}_low"], part[f"{y}_high"], color=colour, alpha=0.14, linewidth=0)
        axes.set(xlabel=titles[0], ylabel=titles[1], **(limits or {}))
        axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(_percent)
        if counts:
            axes.set_xscale("log")
            ticks = _apart(sorted(set(table[x])))
            axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            axes.xaxis.set_major_formatter(_percent)
        return _svg(axes, handles if series else {})


@contextmanager
def _axes(height: float) -> Iterator[Axes]:
    with mpl.rc_context(mpl.rcParamsDefault | STYLE | {"backend": "svg"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the reader's own fonts draw the text
        yield Figure((WIDTH, height), layout="constrained").subplots()


def _series(table: pd.DataFrame, column: str | None) -> Iterator[tuple[str, pd.DataFrame, str]]:
    if column is None:
        yield "", table, BLUE
        return
    further = cycle(FURTHER_COLOURS)
    for name, part in table.groupby(column, sort=False):
        yield str(name), part, COLOURS.get(str(name)) or next(further)


def _svg(axes: Axes, legend: Mapping[str, Any]) -> str:
    figure, text = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    if legend:
        figure.legend(
            list(legend.values()), list(map(_label, legend)), loc="outside lower center", ncols=3, columnspacing=1.2
        )
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()


def _percent(share: float, _: object) -> str:
    return f"{round(100 * share, 6):g}%"


def _label(text: object) -> str:
    """Short enough for an axis, and without the control characters that SVG cannot hold."""
    shown = "".join(character if character.isprintable() else " " for character in str(text))
    return shown if len(shown) <= 36 else f"{shown[:35]}…"


def _apart(ticks: Sequence[int]) -> list[int]:
    """The ticks, counted from the last, that leave room for each other's labels on a logarithmic axis."""
    gap, kept = np.log(ticks[-1] / ticks[0]) / 9, [ticks[-1]]
    for tick in reversed(ticks[:-1]):
        if np.log(kept[-1] / tick) >= gap:
            kept.append(tick)
    return kept[::-1]
