"""The report of `mobius evaluate`."""

from typing import Any

import numpy as np
import pandas as pd

from training.evaluation.base_rates import RATIOS
from training.evaluation.linkage_task import MATCH, WEIGHT
from training.evaluation.results import Results
from training.reports import plots
from training.reports.comparisons import accuracy_headline, balanced_pairs, best_baseline, by_group
from training.reports.page import Cell, Report, Section, Table, cell, row_of, table

RARE = 1_000
WHOLE = (-0.02, 1.02)


def report(results: Results) -> Report:
    """The page for the results of `evaluate`."""
    about, tables = results.about, results.tables
    rare = row_of(tables["base_rates"], method=MATCH, setting="usual", false_per_true=RARE)
    headlines = [
        accuracy_headline(tables["summary"]),
        Cell(
            _precision(rare).text, f"of the pairs it accepts are true when false ones outnumber true ones {RARE:,} to 1"
        ),
    ]
    sections = [
        balanced_pairs(tables["summary"]),
        _curves(tables["curves"], tables["summary"]),
        _base_rates(tables["base_rates"]),
    ]
    if "linking" in tables:
        own, rival = row_of(tables["linking"], method=MATCH), best_baseline(tables["linking"], "recall_at_99")
        beside = f"{rival['method']} finds {rival['recall_at_99']:.1%}"
        headlines.append(
            Cell(f"{own['recall_at_99']:.1%}", f"of the links between two lists are found at 99% precision; {beside}")
        )
        sections.append(_linking(tables["linking"], tables["linking_curves"], about["linking"]))
    sections.append(_calibration(tables["calibration"]))
    if "without_reuse" in tables:
        sections.append(_without_reuse(tables["without_reuse"]))
    sections += [
        by_group(tables["by_site"], "site", "By site", "Pairs are grouped by the site of their candidate."),
        by_group(tables["by_source"], "source", "By source", "Pairs are grouped by where their link was declared."),
    ]
    if "mistakes" in tables:
        sections.append(_mistakes(tables["mistakes"]))
    title = f"Evaluation on dataset {about['dataset']['name']}"
    subtitle = f"How {about['model']} does on {about['test']['identities']:,} test identities, beside five baselines."
    return Report("evaluation", title, subtitle, results, headlines, sections, about["notes"])


def _curves(curves: pd.DataFrame, summary: pd.DataFrame) -> Section:
    own, rival = row_of(summary, method=MATCH), best_baseline(summary, "average_precision")
    origins = pd.DataFrame({"method": curves["method"].unique(), "false_positive_rate": 0.0, "recall": 0.0})
    roc = plots.lines(
        pd.concat([origins, curves]),
        ("false_positive_rate", "recall"),
        ("False pairs accepted", "True pairs found"),
        "method",
    )
    return Section(
        "Every threshold",
        f"Over all thresholds, MOBIUS has an average precision of {own['average_precision']:.1%}, and the best "
        f"baseline, {rival['method']}, has {rival['average_precision']:.1%}.",
        "The first plot is the ROC curve. The second is precision against recall on the same balanced pairs. "
        "A line that keeps nearer the top is better.",
        plots={
            "roc": roc,
            "precision_recall": plots.lines(curves, ("recall", "precision"), ("Recall", "Precision"), "method"),
        },
    )


def _base_rates(rates: pd.DataFrame) -> Section:
    usual, strict = (
        row_of(rates, method=MATCH, setting=setting, false_per_true=RARE) for setting in ("usual", "strict")
    )
    rows = []
    for _, part in rates.groupby(["method", "setting"], sort=False):
        first, *_ = records = part.to_dict("records")
        if first["setting"] == "usual" or first["recall"] != row_of(rates, method=first["method"])["recall"]:
            named = Cell(first["method"], f"{first['setting']} threshold", False)
            rows.append([named, cell(first, "recall"), cell(first, "negatives_accepted"), *map(_precision, records)])
    titles, limits = "False pairs for each true one", {"ylim": WHOLE}
    drawn = {
        f"base_rates_{setting}": plots.lines(
            part,
            ("false_per_true", "precision"),
            (titles, f"Precision, {setting} threshold"),
            "method",
            counts=True,
            limits=limits,
        )
        for setting, part in rates.groupby("setting", sort=False)
    }
    return Section(
        "When true pairs are rare",
        f"With {RARE:,} false pairs for each true one, the precision of MOBIUS is {_precision(usual).text} at its "
        f"usual threshold, and {_precision(strict).text} at a strict one that finds {strict['recall']:.0%} of the "
        "true pairs.",
        f"Mistakes were counted on {usual['negatives']:,} false pairs. The strict threshold is the highest that finds "
        "half the true test pairs. Intervals are exact binomial ones for the rate of mistakes, and take the false "
        "pairs as independent. Where there are too few negatives to tell, the table gives only the lower bound and "
        "the line stops.",
        Table(["Method", "Recall", "False pairs accepted", *(f"Precision at 1:{ratio:,}" for ratio in RATIOS)], rows),
        drawn,
    )


