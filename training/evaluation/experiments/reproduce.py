"""All the experiments, run on one dataset."""

import logging
from multiprocessing.pool import ThreadPool
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from labeling.datasets.frozen import Dataset
from training.evaluation.balanced import Method, summary
from training.evaluation.baselines import fitted_baselines
from training.evaluation.experiments import amounts, importance
from training.evaluation.experiments.bench import Bench
from training.evaluation.results import Results, provenance
from training.evaluation.tasks import sides
from training.recipes.learners import DENSE, LEARNERS, SPARSE, Learner, among_first, tuned_logistic_regression
from training.text.pair_columns import pairs_of

log = logging.getLogger(__name__)
MOST_TRAINING_PAIRS = 100_000  # liblinear keeps some 13 kB for each


def reproduce(dataset: Dataset, *, seed: int = 0, shuffle_labels: bool = False) -> Results:
    """The paper's experiments. With `shuffle_labels` there is nothing to learn, so all should get half right."""
    train, test = sides(dataset)
    notes = []
    if len(train) > MOST_TRAINING_PAIRS:
        kept = train["identity"].nunique() * MOST_TRAINING_PAIRS // len(train)
        train = train[among_first(train["identity"], kept, seed)].reset_index(drop=True)
        notes.append(f"The training side is large, so these experiments use a random {kept:,} of its identities.")
    if shuffle_labels:
        random = np.random.default_rng(seed)
        train, test = (side.assign(label=random.permutation(side["label"].to_numpy())) for side in (train, test))
        notes.append("This is a control: the labels were shuffled, so every method should be right half the time.")

    with threadpool_limits(1):  # more threads would sum in another order, and give other numbers
        log.info("Computing features")
        bench = Bench.of(train, test, seed)
        log.info("Fitting MOBIUS")
        mobius, c = tuned_logistic_regression(bench.train_matrix, bench.labels, train["identity"].to_numpy(), seed)
        methods = [Method("MOBIUS", mobius.decision_function(bench.test_matrix)), *_baselines(train, test)]
        learners = {**_other_learners(bench), DENSE: mobius}
        ranked = importance.ranked_features(learners[SPARSE], mobius)
        tables = {
            "summary": summary(methods, test, seed),
            "learners": pd.DataFrame({"learner": name, **bench.accuracy(fitted)} for name, fitted in learners.items()),
            "features": ranked,
            "behaviours": importance.by_behaviour(bench, ranked, c),
            "by_feature_count": importance.by_feature_count(bench, ranked, c),
            "by_prior_count": amounts.by_prior_count(methods, test, seed),
            "by_priors_kept": amounts.by_priors_kept(bench, c),
            "by_training_size": amounts.by_training_size(bench, c),
        }
    about: dict[str, Any] = {"labels_shuffled": shuffle_labels, "inverse_penalty": c, "notes": notes}
    return Results(provenance(dataset, train, test, seed) | about, tables)


def _baselines(train: pd.DataFrame, test: pd.DataFrame) -> list[Method]:
    baselines, thresholds = fitted_baselines(train)
    return [Method(name, scores, thresholds[name]) for name, scores in baselines.scores(pairs_of(test)).items()]


def _other_learners(bench: Bench) -> dict[str, Learner]:
    """The linear ones take turns, because liblinear has one random generator for the whole process."""
    learners = {name: make(bench.seed) for name, make in LEARNERS.items()}

    def fit(linear: bool) -> None:
        for name, learner in learners.items():
            if hasattr(learner, "decision_function") == linear:
                log.info("Fitting the learners: %s", name)
                learner.fit(bench.train_matrix, bench.labels)

    with ThreadPool(2) as pool:  # unlike an executor, it lets Ctrl-C through in the middle of a long fit
        pool.map(fit, (True, False))
    return learners
