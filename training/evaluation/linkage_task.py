"""The linking task: two lists in which each name faces every rival, and a third of each list has no partner.

Links are tables of `left` and `right`, which are positions in the lists, and `score`.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.evaluation.metrics import Floats, Ranking
from training.evaluation.pairwise.balanced import MOST_POINTS
from training.evaluation.resampling import bootstrap
from training.evaluation.tasks import usernames
from training.matching import Records, match
from training.recipes.model import Model

HITS = (1, 5, 10)
TIE_BREAK = 1e-12  # probabilities tie at 1, and this much of the weight orders them


@dataclass(frozen=True)
class Lists:
    """Two lists with the column `identity`, which is the answer key."""

    left: pd.DataFrame
    right: pd.DataFrame

    @property
    def partnered(self) -> NDArray[np.bool_]:
        """Which left members have a partner."""
        return self.left["identity"].isin(self.right["identity"]).to_numpy()

    def correct(self, links: pd.DataFrame) -> NDArray[np.bool_]:
        """Which of these links are true."""
        left, right = (listed["identity"].to_numpy() for listed in (self.left, self.right))
        return np.asarray(left[links["left"].to_numpy(np.int64)] == right[links["right"].to_numpy(np.int64)])


def matched(model: Model, lists: Lists) -> pd.DataFrame:
    """The links that `mobius match` proposes, each with its `decision`."""
    left, right, first_right = usernames(lists.left), usernames(lists.right), len(lists.left)
    rows = pd.concat([left, right.assign(member=right["member"] + first_right)], ignore_index=True)
    values = pd.DataFrame({"member": rows["member"], "field": "username", "value": rows["username"].astype("str")})
    links = match(model, Records(np.repeat([0, 1], [first_right, len(lists.right)]), values)).links
    score = links["probability"] + TIE_BREAK * links["weight"]
    return links[["decision"]].assign(left=links["first"], right=links["second"] - first_right, score=score)


def best_first(links: pd.DataFrame) -> pd.DataFrame:
    """The links that remain when each is taken in order of score, unless either end is taken already."""
    links = links.sort_values(["score", "left", "right"], ascending=[False, True, True])
    kept, lefts, rights = [], set(), set()
    for position, (left, right) in enumerate(zip(links["left"].tolist(), links["right"].tolist(), strict=True)):
        if left not in lefts and right not in rights:
            kept.append(position)
            lefts.add(left)
            rights.add(right)
    return links.iloc[kept]


def linking_sample(links: pd.DataFrame, lists: Lists, seed: int) -> pd.DataFrame:
    """A bootstrap of recall at two precisions and of average precision, for links that share no member."""
    rows, partnered = links["left"].to_numpy(np.int64), lists.partnered
    ranking = Ranking(lists.correct(links), links["score"])

    def measure(counts: Floats) -> dict[str, float]:
        precision, recall = _curve(ranking, counts[rows], counts[partnered].sum())
        return {
            "recall_at_99": recall[precision >= 0.99].max(initial=0),
            "recall_at_95": recall[precision >= 0.95].max(initial=0),
            "average_precision": (precision * np.diff(recall, prepend=0)).sum(),
        }

    return bootstrap(measure, lists.left["identity"], seed)


def ranking_sample(links: pd.DataFrame, lists: Lists, seed: int) -> pd.DataFrame:
    """A bootstrap of hit@k and the mean reciprocal rank of the partner, over the left members that have one.

    A partner that is not among the links is a miss. Tied scores count as they would, on average, in a random order.
    """
    rows, scores, correct = links["left"].to_numpy(np.int64), links["score"].to_numpy(), lists.correct(links)
    size = len(lists.left)
    of_partner = np.full(size, np.nan)
    of_partner[rows[correct]] = scores[correct]
    above, tied = (
        np.bincount(rows[compare(scores, of_partner[rows])], minlength=size) for compare in (np.greater, np.equal)
    )
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, len(lists.right) + 1)))
    sums = {f"hit_at_{k}": np.clip(k - above, 0, tied) for k in HITS} | {
        "mrr": harmonic[above + tied] - harmonic[above]
    }
    values, partnered = {name: total / np.maximum(tied, 1) for name, total in sums.items()}, lists.partnered

    def measure(counts: Floats) -> dict[str, float]:
        return {name: float(value @ counts) / max(counts[partnered].sum(), 1) for name, value in values.items()}

    return bootstrap(measure, lists.left["identity"], seed)


def curve_points(links: pd.DataFrame, true_links: int) -> pd.DataFrame:
    """Points of the precision-recall curve of links with the columns `correct` and `score`."""
    precision, recall = _curve(Ranking(links["correct"], links["score"]), None, true_links)
    return pd.DataFrame({"recall": recall, "precision": precision}).iloc[:: len(recall) // MOST_POINTS + 1]


def _curve(ranking: Ranking, counts: Floats | None, true_links: float) -> tuple[Floats, Floats]:
    true, false = ranking.accepted(counts)
    return true / np.maximum(true + false, 1), true / max(true_links, 1)
