"""How accuracy depends on the number of priors, and on the amount of training data."""

import logging
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from training.evaluation.experiments.matrices import Matrices
from training.evaluation.pairwise.balanced import Scored, by_group
from training.recipes.learners import among_first, logistic_regression
from training.text.pairs import SEPARATOR

log = logging.getLogger(__name__)
MANY_PRIORS = 6
PRIORS_KEPT = (1, 2, 3, 5)
TRAINING_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def by_prior_count(methods: Sequence[Scored], test: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each method's accuracy on the test pairs that have one prior, two, and so on."""
    counts = test["priors"].str.count(re.escape(SEPARATOR)) + 1
    groups = counts.astype("str").where(counts < MANY_PRIORS, f"{MANY_PRIORS} or more").rename("priors")
    return by_group(methods, test, groups, seed).sort_values("priors", kind="stable", ignore_index=True)


def by_priors_kept(matrices: Matrices, c: float) -> pd.DataFrame:
    """Accuracy on the same people when training and test pairs keep at most a few priors, chosen at random."""
    random = np.random.default_rng(matrices.seed)
    shuffled = [
        [random.permutation(priors.split(SEPARATOR)).tolist() for priors in side["priors"]]
        for side in (matrices.train, matrices.test)
    ]
    rows = []
    for most in PRIORS_KEPT:
        log.info("Fitting to pairs that keep %s of their priors", most)
        train, test = (
            side.assign(priors=[SEPARATOR.join(priors[:most]) for priors in lists])
            for side, lists in zip((matrices.train, matrices.test), shuffled, strict=True)
        )
        rows.append(
            {"most_priors": most, **Matrices.of(train, test, matrices.seed).refitted_accuracy(logistic_regression(c))}
        )
    return pd.DataFrame(rows)


def by_training_size(matrices: Matrices, c: float) -> pd.DataFrame:
    """Accuracy on the whole test side after training on a growing sample of the training identities."""
    identities, rows = matrices.train["identity"].nunique(), []
    for count in sorted({max(round(share * identities), 1) for share in TRAINING_SHARES}):
        log.info("Fitting to %s identities", f"{count:,}")
        kept = among_first(matrices.train["identity"], count, matrices.seed)
        if matrices.train["label"][kept].nunique() == 2:
            accuracy = matrices.trained_on(kept).refitted_accuracy(logistic_regression(c))
            rows.append({"identities": count, "pairs": kept.sum(), **accuracy})
    return pd.DataFrame(rows)
