"""Metrics of scores against labels."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from training.text.pair_columns import pairs_of
from training.text.pairs import Pairs

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
ABOVE_ZERO = float(np.nextafter(0, 1))  # a threshold is the lowest score that is accepted


class Ranking:
    """Pairs in order of falling score, sorted once so that hundreds of resamples are cheap.

    Equal scores stand or fall together. `counts` says how often each pair counts; by default, once.
    """

    def __init__(self, labels: ArrayLike, scores: ArrayLike) -> None:
        negated, steps = np.unique(-np.asarray(scores, np.float64), return_inverse=True)
        self.thresholds: Floats = -negated
        self._cells = 2 * steps + np.asarray(labels, np.int64)

    def accepted(self, counts: Floats | None = None) -> tuple[Floats, Floats]:
        """How many true pairs, and how many false ones, score at least each threshold."""
        cells = np.bincount(self._cells, counts, 2 * len(self.thresholds)).astype(np.float64)
        return cells[1::2].cumsum(), cells[::2].cumsum()

    def average_precision(self, counts: Floats | None = None) -> float:
        """The mean, over the true pairs, of the precision at their score."""
        true, false = self.accepted(counts)
        return float((np.diff(true, prepend=0) * true / np.maximum(true + false, 1)).sum() / max(true[-1], 1))

    def roc_auc(self, counts: Floats | None = None) -> float:
        """The chance that a true pair outscores a false one, a tie counting half."""
        true, false = self.accepted(counts)
        return float(np.trapezoid(np.append(0, true), np.append(0, false)) / max(true[-1] * false[-1], 1))

    def best_threshold(self) -> float:
        """The lowest score to accept for the greatest accuracy."""
        true, false = self.accepted()
        return float(self.thresholds[np.argmax(true - false)])


def pair_losses(labels: ArrayLike, weights: ArrayLike) -> Floats:
    """The log loss of each pair in nats, at even odds."""
    signs = np.where(np.asarray(labels, bool), -1.0, 1.0)
    return np.asarray(np.logaddexp(0, signs * np.asarray(weights, np.float64) * math.log(2)))


def reused(pairs: Pairs) -> NDArray[np.bool_]:
    """Whether each candidate is one of its priors. The names of `pairs` must be distinct."""
    return np.asarray(np.logical_or.reduceat(np.equal(*pairs.comparisons()), pairs.starts[:-1]))


def card_metrics(test: "pd.DataFrame", weights: Floats) -> dict[str, float]:
    """What a model's card records about its test pairs. A pair is accepted when its weight is above 0."""
    labels = test["label"].to_numpy(bool)
    ranking = Ranking(labels, weights)
    return {
        "pairs": len(test),
        "identities": int(test["identity"].nunique()),
        "accuracy": float(np.mean((weights > 0) == labels)),
        "exact_reuse_accuracy": float(np.mean(reused(pairs_of(test)) == labels)),
        "average_precision": ranking.average_precision(),
        "roc_auc": ranking.roc_auc(),
        "log_loss": float(pair_losses(labels, weights).mean()),
    }
