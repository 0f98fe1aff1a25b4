"""Two models on one set of identities, with a paired bootstrap: each resample of identities scores both."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.evaluation.metrics import Ranking, pair_losses
from training.evaluation.resampling import interval, resamples

LEVEL = 0.98
DRAWS = 500
# Resampling identities shows the noise of the test but not that of the fit: two fits of nearly the same data differ by
# up to about this much.
MARGINS = {"log_loss": 0.005, "average_precision": 0.002}


@dataclass(frozen=True)
class Change:
    """One metric of both models, and the interval of how much worse the new one is."""

    old: float
    new: float
    worse_by: tuple[float, float]


@dataclass(frozen=True)
class Holdout:
    """Both models on one set of identities."""

    identities: int
    changes: dict[str, Change]

    @property
    def worse(self) -> list[str]:
        """The metrics in which the new model is worse beyond noise."""
        return [name for name, change in self.changes.items() if change.worse_by[0] > MARGINS[name]]

    @property
    def perhaps_worse(self) -> list[str]:
        """The metrics in which the new model is not shown to be as good."""
        return [name for name, change in self.changes.items() if change.worse_by[1] > MARGINS[name]]

    def describe(self, metric: str) -> str:
        """How one metric changes, in words."""
        change = self.changes[metric]
        return f"{metric.replace('_', ' ')} goes from {change.old:.3f} to {change.new:.3f} on {self.identities:,}"


def holdout(pairs: pd.DataFrame, seed: int) -> Holdout | None:
    """The holdout of pairs that have both models' weights in the columns `old` and `new`. None if there are none."""
    if pairs.empty:
        return None
    losses = [pair_losses(pairs["label"], pairs[model]) for model in ("old", "new")]
    rankings = [Ranking(pairs["label"], pairs[model]) for model in ("old", "new")]

    def measured(counts: NDArray[np.float64]) -> list[list[float]]:
        return [
            [float(np.average(loss, weights=counts)) for loss in losses],
            [ranking.average_precision(counts) for ranking in rankings],
        ]

    (old_loss, new_loss), (old_precision, new_precision) = measured(np.ones(len(pairs)))
    rises = np.diff([measured(counts) for counts in resamples(pairs["identity"], seed, DRAWS)])[..., 0]
    changes = {
        "log_loss": Change(old_loss, new_loss, interval(rises[:, 0], LEVEL)),
        "average_precision": Change(old_precision, new_precision, interval(-rises[:, 1], LEVEL)),
    }
    return Holdout(int(pairs["identity"].nunique()), changes)


def old_auc(pairs: pd.DataFrame, seed: int) -> tuple[float, float]:
    """How well the old model ranks the pairs, and the upper end of that metric's interval."""
    ranking = Ranking(pairs["label"], pairs["old"])
    draws = [ranking.roc_auc(counts) for counts in resamples(pairs["identity"], seed, DRAWS)]
    return ranking.roc_auc(), interval(draws, LEVEL)[1]
