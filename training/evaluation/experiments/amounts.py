"""How accuracy depends on the number of priors, and on the amount of training data."""

import logging
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from training.evaluation.balanced import Method, by_group
from training.evaluation.experiments.bench import Bench
from training.recipes.learners import among_first
from training.text.pairs import SEPARATOR

log = logging.getLogger(__name__)
MANY_PRIORS = 6
PRIORS_KEPT = (1, 2, 3, 5)
TRAINING_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def by_prior_count(methods: Sequence[Method], test: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each method's accuracy on the test pairs that have one prior, two, and so on."""
    counts = test["priors"].str.count(re.escape(SEPARATOR)) + 1
    groups = counts.astype("str").where(counts < MANY_PRIORS, f"{MANY_PRIORS} or more").rename("priors")
    return by_group(methods, test, groups, seed).sort_values("priors", kind="stable", ignore_index=True)


def by_priors_kept(bench: Bench, c: float) -> pd.DataFrame:
    """Accuracy on the same people when training and test pairs keep at most a few priors, chosen at random."""
    random = np.random.default_rng(bench.seed)
    shuffled = [
        [random.permutation(priors.split(SEPARATOR)).tolist() for priors in side["priors"]]
        for side in (bench.train, bench.test)
    ]
    rows = []
    for most in PRIORS_KEPT:
        log.info("Fitting to pairs that keep %s of their priors", most)
        train, test = (
            side.assign(priors=[SEPARATOR.join(priors[:most]) for priors in lists])
            for side, lists in zip((bench.train, bench.test), shuffled, strict=True)
        )
        rows.append({"most_priors": most, **Bench.of(train, test, bench.seed).refitted_accuracy(c)})
    return pd.DataFrame(rows)


def by_training_size(bench: Bench, c: float) -> pd.DataFrame:
    """Accuracy on the whole test side after training on a growing sample of the training identities."""
    identities, rows = bench.train["identity"].nunique(), []
    for count in sorted({max(round(share * identities), 1) for share in TRAINING_SHARES}):
        log.info("Fitting to %s identities", f"{count:,}")
        train = bench.train[among_first(bench.train["identity"], count, bench.seed)]
        if train["label"].nunique() == 2:
            accuracy = Bench.of(train, bench.test, bench.seed).refitted_accuracy(c)
            rows.append({"identities": count, "pairs": len(train), **accuracy})
    return pd.DataFrame(rows)
