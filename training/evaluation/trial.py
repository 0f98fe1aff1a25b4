"""One split's worth of an evaluation: every method is fitted to its training side, and scores its three tests."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from db.errors import MobiusError
from labeling.datasets.frozen import Dataset
from labeling.datasets.overlap import without_accounts
from training.evaluation import tasks
from training.evaluation.linkage_task import Lists, best_first, matched
from training.evaluation.methods.baselines import fitted_baselines
from training.evaluation.methods.classifiers import Classifier, Method
from training.evaluation.methods.outside import OutsideScores
from training.evaluation.pairwise.balanced import Scored
from training.evaluation.splits import sides
from training.text.pair_columns import COLUMNS, pairs_of

log = logging.getLogger(__name__)
FEWEST_TO_LINK = 4
WEIGHT_ALONE = ", weight alone"  # ends the name of a model's row when its rivals do not compete


@dataclass(frozen=True)
class Linked:
    """By method: the scores of the blocked pairs, and the links taken best first, which have the column `correct`."""

    lists: Lists
    ranked: dict[str, pd.DataFrame]
    taken: dict[str, pd.DataFrame]
    blocked_true_links: int


@dataclass(frozen=True)
class Trial:
    """`left_out` counts the test identities that a model had learned from. `linked` is None if too few remain."""

    train: pd.DataFrame
    test: pd.DataFrame
    classifiers: dict[str, Classifier]
    scored: list[Scored]
    linked: Linked | None
    left_out: int
    notes: list[str]


def run_trial(
    split: Dataset,
    methods: Mapping[str, Method],
    outside: Sequence[OutsideScores],
    seen_accounts: Collection[int],
    *,
    directed: bool,
    folds: int,
) -> Trial:
    """The scores of the methods, then of those from outside, then of the baselines."""
    train, whole_test = sides(split)
    test = without_accounts(whole_test, seen_accounts) if len(seen_accounts) else whole_test
    if test["label"].nunique() < 2:
        raise MobiusError(
            f"The model was trained on the test identities of dataset {split.name}, so nothing is left to test it "
            "on. Choose another dataset or model."
        )
    left_out = np.setdiff1d(whole_test["identity"], test["identity"])
    negatives = tasks.extra_negatives(split, folds)
    negatives = negatives[~negatives["identity"].isin(left_out) & ~negatives["candidate_identity"].isin(left_out)]
    whole_lists = tasks.linking_lists(split, directed)
    for other in outside:
        if len(other.links):
            other.check_ids(*whole_lists)
    from_outside = [other.on_pairs(train, test, negatives) for other in outside if len(other.pairs)]

    classifiers = {}
    for name, method in methods.items():
        log.info("Fitting %s", name)
        classifiers[name] = method(train, split.seed)
    baselines, thresholds = fitted_baselines(train)
    log.info("Scoring %s test pairs and %s extra negatives", f"{len(test):,}", f"{len(negatives):,}")
    pairs = pd.concat([test[COLUMNS], negatives[COLUMNS]], ignore_index=True)

    def parted(name: str, scores: np.ndarray, threshold: float) -> Scored:
        return Scored(name, scores[: len(test)], threshold, scores[len(test) :] if len(negatives) else None)

    scored = [
        *(parted(name, fitted.score(pairs), fitted.threshold) for name, fitted in classifiers.items()),
        *(scores for scores, _ in from_outside),
        *(parted(name, scores, thresholds[name]) for name, scores in baselines.scores(pairs_of(pairs)).items()),
    ]
    lists = Lists(*(listed[~listed["identity"].isin(left_out)].reset_index(drop=True) for listed in whole_lists))
    linked = _linked(lists, classifiers, outside) if lists.partnered.sum() >= FEWEST_TO_LINK else None
    notes = [fitted.note for fitted in classifiers.values() if fitted.note]
    notes += [note for _, some in from_outside for note in some]
    return Trial(train, test, classifiers, scored, linked, len(left_out), notes)


def _linked(lists: Lists, classifiers: Mapping[str, Classifier], outside: Sequence[OutsideScores]) -> Linked:
    log.info("Linking two lists")
    pairs, baselines = tasks.blocking(lists.left, lists.right)
    blocked = pairs[["left", "right"]]
    ranked = {name: blocked.assign(score=fitted.score(pairs)) for name, fitted in classifiers.items()}
    ranked |= {other.name: other.on_lists(lists.left, lists.right) for other in outside if len(other.links)}
    ranked |= {name: blocked.assign(score=scores) for name, scores in baselines.scores(pairs_of(pairs)).items()}
    proposed: dict[str, pd.DataFrame] = {}
    for name, links in ranked.items():
        if name in classifiers and (model := classifiers[name].model):
            proposed |= {name: matched(model, lists), name + WEIGHT_ALONE: links}
        else:
            proposed[name] = links
    taken = {name: best_first(links).assign(correct=lists.correct) for name, links in proposed.items()}
    return Linked(lists, ranked, taken, int(lists.correct(blocked).sum()))
