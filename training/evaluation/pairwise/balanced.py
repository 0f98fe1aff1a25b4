"""The paper's test, in which half the pairs are true: overall, in groups of pairs, and as curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.evaluation.metrics import ABOVE_ZERO, Floats, Ranking
from training.evaluation.resampling import bootstrap, by_method, estimates
from training.recipes.model import probability

MOST_GROUPS = 12
MOST_POINTS = 200
CALIBRATION_EDGES = (0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 1)


@dataclass(frozen=True)
class Scored:
    """A method's score for each test pair. It accepts the pairs that score at least its threshold."""

    name: str
    scores: Floats
    threshold: float = ABOVE_ZERO
    negatives: Floats | None = None  # its scores for the extra negatives

    @property
    def accepted(self) -> NDArray[np.bool_]:
        """Which test pairs it takes to have one owner."""
        return self.scores >= self.threshold


def pooled(folds: Sequence[Scored]) -> Scored:
    """One method's scores on all the folds, end to end. Those of several folds are measured from their thresholds."""
    if len(folds) == 1:
        return folds[0]
    negatives = [fold.negatives - fold.threshold for fold in folds if fold.negatives is not None]
    scores = np.concatenate([fold.scores - fold.threshold for fold in folds])
    return Scored(folds[0].name, scores, 0, np.concatenate(negatives) if negatives else None)


def sample(method: Scored, test: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A bootstrap of accuracy, precision and recall at the threshold, and of two metrics that need none."""
    labels = test["label"].to_numpy(bool)
    ranking, outcomes = Ranking(labels, method.scores), 2 * labels + method.accepted

    def measure(counts: Floats) -> dict[str, float]:
        refused, mistaken, missed, found = np.bincount(outcomes, counts, 4)
        return {
            "accuracy": (found + refused) / counts.sum(),
            "precision": found / max(found + mistaken, 1),
            "recall": found / max(found + missed, 1),
            "roc_auc": ranking.roc_auc(counts),
            "average_precision": ranking.average_precision(counts),
        }

    return bootstrap(measure, test["identity"], seed)


def summary(methods: Sequence[Scored], test: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each method's metrics and threshold on one split."""
    metrics = by_method({method.name: [sample(method, test, seed)] for method in methods})
    return metrics.assign(threshold=[round(method.threshold, 6) for method in methods])


def accuracy(accepted: NDArray[np.bool_], test: pd.DataFrame, seed: int) -> dict[str, float]:
    """Accuracy with its interval. True and false pairs weigh the same in all, so chance is 50% in any group."""
    identities = np.unique(test["identity"], return_inverse=True)[1]
    cells = 4 * identities + 2 * test["label"].to_numpy(np.int64) + accepted
    outcomes = np.bincount(cells, minlength=4 * (identities.max() + 1)).reshape(-1, 4).T.astype(np.float64)

    def measure(counts: Floats) -> dict[str, float]:
        refused, mistaken, missed, found = outcomes @ counts
        shares = [right / (right + wrong) for right, wrong in ((refused, mistaken), (found, missed)) if right + wrong]
        return {"accuracy": sum(shares) / len(shares)}

    return estimates([bootstrap(measure, np.arange(outcomes.shape[1]), seed)])


def by_group(methods: Sequence[Scored], test: pd.DataFrame, groups: "pd.Series[str]", seed: int) -> pd.DataFrame:
    """Each method's accuracy in each group, largest group first. Groups past MOST_GROUPS are pooled."""
    sizes = groups.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    members = {str(group): (groups == group).to_numpy() for group in sizes.index[:MOST_GROUPS]}
    if len(sizes) > MOST_GROUPS:
        members[f"({len(sizes) - MOST_GROUPS:,} more)"] = groups.isin(sizes.index[MOST_GROUPS:]).to_numpy()
    return pd.DataFrame(
        {groups.name: group, "pairs": rows.sum(), "method": method.name}
        | accuracy(method.accepted[rows], test.loc[rows, ["identity", "label"]], seed)
        for group, rows in members.items()
        for method in methods
    )


def curves(methods: Sequence[Scored], test: pd.DataFrame) -> pd.DataFrame:
    """Points of each method's ROC and precision-recall curves, evenly spread along the first."""
    parts = []
    for method in methods:
        ranking = Ranking(test["label"], method.scores)
        true, false = ranking.accepted()
        recall, mistaken = true / true[-1], false / false[-1]
        after = np.searchsorted(recall + mistaken, np.linspace(0, 2, MOST_POINTS))
        points = {"threshold": ranking.thresholds, "recall": recall, "false_positive_rate": mistaken}
        curve = pd.DataFrame({"method": method.name, **points, "precision": true / (true + false)})
        parts.append(curve.iloc[np.unique(after)])
    return pd.concat(parts, ignore_index=True)


def calibration(model: Scored, test: pd.DataFrame, seed: int) -> pd.DataFrame:
    """For pairs of like probability, the share that are true. The base rate is the share of true pairs in the test."""
    labels = test["label"].to_numpy(np.float64)
    chances = probability(model.scores, labels.mean())
    bands = np.digitize(chances, CALIBRATION_EDGES[1:-1])

    def row(band: int) -> dict[str, float]:
        rows = bands == band
        truth = labels[rows]
        observed = bootstrap(lambda counts: {"observed": truth @ counts / counts.sum()}, test["identity"][rows], seed)
        low, high = CALIBRATION_EDGES[band : band + 2]
        return {"from": low, "to": high, "pairs": rows.sum(), "predicted": chances[rows].mean()} | estimates([observed])

    return pd.DataFrame(map(row, np.unique(bands))).assign(method=model.name)
