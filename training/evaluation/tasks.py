"""Two harder tests drawn from a split's test side: many more false pairs, and two lists to link.

Both depend on the split alone, so that what `dataset export` writes is what `evaluate` asks about.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler

from labeling.datasets.frozen import Dataset
from labeling.datasets.pairing import strangers
from training.evaluation.methods.baselines import Baselines
from training.evaluation.splits import accounts_in, sides, site_pair, splits
from training.runtime.workers import spans, threads
from training.text.pair_columns import COLUMNS
from training.text.pairs import SEPARATOR

NEGATIVES_PER_POSITIVE = 100
MOST_NEGATIVES = 1_000_000
MOST_LINKED_IDENTITIES = 5_000  # blocking compares every name on one list with every name on the other
NEAREST = 20
ROWS_AT_A_TIME = 256


def extra_negatives(dataset: Dataset, folds: int = 1) -> pd.DataFrame:
    """The priors of each true test pair with many strangers' candidates, drawn as the dataset's own negatives are."""
    accounts = accounts_in(sides(dataset)[1])
    own, other = strangers(
        accounts, dataset.seed, np.clip(MOST_NEGATIVES // folds // len(accounts), 1, NEGATIVES_PER_POSITIVE)
    )
    return (
        accounts[["identity", "priors"]]
        .take(own)
        .reset_index(drop=True)
        .assign(
            candidate=accounts["username"].array.take(other), candidate_identity=accounts["identity"].array.take(other)
        )
    )


def linking_lists(dataset: Dataset, directed: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A list with one username of each identity, and one with their others. A third of each has no partner.

    The columns are `id`, `identity`, and `candidate` or `priors`. The priors are on the right, unless it is `directed`.
    """
    _, test = sides(dataset)
    positives = test[test["label"] == 1].sort_values([*COLUMNS, "site"]).sample(frac=1, random_state=dataset.seed)
    people = positives.drop_duplicates("identity")
    random = np.random.default_rng([dataset.seed, 1])
    people = people.sample(min(len(people), MOST_LINKED_IDENTITIES), random_state=random)

    def listed(absent: int, prefix: str, column: str) -> pd.DataFrame:
        present: pd.DataFrame = people[np.arange(len(people)) % 4 != absent].sample(frac=1, random_state=random)
        ids = [f"{prefix}{number + 1}" for number in range(len(present))]
        return present[["identity", column]].assign(id=ids).reset_index(drop=True)

    left, right = COLUMNS[::-1] if directed else COLUMNS
    return listed(2, "L", left), listed(3, "R", right)


def usernames(listed: pd.DataFrame) -> pd.DataFrame:
    """A linking list with a row for each `username`, and with its `member`, the position of its id."""
    names = listed[_column(listed)].str.split(SEPARATOR)
    return listed.assign(member=np.arange(len(listed)), username=names).explode("username", ignore_index=True)


def blocking(left: pd.DataFrame, right: pd.DataFrame) -> tuple[pd.DataFrame, Baselines]:
    """The pairs worth scoring, and the baselines as fitted to the two lists.

    Each left member, which has one username, meets the members of its NEAREST usernames by TF-IDF and by Jaro-Winkler.
    The columns are `left` and `right`, which are positions in the lists, and `candidate` and `priors`.
    """
    known = usernames(right)
    names, others = left[_column(left)].tolist(), known["username"].tolist()
    baselines, count = Baselines([*names, *others]), min(NEAREST, len(others))
    vectors, other_vectors = baselines.grams.transform(names), baselines.grams.transform(others).T.tocsr()

    def nearest(_: None, span: tuple[int, int]) -> NDArray[np.intp]:
        cosines = (vectors[slice(*span)] @ other_vectors).toarray()
        alike = process.cdist(names[slice(*span)], others, scorer=JaroWinkler.similarity)
        return np.hstack([np.argpartition(-scores, count - 1)[:, :count] for scores in (cosines, alike)])

    found = known["member"].to_numpy()[np.vstack(list(threads(nearest, None, spans(len(names), ROWS_AT_A_TIME))))]
    links = pd.DataFrame({"left": np.repeat(np.arange(len(names)), 2 * count), "right": np.sort(found).ravel()})
    links = links.drop_duplicates(ignore_index=True)
    for side, listed in ("left", left), ("right", right):
        links[_column(listed)] = listed[_column(listed)].array[links[side].to_numpy()]
    return links, baselines


def export_tables(dataset: Dataset, sites: str | Sequence[str] | None = None) -> dict[str, pd.DataFrame]:
    """What another method needs to take the tests. Only the table `key` gives a link away.

    The pairs between two sites are not the dataset's own, so then they are among the tables too.
    """
    (split,) = splits(dataset, site_pair(dataset, sites))
    left, right = linking_lists(split, directed=sites is not None)
    blocked, _ = blocking(left, right)
    ids = {"left_id": left["id"].to_numpy()[blocked["left"]], "right_id": right["id"].to_numpy()[blocked["right"]]}
    key = left.rename(columns={"id": "left_id"}).merge(right.rename(columns={"id": "right_id"}), on="identity")
    return {
        **({} if sites is None else {"pairs": split.pairs[[*COLUMNS, "label", "side", "identity"]]}),
        "negatives": extra_negatives(split)[COLUMNS],
        "left": usernames(left)[["id", "username"]].astype("str"),
        "right": usernames(right)[["id", "username"]].astype("str"),
        "candidates": blocked.assign(**ids)[[*ids, *COLUMNS]],
        "key": key[list(ids)],
    }


def _column(listed: pd.DataFrame) -> str:
    return "candidate" if "candidate" in listed else "priors"
