"""The report of `mobius evaluate`."""

from typing import Any

import numpy as np
import pandas as pd

from training.evaluation.findings import Results
from training.evaluation.pairwise.base_rates import RATIOS
from training.reports import linking_sections
from training.reports.page import Cell, Report, Section, Table, cell, row_of, table
from training.reports.plots import Plotter
from training.reports.shared_sections import accuracy_headline, balanced_pairs, by_group, own_and_baseline

RARE = 1_000
WHOLE = (-0.02, 1.02)
GROUPS = {"site": "the site of their candidate", "source": "where their link was declared"}


def report(results: Results) -> Report:
    """The page for the results of `evaluate`."""
    about, tables = results.about, results.tables
    plotter, rare = Plotter(about["methods"]), row_of(tables["base_rates"], setting="usual", false_per_true=RARE)
    headlines = [
        accuracy_headline(tables["summary"]),
        Cell(
            _precision(rare).text, f"of the pairs it accepts are true when false ones outnumber true ones {RARE:,} to 1"
        ),
    ]
    sections = [
        balanced_pairs(tables["summary"], plotter),
        _curves(tables["curves"], tables["summary"], plotter),
        _base_rates(tables["base_rates"], tables["false_positive_rates"], plotter),
    ]
    if "linking" in tables:
        own, rival = own_and_baseline(tables["linking"], "recall_at_99")
        beside = f"{rival['method']} finds {rival['recall_at_99']:.1%}"
        headlines.append(
            Cell(f"{own['recall_at_99']:.1%}", f"of the links between two lists are found at 99% precision; {beside}")
        )
        sections.append(linking_sections.linking(tables["linking"], tables["linking_curves"], about, plotter))
        sections.append(linking_sections.ranking(tables["ranking"], about["linking"], plotter))
    sections += [
        linking_sections.differences(tables["differences"], plotter),
        _calibration(tables["calibration"], plotter),
    ]
    if "without_reuse" in tables:
        sections.append(_without_reuse(tables["without_reuse"], plotter))
    for column, meaning in GROUPS.items():
        name = f"by_{column}"
        sections.append(
            by_group(name, tables[name], column, f"By {column}", f"Pairs are grouped by {meaning}.", plotter)
        )
    if "mistakes" in tables:
        sections.append(_mistakes(tables["mistakes"], about["methods"][0]))
    title = f"Evaluation on dataset {about['dataset']['name']}"
    title += ", {} to {}".format(*about["sites"]) if about["sites"] else ""
    tested = f"{about['test']['identities']:,} test identities" + (
        f" in {about['folds']} folds" if about["folds"] else ""
    )
    subtitle = f"{'; '.join(about['methods'])}. On {tested}, beside five baselines."
    return Report("evaluation", title, subtitle, results, headlines, sections)


def _curves(curves: pd.DataFrame, summary: pd.DataFrame, plotter: Plotter) -> Section:
    own, rival = own_and_baseline(summary, "average_precision")
    origins = pd.DataFrame({"method": curves["method"].unique(), "false_positive_rate": 0.0, "recall": 0.0})
    roc = pd.concat([origins, curves]), ("false_positive_rate", "recall"), ("False pairs accepted", "True pairs found")
    return Section(
        "curves",
        "Every threshold",
        f"Over all thresholds, {own['method']} has an average precision of {own['average_precision']:.1%}, and the "
        f"best baseline, {rival['method']}, has {rival['average_precision']:.1%}.",
        "The first plot is the ROC curve. The second is precision against recall on the same balanced pairs. "
        "A line that keeps nearer the top is better.",
        plots={
            "roc": plotter.lines(*roc, "method"),
            "precision_recall": plotter.lines(curves, ("recall", "precision"), ("Recall", "Precision"), "method"),
        },
    )


