"""A model beside the baselines, on the test identities that it was not trained on."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from db.errors import MobiusError
from labeling.datasets.frozen import Dataset
from training.evaluation import balanced, baselines, linkage_task, tasks
from training.evaluation.balanced import Method
from training.evaluation.base_rates import precision_by_base_rate
from training.evaluation.metrics import Floats, reused
from training.evaluation.other_methods import OtherMethod
from training.evaluation.results import Results, provenance
from training.recipes.model import Model
from training.scoring.pair_tables import weigh
from training.text.pair_columns import pairs_of

log = logging.getLogger(__name__)
MODEL = linkage_task.MATCH
FEWEST_TO_LINK = 4


def evaluate(
    model: Model,
    dataset: Dataset,
    unseen: pd.DataFrame | None,
    *,
    seed: int = 0,
    others: Sequence[OtherMethod] = (),
    mistakes: int = 0,
) -> Results:
    """Every table of the evaluation.

    `unseen` is the test side without the identities that the model was trained on, or None if those are unknown.
    Only the table of the model's worst `mistakes` holds usernames.
    """
    train, whole_test = tasks.sides(dataset)
    test = whole_test if unseen is None else unseen.reset_index(drop=True)
    _check(dataset, test, others)
    left_out = np.setdiff1d(whole_test["identity"], test["identity"])
    negatives = tasks.extra_negatives(dataset)
    negatives = negatives[~negatives["identity"].isin(left_out) & ~negatives["candidate_identity"].isin(left_out)]
    lists = tasks.linking_lists(dataset)
    for other in others:
        if len(other.links):
            other.check_ids(*lists)
    outside = [other.on_pairs(train, test, negatives) for other in others if len(other.pairs)]
    methods = [*_methods(model, train, test, negatives), *(method for method, _ in outside)]

    log.info("Resampling identities")
    tables = {
        "summary": balanced.summary(methods, test, seed),
        "curves": balanced.curves(methods, test),
        "base_rates": precision_by_base_rate(methods, test),
        "calibration": balanced.calibration(methods[0].scores, test, seed),
        "by_site": balanced.by_group(methods, test, test["site"].astype("str"), seed),
        "by_source": balanced.by_group(methods, test, test["source"].astype("str"), seed),
    }
    changed = ~reused(pairs_of(test))
    if test["label"][changed].nunique() == 2:
        tables["without_reuse"] = pd.DataFrame(
            {"method": method.name, "true_pairs": test["label"][changed].sum()}
            | balanced.accuracy(method.accepted[changed], test[changed], seed)
            for method in methods
        )
    if mistakes:
        tables["mistakes"] = _worst_mistakes(model, test, methods[0].scores, mistakes)

    about: dict[str, Any] = provenance(dataset, train, test, seed)
    about["overlap"] = {"known": unseen is not None, "identities_left_out": len(left_out)}
    about["notes"] = _overlap_notes(unseen is not None, len(left_out)) + [n for _, notes in outside for n in notes]
    left, right = (listed[~listed["identity"].isin(left_out)].reset_index(drop=True) for listed in lists)
    if (true_links := int(left["identity"].isin(right["identity"]).sum())) >= FEWEST_TO_LINK:
        proposed = linkage_task.proposals(model, left, right)
        proposed |= {other.name: other.on_lists(left, right) for other in others if len(other.links)}
        tables["linking"], tables["linking_curves"] = linkage_task.judge(proposed, left, right, seed)
        about["linking"] = {"left": len(left), "right": len(right), "true_links": true_links}
    else:
        about["notes"].append("There are too few test identities to link two lists.")
    return Results(about, tables)


def _check(dataset: Dataset, test: pd.DataFrame, others: Sequence[OtherMethod]) -> None:
    if test["label"].nunique() < 2:
        raise MobiusError(
            f"The model was trained on the test identities of dataset {dataset.name}, so nothing is left to test it "
            "on. Choose another dataset or model."
        )
    for other in others:
        if other.name in (MODEL, linkage_task.WEIGHT, *baselines.NAMES):
            raise MobiusError(f"The report already has a method named {other.name}. Give yours another name.")


def _overlap_notes(known: bool, left_out: int) -> list[str]:
    if not known:
        return ["The overlap is unknown: this model may have been trained on test identities, which would flatter it."]
    return [f"Left out {left_out:,} of the test identities, because the model was trained on them."] if left_out else []


def _methods(model: Model, train: pd.DataFrame, test: pd.DataFrame, negatives: pd.DataFrame) -> list[Method]:
    simple, thresholds = baselines.fitted_baselines(train)
    log.info("Scoring %s test pairs and %s extra negatives", f"{len(test):,}", f"{len(negatives):,}")
    pairs = pd.concat([test, negatives], join="inner", ignore_index=True)
    scores = {MODEL: weigh(model, pairs), **simple.scores(pairs_of(pairs))}
    return [
        Method(
            name,
            values[: len(test)],
            thresholds.get(name, balanced.ABOVE_ZERO),
            values[len(test) :] if len(negatives) else None,
        )
        for name, values in scores.items()
    ]


def _worst_mistakes(model: Model, test: pd.DataFrame, weights: Floats, count: int) -> pd.DataFrame:
    """The false pairs of greatest weight and the true pairs of least, `count` of each."""
    wrong = test[["candidate", "priors", "label"]].assign(weight=weights)[(weights > 0) != test["label"].to_numpy(bool)]
    worst: pd.DataFrame = pd.concat(
        [wrong[wrong["label"] == 0].nlargest(count, "weight"), wrong[wrong["label"] == 1].nsmallest(count, "weight")]
    )
    return worst.assign(why=model.explain(pairs_of(worst)) if len(worst) else [])
