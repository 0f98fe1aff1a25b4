"""The report of `mobius reproduce`."""

from collections.abc import Mapping
from functools import partial

import pandas as pd

from training.evaluation.experiments.importance import TOP
from training.evaluation.findings import Results
from training.features.catalog import NAMES
from training.recipes.learners import DENSE
from training.reports.page import Cell, Report, Section, best_of, row_of, table
from training.reports.plots import Plotter
from training.reports.shared_sections import accuracy_headline, balanced_pairs, by_group


def report(results: Results) -> Report:
    """The page for the results of `reproduce`."""
    about, tables = results.about, results.tables
    learner, few = best_of(tables["learners"], "accuracy"), row_of(tables["by_feature_count"], features=TOP)
    plotter = Plotter(about["methods"])
    headlines = [
        accuracy_headline(tables["summary"]),
        Cell(f"{learner['accuracy']:.1%}", f"with the best of seven learners ({learner['learner']})"),
        Cell(f"{few['accuracy']:.1%}", f"with only the best {TOP} of the {len(NAMES)} features"),
    ]
    growth = partial(_growth, tables, plotter)
    sections = [
        balanced_pairs(tables["summary"], plotter),
        _learners(tables["learners"], plotter),
        _features(tables["features"], few["accuracy"], plotter),
        _behaviours(tables["behaviours"], plotter),
        growth(
            "by_feature_count",
            "Number of features",
            "features",
            "Features",
            "Logistic regression is fitted again to the best few features, as ranked on the training side.",
        ),
        by_group(
            "by_prior_count",
            tables["by_prior_count"],
            "priors",
            "Number of priors",
            "Test pairs are grouped by how many priors they have. Owners of many accounts may differ in other ways "
            "too.",
            plotter,
        ),
        growth(
            "by_priors_kept",
            "Fewer priors for the same people",
            "most_priors",
            "Priors kept",
            "Every pair keeps at most this many of its priors, chosen at random, and the model is fitted again.",
        ),
        growth(
            "by_training_size",
            "Amount of training data",
            "identities",
            "Training identities",
            "The model is fitted to a growing random sample of the training identities, and tested on the whole test "
            "side.",
        ),
    ]
    subtitle = (
        f"The {len(NAMES)} features of Zafarani and Liu, learned from {about['train']['identities']:,} identities and "
        f"tested on {about['test']['identities']:,} others."
    )
    title = f"The paper's experiments on dataset {about['dataset']['name']}"
    return Report("experiments", title, subtitle, results, headlines, sections)


def _learners(learners: pd.DataFrame, plotter: Plotter) -> Section:
    worst, best = learners.sort_values("accuracy", kind="stable").iloc[0], best_of(learners, "accuracy")
    return Section(
        "learners",
        "Seven learners",
        f"On the same features, accuracy runs from {worst['accuracy']:.1%} ({worst['learner']}) to "
        f"{best['accuracy']:.1%} ({best['learner']}).",
        f"The paper recipe is “{DENSE}”, whose penalty is chosen on part of the training side. The others have "
        "fixed settings. Learners whose intervals overlap may differ only by chance.",
        table(learners, {"learner": "Learner", "accuracy": "Accuracy"}),
        {"learners": plotter.dots(learners, "learner", "accuracy", "Accuracy")},
    )


def _features(ranked: pd.DataFrame, accuracy: float, plotter: Plotter) -> Section:
    top = ranked.head(TOP)
    shown = top.assign(odds_ratio=top["odds_ratio"].map("× {:.2f}".format))
    return Section(
        "features",
        f"The top {TOP} features",
        f"The feature that weighs most is {top['feature'].iloc[0]}. These {TOP} alone give an accuracy of "
        f"{accuracy:.1%}.",
        "Features are ranked on the training side by their coefficient in logistic regression with an L1 penalty. "
        "The odds ratio is how much one standard deviation more multiplies the odds of one owner, with the others "
        "held still. Many features say nearly the same thing, so one can stand in for its neighbours.",
        table(shown, {"feature": "Feature", "behaviour": "Behaviour", "odds_ratio": "Odds ratio"}),
        {"features": plotter.dots(top, "feature", "odds_ratio", "Odds ratio")},
    )


def _behaviours(behaviours: pd.DataFrame, plotter: Plotter) -> Section:
    alone, needed = best_of(behaviours, "alone_with_trees"), behaviours.sort_values("without", kind="stable").iloc[0]
    headers = {
        "features": "Features",
        "importance": "Share",
        "alone": "Alone, linear",
        "alone_with_trees": "Alone, trees",
        "without": "Without",
    }
    ends = ("", "_low", "_high")
    by_learner = pd.concat(
        behaviours.assign(learner=learner, **{f"accuracy{end}": behaviours[column + end] for end in ends})
        for learner, column in (("logistic regression", "alone"), ("random forest", "alone_with_trees"))
    )
    return Section(
        "behaviours",
        "Behaviours",
        f"The behaviour that does best alone is {alone['behaviour']}, at {alone['alone_with_trees']:.1%} with trees. "
        f"The one most missed is {needed['behaviour']}: without it, accuracy is {needed['without']:.1%}.",
        "The share is a behaviour's part of the summed sizes of the coefficients. The other columns give the "
        "accuracy on its features alone, and on all the others. A linear model cannot compare a candidate's value with "
        "its priors', so it is at chance on a behaviour that has no feature that does so. A random forest can, and "
        "shows what the behaviour is worth.",
        table(behaviours, {"behaviour": "Behaviour", **headers}),
        {
            "behaviours": plotter.dots(
                by_learner, "behaviour", "accuracy", "Accuracy with this behaviour alone", "learner"
            )
        },
    )


def _growth(
    tables: Mapping[str, pd.DataFrame], plotter: Plotter, name: str, title: str, column: str, header: str, method: str
) -> Section:
    frame = tables[name]
    first, last = frame.iloc[0], frame.iloc[-1]
    return Section(
        name,
        title,
        f"Accuracy is {first['accuracy']:.1%} when the number of {header.lower()} is {first[column]:,.0f}, and "
        f"{last['accuracy']:.1%} when it is {last[column]:,.0f}.",
        method,
        table(frame, {column: header, "accuracy": "Accuracy"}),
        {f"by_{column}": plotter.lines(frame, (column, "accuracy"), (header, "Accuracy"), counts=True)},
    )
