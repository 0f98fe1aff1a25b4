"""The splits on which methods are trained and tested: a dataset's own or folds, on all its sites or between two."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from db.errors import MobiusError
from labeling.datasets.frozen import Dataset
from labeling.datasets.pairing import draw_pairs
from labeling.sites import site_named

MOST_FOLDS = 20
FEWEST_IDENTITIES = 10  # in each fold, and on each side of a split between two sites
Sites = tuple[str, str]


def site_pair(dataset: Dataset, given: str | Sequence[str] | None) -> Sites | None:
    """The site of the known usernames and the site of the candidates, from a pair of names or from `FROM,TO`."""
    if given is None:
        return None
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]
    known = dataset.pairs["site"].value_counts().index.tolist()
    sites = [name if name in known else site_named(name) or name.lower() for name in names]
    if len(sites) != 2 or sites[0] == sites[1]:
        raise MobiusError(f"The sites are {','.join(names)!r}. Give two different ones, such as github,twitter.")
    if unknown := [site for site in sites if site not in known]:
        raise MobiusError(f"Dataset {dataset.name} has no site {unknown[0]!r}. Choose from: {', '.join(known[:20])}.")
    return sites[0], sites[1]


def splits(dataset: Dataset, sites: Sites | None = None, folds: int | None = None, seed: int = 0) -> list[Dataset]:
    """The dataset as each split has it. Identities are divided first, and a negative never comes from another part.

    Between two sites, training pairs run both ways, and the candidates of the test pairs are on the second site.
    """
    if folds is None and sites is None:
        return [dataset]
    if folds is not None and not (isinstance(folds, int) and 2 <= folds <= MOST_FOLDS):
        raise MobiusError(f"The number of folds is {folds!r}. Give a whole number from 2 to {MOST_FOLDS}.")
    accounts = accounts_in(dataset.pairs)
    if sites:
        accounts = accounts[accounts["site"].isin(sites)].drop_duplicates(["identity", "site"])
    accounts = accounts[accounts.duplicated("identity", keep=False)]
    numbers, identities = pd.factorize(accounts["identity"], sort=True)
    shuffled = np.random.default_rng(seed).permutation(len(identities))
    part_of = shuffled[numbers] % folds if folds else (accounts["side"] == "test").to_numpy(np.int64)
    if min(accounts["identity"][part_of == part].nunique() for part in range(folds or 2)) < FEWEST_IDENTITIES:
        which = f"with accounts on both {sites[0]} and {sites[1]}" if sites else "to divide"
        raise MobiusError(
            f"Dataset {dataset.name} has {len(identities):,} identities {which}, and each {'fold' if folds else 'side'}"
            f" needs {FEWEST_IDENTITIES}. Add identities{', or use fewer folds' if folds else ''}."
        )
    parts = [_pairs(accounts[part_of == part], dataset.seed) for part in range(folds or 2)]

    def split(tested: int) -> Dataset:
        test = parts[tested][parts[tested]["site"] == sites[1]] if sites else parts[tested]
        train = [part.assign(side="train") for number, part in enumerate(parts) if number != tested]
        return replace(dataset, pairs=pd.concat([*train, test.assign(side="test")], ignore_index=True))

    return [split(tested) for tested in (range(folds) if folds else [1])]


def sides(dataset: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training pairs and the test pairs."""
    train, test = (dataset.pairs[dataset.pairs["side"] == side].reset_index(drop=True) for side in ("train", "test"))
    for name, side in ("training", train), ("test", test):
        if side["label"].nunique() < 2:
            raise MobiusError(f"Dataset {dataset.name} needs true and false pairs on its {name} side. Add identities.")
    return train, test


def accounts_in(pairs: pd.DataFrame) -> pd.DataFrame:
    """The true pairs as the accounts that are their candidates, in the order in which pairs are drawn from accounts."""
    positives = pairs[pairs["label"] == 1].sort_values(["identity", "account"], ignore_index=True)
    return positives.rename(columns={"candidate": "username"})


def _pairs(accounts: pd.DataFrame, seed: int) -> pd.DataFrame:
    numbers, identities = pd.factorize(accounts["identity"])
    pairs = draw_pairs(accounts.assign(identity=numbers).reset_index(drop=True), seed, 0)
    return pairs.assign(**{column: identities[pairs[column]] for column in ("identity", "candidate_identity")})