def _base_rates(rates: pd.DataFrame, recalls: pd.DataFrame, plotter: Plotter) -> Section:
    usual, strict = (row_of(rates, setting=setting, false_per_true=RARE) for setting in ("usual", "strict"))
    rows = []
    for _, part in rates.groupby(["method", "setting"], sort=False):
        first, *_ = records = part.to_dict("records")
        if first["setting"] == "usual" or first["recall"] != row_of(rates, method=first["method"])["recall"]:
            named = Cell(first["method"], f"{first['setting']} threshold", False)
            rows.append([named, cell(first, "recall"), cell(first, "negatives_accepted"), *map(_precision, records)])
    views = {
        "usual": (
            rates[rates["setting"] == "usual"],
            ("false_per_true", "precision"),
            ("False pairs for each true one", "Precision"),
        ),
        "strict": (recalls, ("one_false_pair_in", "recall"), ("False pairs for each one accepted", "True pairs found")),
    }
    return Section(
        "base_rates",
        "When true pairs are rare",
        f"With {RARE:,} false pairs for each true one, the precision of {usual['method']} is {_precision(usual).text} "
        f"at its usual threshold, and {_precision(strict).text} at a strict one that finds {strict['recall']:.0%} of "
        "the true pairs.",
        f"Mistakes were counted on {usual['negatives']:,} false pairs. The first plot keeps the usual thresholds, and "
        "the second makes them ever stricter. In the table, the strict threshold is the highest that finds half the "
        "true test pairs. Intervals are exact binomial ones for the rate of mistakes, and take the false pairs as "
        "independent. Where there are too few negatives to tell, the table gives only the lower bound and the line "
        "stops.",
        Table(["Method", "Recall", "False pairs accepted", *(f"Precision at 1:{ratio:,}" for ratio in RATIOS)], rows),
        {
            f"base_rates_{setting}": plotter.lines(*view, "method", counts=True, limits={"ylim": WHOLE})
            for setting, view in views.items()
            if len(view[0])
        },
    )


def _precision(row: dict[Any, Any]) -> Cell:
    if not row["enough_negatives"]:
        return Cell(f"at least {row['precision_low']:.1%}", "too few negatives")
    return Cell("under 0.1%") if row["precision_high"] < 0.001 else cell(row, "precision")


def _calibration(bands: pd.DataFrame, plotter: Plotter) -> Section:
    first = plotter.methods[0]
    own = bands[bands["method"] == first]
    gap = np.average(abs(own["predicted"] - own["observed"]), weights=own["pairs"])
    named = own.assign(band=[f"{low:.0%} to {high:.0%}" for low, high in zip(own["from"], own["to"], strict=True)])
    titles = ("Probability given", "Share that are true")
    return Section(
        "calibration",
        "Calibration",
        f"The probability that {first} gives is on average {100 * gap:.1f} percentage points from the share of such "
        "pairs that are true.",
        "Test pairs are grouped by their probability, with the test's share of true pairs as the base rate. "
        "A calibrated model follows the dotted line.",
        table(named, {"band": first, "pairs": "Pairs", "predicted": "Mean", "observed": "True"}),
        {"calibration": plotter.lines(bands, ("predicted", "observed"), titles, "method", diagonal=True)},
    )


def _without_reuse(metrics: pd.DataFrame, plotter: Plotter) -> Section:
    own, rival = own_and_baseline(metrics, "accuracy")
    return Section(
        "without_reuse",
        "Without plain reuse",
        f"Where the candidate is none of its priors, {own['method']} gets {own['accuracy']:.1%} right, and the best "
        f"baseline, {rival['method']}, gets {rival['accuracy']:.1%}.",
        f"This leaves {own['true_pairs']:,} true pairs. They count as much in all as the false ones, so chance is 50%.",
        table(metrics, {"method": "Method", "accuracy": "Accuracy"}),
        {"without_reuse": plotter.dots(metrics, "method", "accuracy", "Accuracy without plain reuse")},
    )


def _mistakes(mistakes: pd.DataFrame, method: str) -> Section:
    shown = mistakes.assign(
        truth=np.where(mistakes["label"], "one owner", "two owners"), weight=mistakes["weight"].map("{:+.1f}".format)
    )
    return Section(
        "mistakes",
        "The worst mistakes",
        f"These are the {len(mistakes):,} pairs that {method} got wrong with the most confidence.",
        "This section lists usernames from the dataset. Run without --mistakes for a report that you can share.",
        table(
            shown, {"candidate": "Candidate", "priors": "Priors", "truth": "Label", "weight": "Weight", "why": "Why"}
        ),
    )
