"""Two harder tests drawn from a dataset's test side: many more false pairs, and two lists to link.

Both depend on the dataset alone, so that what `dataset export` writes is what `evaluate` asks about.
"""

import numpy as np
import pandas as pd

from db.errors import MobiusError
from labeling.datasets.frozen import Dataset
from training.text.pair_columns import COLUMNS
from training.text.pairs import SEPARATOR

NEGATIVES_PER_POSITIVE = 100
MOST_NEGATIVES = 1_000_000
ENOUGH_IN_SOURCE = 20
MOST_LINKED_IDENTITIES = 5_000  # the baselines compare every name on one list with every name on the other


def sides(dataset: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training pairs and the test pairs."""
    train, test = (dataset.pairs[dataset.pairs["side"] == side].reset_index(drop=True) for side in ("train", "test"))
    for name, side in ("training", train), ("test", test):
        if side["label"].nunique() < 2:
            raise MobiusError(f"Dataset {dataset.name} needs true and false pairs on its {name} side. Add identities.")
    return train, test


def extra_negatives(dataset: Dataset) -> pd.DataFrame:
    """The priors of each true test pair with strangers' candidates from its site, and its source if that has enough."""
    positives = _shuffled_positives(dataset)
    enough = positives.groupby(["site", "source"], observed=True)["label"].transform("size") >= ENOUGH_IN_SOURCE
    pools = positives.groupby([positives["site"], positives["source"].astype("str").where(enough, "")], observed=True)
    each = max(min(NEGATIVES_PER_POSITIVE, MOST_NEGATIVES // len(positives)), 1)
    known, strangers = [], []
    for _, rows in sorted(pools.indices.items()):
        shifts = np.arange(1, min(each + 1, len(rows)))
        known.append(np.repeat(rows, len(shifts)))
        strangers.append(np.asarray(rows)[np.add.outer(np.arange(len(rows)), shifts).ravel() % len(rows)])
    own = positives[["identity", "priors"]].iloc[np.concatenate(known)].reset_index(drop=True)
    other = positives[["identity", "candidate"]].iloc[np.concatenate(strangers)].reset_index(drop=True)
    negatives = own.assign(candidate=other["candidate"], candidate_identity=other["identity"])
    return negatives[negatives["identity"] != negatives["candidate_identity"]].reset_index(drop=True)


def linking_lists(dataset: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A list with one username of each owner, and one with their others. A third of each has no partner.

    The columns are `id`, `identity`, and `candidate` on the left or `priors` on the right.
    """
    owners = _shuffled_positives(dataset).drop_duplicates("identity")
    random = np.random.default_rng([dataset.seed, 1])
    owners = owners.sample(min(len(owners), MOST_LINKED_IDENTITIES), random_state=random)

    def listed(absent: int, prefix: str, column: str) -> pd.DataFrame:
        present: pd.DataFrame = owners[np.arange(len(owners)) % 4 != absent].sample(frac=1, random_state=random)
        ids = [f"{prefix}{number + 1}" for number in range(len(present))]
        return present[["identity", column]].assign(id=ids).reset_index(drop=True)

    return listed(2, "L", "candidate"), listed(3, "R", "priors")


def usernames(listed: pd.DataFrame) -> pd.DataFrame:
    """A linking list with a row for each `username`, and with its `owner`, the position of its id."""
    names = listed["candidate" if "candidate" in listed else "priors"].str.split(SEPARATOR)
    return listed.assign(owner=np.arange(len(listed)), username=names).explode("username", ignore_index=True)


def export_tables(dataset: Dataset) -> dict[str, pd.DataFrame]:
    """The tables `left`, `right` and `negatives`, for another method to score. The ids give no link away."""
    left, right = (usernames(listed)[["id", "username"]].astype("str") for listed in linking_lists(dataset))
    return {"left": left, "right": right, "negatives": extra_negatives(dataset)[COLUMNS]}


def _shuffled_positives(dataset: Dataset) -> pd.DataFrame:
    _, test = sides(dataset)
    return (
        test[test["label"] == 1]
        .sort_values([*COLUMNS, "site"])
        .sample(frac=1, random_state=dataset.seed)
        .reset_index(drop=True)
    )
