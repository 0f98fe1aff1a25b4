"""The report of `mobius reproduce`."""

import pandas as pd

from training.evaluation.experiments.importance import TOP
from training.evaluation.results import Results
from training.features.catalog import NAMES
from training.recipes.learners import DENSE
from training.reports import plots
from training.reports.comparisons import accuracy_headline, balanced_pairs, by_group
from training.reports.page import Cell, Report, Section, best_of, row_of, table


def report(results: Results) -> Report:
    """The page for the results of `reproduce`."""
    about, tables = results.about, results.tables
    learner, few = best_of(tables["learners"], "accuracy"), row_of(tables["by_feature_count"], features=TOP)
    headlines = [
        accuracy_headline(tables["summary"]),
        Cell(f"{learner['accuracy']:.1%}", f"with the best of seven learners ({learner['learner']})"),
        Cell(f"{few['accuracy']:.1%}", f"with only the best {TOP} of the {len(NAMES)} features"),
    ]
    sections = [
        balanced_pairs(tables["summary"]),
        _learners(tables["learners"]),
        _features(tables["features"], few["accuracy"]),
        _behaviours(tables["behaviours"]),
        _growth(
            "Number of features",
            tables["by_feature_count"],
            "features",
            "Features",
            "Logistic regression is fitted again to the best few features, as ranked on the training side.",
        ),
        by_group(
            tables["by_prior_count"],
            "priors",
            "Number of priors",
            "Test pairs are grouped by how many priors they have. Owners of many accounts may differ in other ways "
            "too.",
        ),
        _growth(
            "Fewer priors for the same people",
            tables["by_priors_kept"],
            "most_priors",
            "Priors kept",
            "Every pair keeps at most this many of its priors, chosen at random, and the model is fitted again.",
        ),
        _growth(
            "Amount of training data",
            tables["by_training_size"],
            "identities",
            "Training identities",
            "The model is fitted to a growing random sample of the training identities, and tested on the whole test "
            "side.",
        ),
    ]
    subtitle = (
        f"The {len(NAMES)} features of Zafarani and Liu, learned from {about['train']['identities']:,} identities and "
        f"tested on {about['test']['identities']:,} others. Here MOBIUS means the paper recipe."
    )
    title = f"The paper's experiments on dataset {about['dataset']['name']}"
    return Report("experiments", title, subtitle, results, headlines, sections, about["notes"])


def _learners(learners: pd.DataFrame) -> Section:
    worst, best = learners.sort_values("accuracy", kind="stable").iloc[0], best_of(learners, "accuracy")
    return Section(
        "Seven learners",
        f"On the same features, accuracy runs from {worst['accuracy']:.1%} ({worst['learner']}) to "
        f"{best['accuracy']:.1%} ({best['learner']}).",
        f"The paper recipe is “{DENSE}”, whose penalty is chosen on part of the training side. The others have "
        "fixed settings. Learners whose intervals overlap may differ only by chance.",
        table(learners, {"learner": "Learner", "accuracy": "Accuracy"}),
        {"learners": plots.dots(learners, "learner", "accuracy", "Accuracy")},
    )


def _features(ranked: pd.DataFrame, accuracy: float) -> Section:
    top = ranked.head(TOP)
    shown = top.assign(odds_ratio=top["odds_ratio"].map("× {:.2f}".format))
    return Section(
        f"The top {TOP} features",
        f"The feature that weighs most is {top['feature'].iloc[0]}. These {TOP} alone give an accuracy of "
        f"{accuracy:.1%}.",
        "Features are ranked on the training side by their coefficient in logistic regression with an L1 penalty. "
        "The odds ratio is how much one standard deviation more multiplies the odds of one owner, with the others "
        "held still. Many features say nearly the same thing, so one can stand in for its neighbours.",
        table(shown, {"feature": "Feature", "behaviour": "Behaviour", "odds_ratio": "Odds ratio"}),
        {"features": plots.dots(top, "feature", "odds_ratio", "Odds ratio")},
    )


def _behaviours(behaviours: pd.DataFrame) -> Section:
    alone, needed = best_of(behaviours, "alone"), behaviours.sort_values("without", kind="stable").iloc[0]
    headers = {"features": "Features", "importance": "Share", "alone": "Alone", "without": "Without"}
    return Section(
        "Behaviours",
        f"The behaviour that does best alone is {alone['behaviour']}, at {alone['alone']:.1%}. The one most missed is "
        f"{needed['behaviour']}: without it, accuracy is {needed['without']:.1%}.",
        "The share is a behaviour's part of the summed sizes of the coefficients. The other two columns give the "
        "accuracy when the model is fitted again to its features alone, and to all the others. A linear model cannot "
        "compare a candidate's value with its priors', so a behaviour without a feature that does so is at chance "
        "alone.",
        table(behaviours, {"behaviour": "Behaviour", **headers}),
        {"behaviours": plots.dots(behaviours, "behaviour", "alone", "Accuracy with this behaviour alone")},
    )


def _growth(title: str, frame: pd.DataFrame, column: str, header: str, method: str) -> Section:
    first, last = frame.iloc[0], frame.iloc[-1]
    return Section(
        title,
        f"Accuracy is {first['accuracy']:.1%} when the number of {header.lower()} is {first[column]:,.0f}, and "
        f"{last['accuracy']:.1%} when it is {last[column]:,.0f}.",
        method,
        table(frame, {column: header, "accuracy": "Accuracy"}),
        {f"by_{column}": plots.lines(frame, (column, "accuracy"), (header, "Accuracy"), counts=True)},
    )
