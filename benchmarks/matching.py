"""Matching two lists with the starter, beside all-pairs Jaro-Winkler and TF-IDF.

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


def recalls(left: pd.Series, right: pd.Series, size: int) -> dict[str, float]:
    """Of links given by their two ids, best first."""
    from training.evaluation.linkage_task import best_first

    links = pd.DataFrame({"left": left.array, "right": right.array, "score": -np.arange(len(left))})
    found = np.cumsum(best_first(links).eval("left == right").to_numpy())
    precise = found >= 0.99 * np.arange(1, len(found) + 1)
    return {
        "recall": found[precise].max(initial=0) / inputs.left(size)["id"].isin(inputs.right(size)["id"]).sum(),
        "top recall": sampled(size)["id"].isin(links.drop_duplicates("left").query("left == right")["left"]).mean(),
    }


def sampled(size: int) -> pd.DataFrame:
    """The rows with a partner among the first of the left list, which is shuffled."""
    rows = inputs.left(size).head(SAMPLED_ROWS)
    return rows[rows["id"].isin(inputs.right(size)["id"])]


def by_command(size: int) -> Command:
    def figures() -> dict[str, float]:
        links = pd.read_csv("links.csv", usecols=["left_id", "right_id"], dtype=str)
        return recalls(links["left_id"], links["right_id"], size)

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
        return {
            "seconds": seconds,
            **recalls(left["id"].iloc[best.row[order]], right["id"].iloc[best.col[order]], size),
        }

    return work


ROWS = [
    Row(
        "match",
        "`match`, two lists of usernames",
        sizes=(1_000, USUAL, 1_000_000),
        unit="names",
        ours={"command": by_command, "Python": by_python},
        peers=[
            Peer("RapidFuzz `cdist`", jaro_winkler, faster=10),
            Peer("TF-IDF, `sparse_dot_topn`", tf_idf, faster=2, no_lower="top recall"),
        ],
        growth=25,
        memory_gb=(None, 2, 8),
        two_cores=1.7,
    )
]
