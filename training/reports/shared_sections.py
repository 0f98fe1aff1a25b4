"""Sections that set methods beside the baselines on balanced pairs. Both reports have some. The first method leads."""

from typing import Any

import pandas as pd

from training.evaluation.methods import baselines
from training.reports.page import Cell, Section, Table, best_of, cell, row_of, table
from training.reports.plots import Plotter


def own_and_baseline(frame: pd.DataFrame, column: str) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """The row of the first method, and that of the baseline that does best in this column."""
    return row_of(frame), best_of(frame[frame["method"].isin(baselines.NAMES)], column)


def accuracy_headline(summary: pd.DataFrame) -> Cell:
    """The first method's accuracy beside that of the best baseline."""
    own, rival = own_and_baseline(summary, "accuracy")
    beside = f"{rival['method']} gets {rival['accuracy']:.1%}"
    return Cell(f"{own['accuracy']:.1%}", f"of balanced pairs are right with {own['method']}; {beside}")


def balanced_pairs(summary: pd.DataFrame, plotter: Plotter) -> Section:
    """Every method's main metrics."""
    own, rival = own_and_baseline(summary, "accuracy")
    headers = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "roc_auc": "ROC area"}
    return Section(
        "summary",
        "Balanced pairs",
        f"{own['method']} gets {own['accuracy']:.1%} of the test pairs right. The best baseline, {rival['method']}, "
        f"gets {rival['accuracy']:.1%}, and exact match {row_of(summary, method=baselines.EXACT)['accuracy']:.1%}.",
        "This is the paper's test: a false pair has a random stranger's username as its candidate. A MOBIUS model "
        "accepts a pair whose weight is above 0. Each baseline uses the threshold that was most accurate on the "
        "training side. Intervals come from resampling identities.",
        table(summary, {"method": "Method", **headers}),
        {"accuracy": plotter.dots(summary, "method", "accuracy", "Accuracy")},
    )


def by_group(name: str, frame: pd.DataFrame, column: str, title: str, method: str, plotter: Plotter) -> Section:
    """Every method's accuracy in each group of pairs."""
    first = plotter.methods[0]
    own = frame[frame["method"] == first].sort_values("accuracy", kind="stable").to_dict("records")
    worst, best = (f"{row['accuracy']:.1%} ({column}: {row[column]})" for row in (own[0], own[-1]))
    groups = [part.to_dict("records") for _, part in frame.groupby(column, sort=False)]
    rows = [
        [Cell(part[0][column], f"{part[0]['pairs']:,} pairs", False), *(cell(row, "accuracy") for row in part)]
        for part in groups
    ]
    shown = frame[frame["method"].isin([*plotter.methods, baselines.EXACT])]
    return Section(
        name,
        title,
        f"The accuracy of {first} runs from {worst} to {best}."
        if len(own) > 1
        else f"All the test pairs fall in one group, where {first} gets {best}.",
        method,
        Table([column.capitalize(), *frame["method"].unique()], rows),
        {f"by_{column}": plotter.dots(shown, column, "accuracy", "Accuracy", "method")} if len(own) > 1 else {},
    )
