"""Matching two lists with the starter, beside all-pairs Jaro-Winkler, TF-IDF, and scoring every pair.

"recall" is at 99% precision, taking links best first and one per account. "top recall" is the share of sampled left
rows whose best link is their true partner, among those that have one.
"""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.harness import Command, Peer, Row, inputs, mobius

USUAL, SAMPLED_ROWS = 100_000, 1_000
Work = Callable[[], object]


def recall(left: pd.Series, right: pd.Series, size: int) -> dict[str, float]:
    """Of links given by their two ids, best first."""
    from training.evaluation.linking import best_first

    links = best_first(pd.DataFrame({"left": left.array, "right": right.array, "score": -np.arange(len(left))}))
    found = np.cumsum((links["left"] == links["right"]).to_numpy())
    precise = found >= 0.99 * np.arange(1, len(found) + 1)
    return {"recall": found[precise].max(initial=0) / inputs.left(size)["id"].isin(inputs.right(size)["id"]).sum()}


def sampled(size: int) -> pd.DataFrame:
    """The rows with a partner among the first of the left list, which is shuffled."""
    rows = inputs.left(size).head(SAMPLED_ROWS)
    return rows[rows["id"].isin(inputs.right(size)["id"])]


def by_command(size: int) -> Command:
    def figures() -> dict[str, float]:
        links = pd.read_csv("links.csv", usecols=["left_id", "right_id"], dtype=str)
        best = links.drop_duplicates("left_id").query("left_id == right_id")["left_id"]
        return {
            **recall(links["left_id"], links["right_id"], size),
            "top recall": sampled(size)["id"].isin(best).mean(),
        }

    lists = (inputs.file(side, size, ".csv") for side in (inputs.left, inputs.right))
    return mobius("match", *lists, "--out", "links.csv", figures=figures)


def by_python(size: int) -> Work:
    from mobius import load_model

    model, left, right = load_model("starter"), inputs.left(size), inputs.right(size)
    model.match(left.head(10), right.head(10))  # loads the kernels; the peers' imports are not timed either
    return lambda: model.match(left, right)


def jaro_winkler(size: int) -> Work:
    """Blocks of rows against the whole right list. Its time is linear in the rows, so a sample is scaled up."""
    from rapidfuzz import process
    from rapidfuzz.distance import JaroWinkler

    left, right = inputs.left(size)["username"].tolist()[: 10**9 // size], inputs.right(size)["username"].tolist()

    def work() -> dict[str, float]:
        start = time.perf_counter()
        for first in range(0, len(left), 1_000):
            process.cdist(left[first : first + 1_000], right, scorer=JaroWinkler.similarity, workers=-1)
        return {"seconds": (time.perf_counter() - start) * size / len(left)}

    return work


def tf_idf(size: int) -> Work | None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sparse_dot_topn import sp_matmul_topn

    if size > USUAL:
        return None
    left, right = inputs.left(size), inputs.right(size)

    def work() -> dict[str, float]:
        start = time.perf_counter()
        names = pd.concat([left["username"], right["username"]]).str.replace("[._-]", "", regex=True)
        vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), dtype=np.float32).fit_transform(names)
        best = sp_matmul_topn(vectors[:size], vectors[size:].T, top_n=10, threshold=0.3, n_threads=2).tocoo()
        order, seconds = np.argsort(-best.data, kind="stable"), time.perf_counter() - start
        return {"seconds": seconds, **recall(left["id"].iloc[best.row[order]], right["id"].iloc[best.col[order]], size)}

    return work


def every_pair(size: int) -> Work:
    """The same model with no shortlist, on the sampled rows. A row is given up as soon as a rival beats its partner."""
    from training import model_file
    from training.letters import Owners
    from training.matching.judges import judge
    from training.workers import spans, threads

    left, right = inputs.left(size), inputs.right(size)
    numbers, names = pd.factorize(pd.concat([left["username"], right["username"]]))
    sides = (Owners.of(np.arange(size), side) for side in np.split(numbers, 2))
    judging = judge(model_file.load(model_file.STARTER), names.tolist(), *sides)
    ids = sampled(size)["id"]
    partners = np.column_stack([pd.Index(side["id"]).get_indexer(ids) for side in (left, right)]).astype(np.int32)

    def wins(_: None, pair: np.ndarray) -> bool:
        weight = judging.weights(pair[:1], pair[1:])[0]
        parts = (np.arange(*span, dtype=np.int32) for span in spans(size, 50_000))
        return all(judging.weights(np.full_like(part, pair[0]), part).max() <= weight for part in parts)

    return lambda: {"top recall": float(np.mean(list(threads(wins, None, partners))))}


ROWS = [
    Row(
        "match",
        "`match`, two lists of this length",
        sizes=(1_000, USUAL, 1_000_000),
        unit="names",
        ours={"command": by_command, "Python": by_python},
        peers=[
            Peer("RapidFuzz `cdist`", jaro_winkler, faster=10),
            Peer("TF-IDF, `sparse_dot_topn`", tf_idf, faster=2, no_lower="recall"),
            Peer("every pair of 1,000 rows", every_pair, no_lower="top recall", slack=0.01),
        ],
        growth=25,
        memory_gb=(None, 2, 8),
        two_cores=1.7,
    )
]
