"""All the experiments, run on one dataset."""

import logging
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from labeling.datasets.frozen import Dataset
from training.evaluation.experiments import amounts, importance
from training.evaluation.experiments.matrices import Matrices
from training.evaluation.findings import Results, method_name, provenance
from training.evaluation.methods.baselines import fitted_baselines
from training.evaluation.pairwise.balanced import Scored, summary
from training.evaluation.splits import sides
from training.recipes.learners import DENSE, LEARNERS, SPARSE, Learner, among_first, tuned_logistic_regression
from training.text.pair_columns import pairs_of

log = logging.getLogger(__name__)
NAME = method_name("paper")
MOST_PAIRS = 100_000  # on each side; liblinear keeps some 13 kB for each


def reproduce(dataset: Dataset, *, seed: int = 0, shuffle_labels: bool = False) -> Results:
    """The paper's experiments. With `shuffle_labels` there is nothing to learn, so all should get half right."""
    notes = []

    def sampled(side: pd.DataFrame, name: str) -> pd.DataFrame:
        if len(side) <= MOST_PAIRS:
            return side
        kept = side["identity"].nunique() * MOST_PAIRS // len(side)
        notes.append(f"The {name} side is large, so these experiments use a random {kept:,} of its identities.")
        return side[among_first(side["identity"], kept, seed)].reset_index(drop=True)

    train, test = map(sampled, sides(dataset), ("training", "test"))
    if shuffle_labels:
        random = np.random.default_rng(seed)
        train, test = (side.assign(label=random.permutation(side["label"].to_numpy())) for side in (train, test))
        notes.append("This is a control: the labels were shuffled, so every method should be right half the time.")

    with threadpool_limits(1):  # more threads would sum in another order, and give other numbers
        log.info("Computing features")
        matrices = Matrices.of(train, test, seed)
        log.info("Fitting the paper recipe")
        recipe, c = tuned_logistic_regression(
            matrices.train_matrix, matrices.labels, train["identity"].to_numpy(), seed
        )
        methods = [Scored(NAME, recipe.decision_function(matrices.test_matrix)), *_baselines(train, test)]
        learners = {**_other_learners(matrices), DENSE: recipe}
        ranked = importance.ranked_features(learners[SPARSE], recipe)
        tables = {
            "summary": summary(methods, test, seed),
            "learners": pd.DataFrame(
                {"learner": name, **matrices.accuracy(fitted)} for name, fitted in learners.items()
            ),
            "features": ranked,
            "behaviours": importance.by_behaviour(matrices, ranked, c),
            "by_feature_count": importance.by_feature_count(matrices, ranked, c),
            "by_prior_count": amounts.by_prior_count(methods, test, seed),
            "by_priors_kept": amounts.by_priors_kept(matrices, c),
            "by_training_size": amounts.by_training_size(matrices, c),
        }
    about: dict[str, Any] = {"recipe": "paper", "methods": [NAME], "folds": None, "sites": None}
    about |= {"labels_shuffled": shuffle_labels, "inverse_penalty": c, "notes": notes}
    return Results(
        provenance(dataset, train, test, seed) | about,
        {name: table.assign(recipe="paper") for name, table in tables.items()},
    )


def _baselines(train: pd.DataFrame, test: pd.DataFrame) -> list[Scored]:
    baselines, thresholds = fitted_baselines(train)
    return [Scored(name, scores, thresholds[name]) for name, scores in baselines.scores(pairs_of(test)).items()]


def _other_learners(matrices: Matrices) -> dict[str, Learner]:
    """The linear ones take turns, because liblinear has one random generator for the whole process."""
    learners = {name: make(matrices.seed) for name, make in LEARNERS.items()}

    def fit(linear: bool) -> None:
        for name, learner in learners.items():
            if hasattr(learner, "decision_function") == linear:
                log.info("Fitting the learners: %s", name)
                learner.fit(matrices.train_matrix, matrices.labels)

    with ThreadPool(2) as pool:  # unlike an executor, it lets Ctrl-C through in the middle of a long fit
        pool.map(fit, (True, False))
    return learners
