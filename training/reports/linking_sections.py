"""Sections of the evaluation on linking two lists, and on the differences between methods."""

from typing import Any

import pandas as pd

from training.evaluation.linkage_task import HITS
from training.evaluation.tasks import NEAREST
from training.evaluation.trial import WEIGHT_ALONE
from training.reports.page import Cell, Section, Table, table
from training.reports.plots import Plotter
from training.reports.shared_sections import own_and_baseline

COMPARED = {
    ("summary", "accuracy"): "Balanced accuracy",
    ("linking", "recall_at_99"): "Recall at 99%",
    ("linking", "average_precision"): "Linking AP",
    ("ranking", "mrr"): "MRR",
}


def linking(metrics: pd.DataFrame, curves: pd.DataFrame, about: dict[str, Any], plotter: Plotter) -> Section:
    """How many of the true links each method finds."""
    (own, rival), sizes = own_and_baseline(metrics, "recall_at_99"), about["linking"]
    left, right = (
        (f"the {site} username" for site in about["sites"]) if about["sites"] else ("a username", "the others")
    )
    headers = {
        "recall_at_99": "Recall at 99%",
        "recall_at_95": "Recall at 95%",
        "average_precision": "Average precision",
    }
    shown = curves[~curves["method"].isin(_weight_rows(plotter))]
    all_precise = metrics.loc[metrics["method"].isin(plotter.methods), "recall_at_95"].min() > 0.1
    limits = {"xlim": (0.0, 1.0), "ylim": (0.8 if all_precise else 0.0, 1.005)}
    return Section(
        "linking",
        "Linking two lists",
        f"At 99% precision {own['method']} finds {own['recall_at_99']:.1%} of the {sizes['true_links']:,} true links, "
        f"and the best baseline, {rival['method']}, finds {rival['recall_at_99']:.1%}. With its default settings, "
        f"mobius match accepts {own['accepted']:,.0f} links, of which {own['accepted_right']:,.0f} are right.",
        f"One list holds {left} of {sizes['left']:,} people, and the other {right} of {sizes['right']:,}. "
        + ("Each fold's share of them is linked apart. " if about["folds"] else "")
        + "About a third of each list has no partner. Links are taken best first, one for each person. A model's row "
        "is what mobius match does, which proposes only plausible links and so can end its curve early. “Weight "
        "alone” treats the model like any other method. Recall at 99% takes its threshold from the labels and turns on "
        "a handful of mistakes, so average precision is the steadier metric.",
        table(metrics, {"method": "Method", **headers}),
        {"linking": plotter.lines(shown, ("recall", "precision"), ("Recall", "Precision"), "method", limits=limits)},
    )


def ranking(metrics: pd.DataFrame, sizes: dict[str, int], plotter: Plotter) -> Section:
    """How near the top each method puts a partner."""
    own, rival = own_and_baseline(metrics, "hit_at_1")
    return Section(
        "ranking",
        "Ranking the partner",
        f"{own['method']} puts the partner first for {own['hit_at_1']:.1%} of the people who have one, and the best "
        f"baseline, {rival['method']}, for {rival['hit_at_1']:.1%}.",
        f"Each name on the first list ranks its {NEAREST} nearest on the second by TF-IDF and its {NEAREST} nearest by "
        f"Jaro-Winkler. These hold {sizes['true_links_after_blocking'] / sizes['true_links']:.1%} of the partners, and "
        "the rest are misses. Scores from outside rank the links that they list. Ties count as in a random order. "
        "MRR is the mean reciprocal rank.",
        table(metrics, {"method": "Method", **{f"hit_at_{k}": f"Hit@{k}" for k in HITS}, "mrr": "MRR"}),
        {"ranking": plotter.dots(metrics, "method", "mrr", "Mean reciprocal rank")},
    )


def differences(gaps: pd.DataFrame, plotter: Plotter) -> Section:
    """The first method less each other one."""
    first = plotter.methods[0]
    gaps = gaps[(gaps["method"] == first) & ~gaps["versus"].isin(_weight_rows(plotter))]
    found = {(row["table"], row["metric"], row["versus"]): row for row in gaps.to_dict("records")}
    columns = [key for key in COMPARED if key[0] in set(gaps["table"])]
    rows = [
        [Cell(name, is_number=False), *(_points(found.get((*key, name))) for key in columns)]
        for name in gaps["versus"].unique()
    ]
    shown = [row for key, row in found.items() if key[:2] in columns]
    ahead, behind = sum(row["difference_low"] > 0 for row in shown), sum(row["difference_high"] < 0 for row in shown)
    return Section(
        "differences",
        "Paired differences",
        f"Of these {len(shown)} intervals, {ahead} lie wholly in favour of {first}, and {behind} wholly against it.",
        f"Percentage points by which {first} is ahead, with 95% intervals. Both methods meet the same resamples, so "
        "this tells more than whether their own intervals overlap. Linking AP is the average precision of "
        "linking two lists. Nothing is corrected for making many comparisons. The CSV file has every metric, for "
        "every method against each other one.",
        Table([f"{first} less", *(COMPARED[key] for key in columns)], rows),
    )


def _points(row: dict[Any, Any] | None) -> Cell:
    if row is None:
        return Cell("–")
    gap, low, high = (f"{100 * row[f'difference{end}']:+z.1f}".replace("-", "−") for end in ("", "_low", "_high"))
    return Cell(gap, f"{low} to {high}")


def _weight_rows(plotter: Plotter) -> list[str]:
    return [name + WEIGHT_ALONE for name in plotter.methods]
