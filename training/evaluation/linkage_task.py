"""The linking task: two lists in which each name faces every rival, and a third of each list has no partner."""

import logging
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from training.evaluation.balanced import MOST_POINTS
from training.evaluation.baselines import Baselines
from training.evaluation.metrics import Floats, Ranking
from training.evaluation.resampling import estimates
from training.evaluation.tasks import usernames
from training.matching import link
from training.recipes.model import Model
from training.runtime.workers import spans, threads
from training.scoring.pair_tables import weigh
from training.text.pair_columns import pairs_of

log = logging.getLogger(__name__)
SHORTLIST = 20
ROWS_AT_A_TIME = 256
MATCH, WEIGHT = "MOBIUS", "MOBIUS, weight alone"


def proposals(model: Model, left: pd.DataFrame, right: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each method's scored links, as positions in the two lists.

    MATCH is what `mobius match` does. The others score each left name's best owners by TF-IDF and by Jaro-Winkler.
    """
    known = usernames(right)
    links = link(model, usernames(left)[["owner", "username"]], known[["owner", "username"]])
    log.info("Linking two lists with the baselines")
    baselines = Baselines([*left["candidate"], *known["username"]])
    shortlist = _shortlist(baselines, left["candidate"].tolist(), known)
    pairs = pd.DataFrame(
        {"candidate": left["candidate"].array[shortlist["left"]], "priors": right["priors"].array[shortlist["right"]]}
    )
    scores = {WEIGHT: weigh(model, pairs), **baselines.scores(pairs_of(pairs))}
    return {
        MATCH: links.assign(score=links.groupby(["probability", "weight"]).ngroup()),
        **{method: shortlist.assign(score=values) for method, values in scores.items()},
    }


def judge(
    proposed: Mapping[str, pd.DataFrame], left: pd.DataFrame, right: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The figures of each method, and the points of its precision-recall curve."""
    rows, curves = zip(*(_judge(method, links, left, right, seed) for method, links in proposed.items()), strict=True)
    return pd.DataFrame(rows), pd.concat(curves, ignore_index=True)


def _judge(
    method: str, links: pd.DataFrame, left: pd.DataFrame, right: pd.DataFrame, seed: int
) -> tuple[dict[str, object], pd.DataFrame]:
    links = best_first(links)
    rows = links["left"].to_numpy(np.int64)
    correct = left["identity"].to_numpy()[rows] == right["identity"].to_numpy()[links["right"].to_numpy(np.int64)]
    partnered, ranking = left["identity"].isin(right["identity"]).to_numpy(), Ranking(correct, links["score"])

    def curve(counts: Floats) -> tuple[Floats, Floats]:
        true, false = ranking.accepted(counts[rows])
        return true / np.maximum(true + false, 1), true / max(counts[partnered].sum(), 1)

    def measure(counts: Floats) -> dict[str, float]:
        precision, recall = curve(counts)
        return {
            "recall_at_99": recall[precision >= 0.99].max(initial=0),
            "recall_at_95": recall[precision >= 0.95].max(initial=0),
            "average_precision": (precision * np.diff(recall, prepend=0)).sum(),
        }

    figures: dict[str, object] = {"method": method, **estimates(measure, left["identity"], seed)}
    if "decision" in links:
        accepted = correct[(links["decision"] == "match").to_numpy()]
        figures |= {"accepted": len(accepted), "accepted_right": accepted.sum()}
    precision, recall = curve(np.ones(len(left)))
    points = pd.DataFrame({"method": method, "recall": recall, "precision": precision})
    return figures, points.iloc[:: len(points) // MOST_POINTS + 1]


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


def _shortlist(baselines: Baselines, names: list[str], known: pd.DataFrame) -> pd.DataFrame:
    others, owners = known["username"].tolist(), known["owner"].to_numpy()
    vectors, other_vectors = baselines.grams.transform(names), baselines.grams.transform(others).T.tocsr()
    count = min(SHORTLIST, len(others))

    def best(_: None, span: tuple[int, int]) -> NDArray[np.intp]:
        cosines = (vectors[slice(*span)] @ other_vectors).toarray()
        alike = process.cdist(names[slice(*span)], others, scorer=JaroWinkler.similarity)
        return np.hstack([np.argpartition(-scores, count - 1)[:, :count] for scores in (cosines, alike)])

    found = np.vstack(list(threads(best, None, spans(len(names), ROWS_AT_A_TIME))))
    links = pd.DataFrame({"left": np.repeat(np.arange(len(names)), 2 * count), "right": owners[found.ravel()]})
    return links.drop_duplicates(ignore_index=True)
