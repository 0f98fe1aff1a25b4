"""The two kinds of plot in a report, as SVG and PDF. The same numbers always give the same bytes."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from training.evaluation.methods import baselines

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart. For print in grey, each series
# also has its own marker and dashes, and the baselines' lines are thin and their markers hollow.
BLUE, GREY = "#0060a8", "#7b8490"
COLOURS = (BLUE, "#d55e00", "#1b1f24", "#7b3294", "#8c510a", "#56b4e9")
BASELINE_COLOURS = (GREY, "#b9a800", "#cc79a7", "#009e73", "#e69f00")
MARKERS = "os^DvP*Xph<>"
DASHES: tuple[Any, ...] = ("solid", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)))
WIDTH = 5.0
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mobius",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a label is the user's text, whatever dollar signs it holds
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ed",
    "legend.frameon": False,
    "legend.fontsize": 9,
}
UNDATED = {"svg": ("Creator", "Date", "Format", "Type"), "pdf": ("Creator", "Producer", "CreationDate")}
Plot = Mapping[str, bytes]  # by file extension


@dataclass(frozen=True)
class Plotter:
    """Draws a report's plots. A method looks the same in each, and one that names no method has the first as title."""

    methods: Sequence[str]

    def dots(self, table: pd.DataFrame, labels: str, value: str, title: str, series: str | None = None) -> Plot:
        """A row for each label, with a marker for each series at its value and a line over its interval."""
        names, parts = list(dict.fromkeys(table[labels])), self._series(table, series)
        with _axes(1.1 + (0.2 + 0.08 * len(parts)) * len(names) + 0.4 * bool(series)) as axes:
            handles = {}
            for number, (name, part, style) in enumerate(parts):
                rows = part[labels].map(names.index) + 0.7 * ((number + 0.5) / len(parts) - 0.5)
                if f"{value}_low" in part:
                    axes.hlines(rows, part[f"{value}_low"], part[f"{value}_high"], style["color"], linewidth=1.3)
                (handles[name],) = axes.plot(part[value], rows, **style)
                handles[name].set_linestyle("")
            axes.set_yticks(range(len(names)), [_label(name) for name in names])
            axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=title)
            axes.tick_params(axis="y", length=0)
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            if value == "odds_ratio":
                axes.axvline(1, color=GREY, linewidth=1)
                axes.set_xscale("log", base=2)
                axes.xaxis.set_major_formatter("{x:g}")
            else:
                axes.xaxis.set_major_formatter(_percent)
            return self._saved(axes, handles if series else {}, "method" in (labels, series))

    def lines(
        self,
        table: pd.DataFrame,
        columns: tuple[str, str],
        titles: tuple[str, str],
        series: str | None = None,
        *,
        counts: bool = False,
        diagonal: bool = False,
        limits: Mapping[str, tuple[float, float]] | None = None,
    ) -> Plot:
        """A line for each series, the first in a band where it has intervals. `counts` go on a logarithmic axis."""
        (x, y), parts = columns, self._series(table, series)
        with _axes(3.2 + 0.2 * -(-len(parts) // 2) * bool(series)) as axes:
            handles = {}
            if diagonal:
                axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
            for number, (name, part, style) in enumerate(parts):
                # Precision does not fall in a straight line between two thresholds.
                joined = "steps-pre" if columns == ("recall", "precision") else "default"
                every = _marked(part[x], part[y], limits or {}, (number + 0.5) / len(parts))
                (handles[name],) = axes.plot(part[x], part[y], markevery=every, drawstyle=joined, **style)
                if number == 0 and f"{y}_low" in part:
                    band = part[x], part[f"{y}_low"], part[f"{y}_high"]
                    axes.fill_between(*band, color=style["color"], alpha=0.14, linewidth=0)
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
            return self._saved(axes, handles if series else {}, series == "method")

    def _series(self, table: pd.DataFrame, column: str | None) -> list[tuple[str, pd.DataFrame, dict[str, Any]]]:
        if column is None:
            return [("", table, _style(0))]
        order = list(self.methods if column == "method" else table[column].unique())
        return [
            (
                name,
                part,
                _style(baselines.NAMES.index(name), True) if name in baselines.NAMES else _style(order.index(name)),
            )
            for name, part in ((str(name), part) for name, part in table.groupby(column, sort=False))
        ]

    def _saved(self, axes: Axes, legend: Mapping[str, Any], names_methods: bool) -> Plot:
        figure, files = axes.get_figure(root=True), {}
        assert figure is not None
        if not names_methods:
            axes.set_title(_label(self.methods[0]), loc="left")
        if legend:
            labels = [_label(name) for name in legend]
            figure.legend(list(legend.values()), labels, loc="outside lower center", ncols=2, handlelength=3.2)
        for extension, fields in UNDATED.items():
            figure.savefig(file := io.BytesIO(), format=extension, metadata=dict.fromkeys(fields))
            figure.set_layout_engine(None)  # the second file keeps the layout of the first
            files[extension] = file.getvalue()
        return files


@contextmanager
def _axes(height: float) -> Iterator[Axes]:
    with mpl.rc_context(mpl.rcParamsDefault | STYLE | {"backend": "svg"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in the page, the reader's own fonts draw the text
        yield Figure((WIDTH, height), layout="constrained").subplots()


def _style(number: int, is_baseline: bool = False) -> dict[str, Any]:
    colour = BASELINE_COLOURS[number] if is_baseline else COLOURS[number % len(COLOURS)]
    shape = {"color": colour, "marker": MARKERS[number], "linestyle": DASHES[number % len(DASHES)], "markersize": 5}
    return shape | ({"linewidth": 1, "markerfacecolor": "white"} if is_baseline else {"linewidth": 1.9, "zorder": 3})


def _marked(x: pd.Series, y: pd.Series, limits: Mapping[str, tuple[float, float]], phase: float) -> list[int]:
    """The points that get a marker: all of a short series, or a few evenly along the visible part of a curve."""
    if len(x) <= 20:
        return list(range(len(x)))
    shown = [
        np.clip(values, *limits.get(key, (0, 1))) / np.ptp(limits.get(key, (0, 1)))
        for key, values in (("xlim", x), ("ylim", y))
    ]
    along = np.append(0, np.cumsum(np.hypot(*np.diff(shown))))
    return sorted(set(np.searchsorted(along, (np.arange(5) + phase) / 5 * along[-1]).tolist()))


def _percent(share: float, _: object) -> str:
    return f"{round(100 * share, 6):g}%"


def _label(text: object) -> str:
    """Short enough for an axis, and without the control characters that SVG cannot hold."""
    shown = "".join(character if character.isprintable() else " " for character in str(text))
    return shown if len(shown) <= 36 else f"{shown[:17]}…{shown[-18:]}"


def _apart(ticks: Sequence[int]) -> list[int]:
    """The ticks, counted from the last, that leave room for each other's labels on a logarithmic axis."""
    gap, kept = np.log(ticks[-1] / ticks[0]) / 9, [ticks[-1]]
    for tick in reversed(ticks[:-1]):
        if np.log(kept[-1] / tick) >= gap:
            kept.append(tick)
    return kept[::-1]
