"""Sections that set MOBIUS beside the baselines on balanced pairs. Both reports have some."""

from typing import Any

import pandas as pd

from training.evaluation import baselines
from training.evaluation.linkage_task import MATCH
from training.reports import plots
from training.reports.page import Cell, Section, Table, best_of, cell, row_of, table


def best_baseline(frame: pd.DataFrame, column: str) -> dict[Any, Any]:
    """The row of the baseline that does best in this column."""
    return best_of(frame[frame["method"].isin(baselines.NAMES)], column)


def accuracy_headline(summary: pd.DataFrame) -> Cell:
    """MOBIUS's accuracy beside that of the best baseline."""
    rival = best_baseline(summary, "accuracy")
    return Cell(
        f"{row_of(summary, method=MATCH)['accuracy']:.1%}",
        f"of balanced pairs are judged right; {rival['method']} gets {rival['accuracy']:.1%}",
    )


def balanced_pairs(summary: pd.DataFrame) -> Section:
    """Every method's main figures."""
    own, rival = row_of(summary, method=MATCH), best_baseline(summary, "accuracy")
    headers = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "roc_auc": "ROC area"}
    return Section(
        "Balanced pairs",
        f"MOBIUS judges {own['accuracy']:.1%} of the test pairs right. The best baseline, {rival['method']}, gets "
        f"{rival['accuracy']:.1%}, and exact match gets {row_of(summary, method=baselines.EXACT)['accuracy']:.1%}.",
        "This is the paper's test: a false pair has a random stranger's username as its candidate. MOBIUS accepts a "
        "pair whose weight is above 0. Each baseline uses the threshold that was most accurate on the training side. "
        "Intervals come from resampling identities.",
        table(summary, {"method": "Method", **headers}),
        {"accuracy": plots.dots(summary, "method", "accuracy", "Accuracy")},
    )


def by_group(frame: pd.DataFrame, column: str, title: str, method: str) -> Section:
    """Every method's accuracy in each group of pairs."""
    own = frame[frame["method"] == MATCH].sort_values("accuracy", kind="stable").to_dict("records")
    worst, best = (f"{row['accuracy']:.1%} ({column}: {row[column]})" for row in (own[0], own[-1]))
    groups = [part.to_dict("records") for _, part in frame.groupby(column, sort=False)]
    rows = [
        [Cell(part[0][column], f"{part[0]['pairs']:,} pairs", False), *(cell(row, "accuracy") for row in part)]
        for part in groups
    ]
    shown = frame[frame["method"].isin([MATCH, baselines.EXACT]) | ~frame["method"].isin(baselines.NAMES)]
    return Section(
        title,
        f"The accuracy of MOBIUS runs from {worst} to {best}."
        if len(own) > 1
        else f"All the test pairs fall in one group, where MOBIUS gets {best}.",
        method,
        Table([column.capitalize(), *frame["method"].unique()], rows),
        {f"by_{column}": plots.dots(shown, column, "accuracy", "Accuracy", "method")} if len(own) > 1 else {},
    )
