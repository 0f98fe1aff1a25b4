"""Methods beside each other and the baselines, on test identities that none of them was trained on."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from db.errors import MobiusError
from labeling.datasets.frozen import Dataset
from training.evaluation import linkage_task, resampling
from training.evaluation.findings import Results, provenance
from training.evaluation.methods import baselines
from training.evaluation.methods.classifiers import Method
from training.evaluation.methods.outside import OutsideScores
from training.evaluation.metrics import reused
from training.evaluation.pairwise import balanced, base_rates
from training.evaluation.pairwise.balanced import Scored
from training.evaluation.resampling import Samples
from training.evaluation.splits import Sites, splits
from training.evaluation.trial import WEIGHT_ALONE, Linked, Trial, run_trial
from training.text.pair_columns import pairs_of

log = logging.getLogger(__name__)
MOST_METHODS = 12
Tables = dict[str, pd.DataFrame]


def evaluate(
    dataset: Dataset,
    methods: Mapping[str, Method],
    outside: Sequence[OutsideScores] = (),
    *,
    seen_accounts: Collection[int] = (),
    sites: Sites | None = None,
    folds: int | None = None,
    seed: int = 0,
    mistakes: int = 0,
) -> Results:
    """Every table of the evaluation. The first of `methods` is a model or a recipe.

    Test identities that hold any of `seen_accounts` are left out. Only the table of `mistakes` holds usernames.
    """
    names = [*methods, *(other.name for other in outside)]
    check_names(names)
    if outside and folds:
        raise MobiusError(
            f"The scores of {outside[0].name} are for the dataset's own split, and folds draw other pairs. "
            "Leave out the folds, or give the method in Python as an estimator or a function."
        )
    trials = [
        run_trial(split, methods, outside, seen_accounts, directed=sites is not None, folds=folds or 1)
        for split in splits(dataset, sites, folds, seed)
    ]
    log.info("Resampling identities")
    test, samples = pd.concat([trial.test for trial in trials], ignore_index=True), {"summary": _on_pairs(trials, seed)}
    scored = [balanced.pooled(parts) for parts in zip(*(trial.scored for trial in trials), strict=True)]
    models = [name for name, fitted in trials[0].classifiers.items() if fitted.model]
    tables = {"summary": resampling.by_method(samples["summary"])} | _pair_tables(scored, models, test, seed)
    if not folds:
        tables["summary"]["threshold"] = [round(method.threshold, 6) for method in scored]
    if mistakes:
        tables["mistakes"] = _worst_mistakes(trials, mistakes)

    about: dict[str, Any] = provenance(dataset, trials[0].train, test, seed)
    about |= {"methods": names, "folds": folds, "sites": list(sites) if sites else None}
    about["overlap"] = {"known": True, "identities_left_out": (left_out := sum(trial.left_out for trial in trials))}
    about["notes"] = list(dict.fromkeys(note for trial in trials for note in trial.notes))
    if left_out:
        about["notes"].append(f"Left out {left_out:,} of the test identities, because a model was trained on them.")
    if len(linked := [trial.linked for trial in trials if trial.linked]) == len(trials):
        about["linking"], samples = _sizes(linked), samples | _on_lists(linked, seed)
        tables |= _list_tables(linked, samples, about["linking"]["true_links"])
    else:
        about["notes"].append("There are too few test identities to link two lists.")
    compared = {table: resampling.paired_differences(found, baselines.NAMES) for table, found in samples.items()}
    tables["differences"] = _stacked(compared, "table")
    if folds:
        tables["folds"] = _stacked({table: resampling.by_fold(found) for table, found in samples.items()}, "table")
    return Results(about, tables)


def check_names(names: Sequence[str]) -> None:
    """Refuse methods that a report could not tell apart."""
    if len(names) > MOST_METHODS:
        raise MobiusError(f"There are {len(names):,} methods, and a report holds {MOST_METHODS}. Give fewer.")
    for number, name in enumerate(names):
        if name in (*baselines.NAMES, *names[:number]) or name.removesuffix(WEIGHT_ALONE) in set(names) - {name}:
            raise MobiusError(f"The report already has a method named {name}. Give yours another name.")


def _on_pairs(trials: Sequence[Trial], seed: int) -> Samples:
    return {
        method.name: [balanced.sample(trial.scored[row], trial.test, seed + k) for k, trial in enumerate(trials)]
        for row, method in enumerate(trials[0].scored)
    }


def _on_lists(linked: Sequence[Linked], seed: int) -> dict[str, Samples]:
    folds = list(enumerate(linked, seed))
    return {
        "linking": {
            name: [linkage_task.linking_sample(fold.taken[name], fold.lists, k) for k, fold in folds]
            for name in linked[0].taken
        },
        "ranking": {
            name: [linkage_task.ranking_sample(fold.ranked[name], fold.lists, k) for k, fold in folds]
            for name in linked[0].ranked
        },
    }


def _pair_tables(scored: Sequence[Scored], models: Sequence[str], test: pd.DataFrame, seed: int) -> Tables:
    calibrated = [balanced.calibration(method, test, seed) for method in scored if method.name in models]
    tables = {
        "curves": balanced.curves(scored, test),
        "base_rates": base_rates.precision_by_base_rate(scored, test),
        "false_positive_rates": base_rates.recall_by_false_positive_rate(scored, test),
        "calibration": pd.concat(calibrated, ignore_index=True),
        "by_site": balanced.by_group(scored, test, test["site"].astype("str"), seed),
        "by_source": balanced.by_group(scored, test, test["source"].astype("str"), seed),
    }
    changed = ~reused(pairs_of(test))
    if test["label"][changed].nunique() == 2:
        tables["without_reuse"] = pd.DataFrame(
            {"method": method.name, "true_pairs": test["label"][changed].sum()}
            | balanced.accuracy(method.accepted[changed], test[changed], seed)
            for method in scored
        )
    return tables


def _list_tables(linked: Sequence[Linked], samples: Mapping[str, Samples], true_links: int) -> Tables:
    taken = {name: pd.concat([fold.taken[name] for fold in linked]) for name in linked[0].taken}
    linking = resampling.by_method(samples["linking"])
    accepted = {
        name: links["correct"][links["decision"] == "match"] for name, links in taken.items() if "decision" in links
    }
    linking["accepted"] = linking["method"].map({name: len(links) for name, links in accepted.items()})
    linking["accepted_right"] = linking["method"].map({name: links.sum() for name, links in accepted.items()})
    curves = {name: linkage_task.curve_points(links, true_links) for name, links in taken.items()}
    return {
        "linking": linking,
        "linking_curves": _stacked(curves, "method"),
        "ranking": resampling.by_method(samples["ranking"]),
    }


def _sizes(linked: Sequence[Linked]) -> dict[str, int]:
    return {
        "left": sum(len(fold.lists.left) for fold in linked),
        "right": sum(len(fold.lists.right) for fold in linked),
        "true_links": sum(int(fold.lists.partnered.sum()) for fold in linked),
        "true_links_after_blocking": sum(fold.blocked_true_links for fold in linked),
    }


def _stacked(tables: Tables, column: str) -> pd.DataFrame:
    return pd.concat(tables, names=[column]).reset_index(column).reset_index(drop=True)


def _worst_mistakes(trials: Sequence[Trial], count: int) -> pd.DataFrame:
    """The first model's false pairs of greatest weight and its true pairs of least, `count` of each."""

    def worst(pairs: pd.DataFrame) -> pd.DataFrame:
        false, true = (pairs[(pairs["label"] == label) & ((pairs["weight"] > 0) != label)] for label in (0, 1))
        return pd.concat([false.nlargest(count, "weight"), true.nsmallest(count, "weight")])

    parts = []
    for trial in trials:
        name, model = trial.scored[0].name, trial.classifiers[trial.scored[0].name].model
        pairs = worst(trial.test[["candidate", "priors", "label"]].assign(weight=trial.scored[0].scores))
        parts.append(pairs.assign(why=model.explain(pairs_of(pairs)) if model and len(pairs) else "", method=name))
    return worst(pd.concat(parts, ignore_index=True))