def _precision(row: dict[Any, Any]) -> Cell:
    if not row["enough_negatives"]:
        return Cell(f"at least {row['precision_low']:.1%}", "too few negatives to tell")
    return Cell("under 0.1%") if row["precision_high"] < 0.001 else cell(row, "precision")


def _linking(figures: pd.DataFrame, curves: pd.DataFrame, sizes: dict[str, int]) -> Section:
    own, rival = row_of(figures, method=MATCH), best_baseline(figures, "recall_at_99")
    headers = {
        "recall_at_99": "Recall at 99%",
        "recall_at_95": "Recall at 95%",
        "average_precision": "Average precision",
    }
    return Section(
        "Linking two lists",
        f"At 99% precision MOBIUS finds {own['recall_at_99']:.1%} of the {sizes['true_links']:,} true links, and the "
        f"best baseline, {rival['method']}, finds {rival['recall_at_99']:.1%}. With its default settings, mobius "
        f"match accepts {own['accepted']:,.0f} links, of which {own['accepted_right']:,.0f} are right.",
        f"One list holds a username of each of {sizes['left']:,} owners, and the other the remaining usernames of "
        f"{sizes['right']:,} owners. About a third of each list has no partner. Links are taken best first, one for "
        f"each owner. “{WEIGHT}” ranks by the pair's weight, without letting rivals compete. MOBIUS itself proposes "
        "only plausible links, which can end its curve early. Recall at 99% turns on a handful of mistakes, so "
        "average precision is the steadier figure.",
        table(figures, {"method": "Method", **headers}),
        {
            "linking": plots.lines(
                curves,
                ("recall", "precision"),
                ("Recall", "Precision"),
                "method",
                limits={"xlim": (0, 1), "ylim": (0.8, 1.005)},
            )
        },
    )


def _calibration(bands: pd.DataFrame) -> Section:
    gap = np.average(abs(bands["predicted"] - bands["observed"]), weights=bands["pairs"])
    named = bands.assign(
        band=[f"{low:.0%} to {high:.0%}" for low, high in zip(bands["from"], bands["to"], strict=True)]
    )
    titles = ("Probability given by MOBIUS", "Share that are true")
    return Section(
        "Calibration",
        f"The probability that MOBIUS gives is on average {100 * gap:.1f} percentage points from the share of such "
        "pairs that are true.",
        "Test pairs are grouped by their probability, with the test's share of true pairs as the prior. "
        "A calibrated model follows the dotted line.",
        table(named, {"band": "Probability", "pairs": "Pairs", "predicted": "Mean", "observed": "True"}),
        {"calibration": plots.lines(bands, ("predicted", "observed"), titles, diagonal=True)},
    )


def _without_reuse(figures: pd.DataFrame) -> Section:
    own, rival = row_of(figures, method=MATCH), best_baseline(figures, "accuracy")
    return Section(
        "Without plain reuse",
        f"Where the candidate is none of its priors, MOBIUS gets {own['accuracy']:.1%} right, and the best baseline, "
        f"{rival['method']}, gets {rival['accuracy']:.1%}.",
        f"This leaves {own['true_pairs']:,} true pairs. They count as much in all as the false ones, so chance is 50%.",
        table(figures, {"method": "Method", "accuracy": "Accuracy"}),
        {"without_reuse": plots.dots(figures, "method", "accuracy", "Accuracy without plain reuse")},
    )


def _mistakes(mistakes: pd.DataFrame) -> Section:
    shown = mistakes.assign(
        truth=np.where(mistakes["label"], "one owner", "two owners"), weight=mistakes["weight"].map("{:+.1f}".format)
    )
    return Section(
        "The worst mistakes",
        f"These are the {len(mistakes):,} pairs that MOBIUS got wrong with the most confidence.",
        "This section lists usernames from the dataset. Run without --mistakes for a report that you can share.",
        table(
            shown, {"candidate": "Candidate", "priors": "Priors", "truth": "Label", "weight": "Weight", "why": "Why"}
        ),
    )
