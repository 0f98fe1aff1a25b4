"""Simulating a model's two jobs on known identities, to get examples that stand exactly for what it will meet.

Some identities are held out, and rarity is counted from the others, as it would be for people never seen.
For matching, those held out become two lists, which are counted too; for scoring they are not.
Hard negatives and random ones each get the sample weight of all the false pairs that they stand for, so the
network learns a true likelihood ratio even where one false pair in thousands decides it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.recipes import Arrays
from training.recipes.default.comparing.descriptions import Profiles, profiles
from training.recipes.default.comparing.population import Population, ngrams, population, table
from training.recipes.default.evidence import NAMES, evidence
from training.text.letters import Letters, NameSets, spell
from training.text.neighbours import similar_sets

HARD_NEGATIVES, RANDOM_NEGATIVES = 10, 1.5  # drawn for each identity
MOST_HELD_OUT = 20_000
SIMILARITY = [NAMES.index("copy_bits"), NAMES.index("abbreviation_bits")]


class Examples(NamedTuple):
    """Pairs with their comparisons. A true pair's sample weight is 1. `log_sizes` is of each pair's longer list."""

    features: NDArray[np.float32]
    comparisons: NDArray[np.int64]
    labels: NDArray[np.bool_]
    sample_weights: NDArray[np.float32]
    log_sizes: NDArray[np.float32]


def hold_out(accounts: pd.DataFrame, share: float, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The accounts of a random share of the identities, and those of the others."""
    identities = accounts["identity"].unique()
    chosen = rng.permutation(identities)[: min(math.ceil(share * len(identities)), MOST_HELD_OUT)]
    held = accounts["identity"].isin(chosen)
    return accounts[held], accounts[~held]


def standardised(found: list[Examples], centre: NDArray[np.float32], scale: NDArray[np.float32]) -> Examples:
    """All the examples together, as the network reads them."""
    examples = Examples(*map(np.concatenate, zip(*found, strict=True)))
    examples.features[:] -= centre
    examples.features[:] /= scale
    return examples


def counted(accounts: pd.DataFrame) -> tuple[NDArray[np.uint32], int]:
    """The common n-grams of some accounts (`identity`, `username`), and the number of their identities."""
    accounts, letters = _numbered(accounts)
    sets = _name_sets(accounts)[1]
    return ngrams(letters, sets, 1), sets.size


def scoring(
    arrays: Arrays, accounts: pd.DataFrame, others: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Examples]:
    """Each account against its identity's other accounts, and against those of other identities on its site."""
    accounts, letters = _numbered(accounts)
    rows, owners = counted(others)
    described = profiles(arrays, letters, Population(table(rows), owners, 0))
    for _, candidates in accounts.groupby("site"):
        candidates = candidates.drop_duplicates("identity")
        priors = accounts[accounts["identity"].isin(candidates["identity"])].drop(candidates.index, errors="ignore")
        yield from _examples(described, candidates, priors, rng)


def matching(
    arrays: Arrays, accounts: pd.DataFrame, others: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Examples]:
    """Each identity's accounts dealt into two lists, which overlap by 5% to 100%.

    Accounts may have a `display_name` as well. Then both fields are counted, and either is compared with either.
    """
    accounts = accounts.sample(frac=1, random_state=rng)
    turn = accounts.groupby("identity").cumcount()
    on_left = (turn == 0) | ((turn > 1) & (rng.random(len(turn)) < rng.choice([0, 0, 0, 0.4])))
    on_right = ~on_left & (turn <= rng.choice([1, 100, 100]))
    overlap = 1 - 0.95 * rng.random() ** 2.5
    luck, alone = rng.random(len(accounts))[pd.factorize(accounts["identity"])[0]], (1 - overlap) / (2 - overlap)
    accounts = accounts.assign(left=on_left & (luck >= alone), right=on_right & (luck < 1 - alone), named=False)
    if has_names := "display_name" in accounts:
        named = accounts.assign(username=accounts["display_name"], named=True)
        accounts = pd.concat([accounts, named[named["username"] != ""]])
    accounts, letters = _numbered(accounts)
    left, right = accounts[accounts["left"]], accounts[accounts["right"]]
    listed = _name_sets(left)[1].joined(_name_sets(right)[1])
    described = profiles(arrays, letters, population(*counted(others), letters, listed))
    for fields in [(False, False), (True, False), (True, True)][: 3 if has_names else 1]:
        yield from _examples(described, left[left["named"] == fields[0]], right[right["named"] == fields[1]], rng)


def _numbered(accounts: pd.DataFrame) -> tuple[pd.DataFrame, Letters]:
    numbers, names = pd.factorize(accounts["username"], sort=True)
    return accounts.assign(number=numbers), spell(names.tolist())


def _name_sets(accounts: pd.DataFrame) -> tuple[NDArray[np.int64], NameSets]:
    identities, numbers = np.unique(accounts["identity"], return_inverse=True)
    return identities, NameSets.of(numbers, accounts["number"].to_numpy())


def _examples(
    described: Profiles, left: pd.DataFrame, right: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Examples]:
    (left_ids, lefts), (right_ids, rights) = _name_sets(left), _name_sets(right)
    _, *partners = np.intersect1d(left_ids, right_ids, return_indices=True)
    true = np.ravel_multi_index(partners, shape := (lefts.size, rights.size))
    false_pairs = lefts.size * rights.size - len(true)
    if len(true) == 0 or false_pairs == 0:
        return
    hard = np.ravel_multi_index(similar_sets(described.letters, lefts, rights, HARD_NEGATIVES), shape)
    hard = hard[~np.isin(hard, true)]
    drawn = rng.integers(lefts.size * rights.size, size=int(RANDOM_NEGATIVES * len(true)) + 1)
    easy = drawn[~np.isin(drawn, np.concatenate([true, hard]))]
    rows, columns = np.unravel_index(np.concatenate([true, hard, easy]), shape)
    found = evidence(described, lefts.joined(rights), rows.astype(np.int32), (lefts.size + columns).astype(np.int32))
    kind = np.repeat([0, 1, 2], [len(true), len(hard), len(easy)])
    each = len(true) / false_pairs
    weights = np.array([1, each, each * (false_pairs - len(hard)) / max(len(easy), 1)])[kind]
    # The least similar hard negatives are many and teach little: keep a few, and let each stand for the rest.
    similarity = np.maximum.reduceat(found.features[:, SIMILARITY].max(axis=1), found.starts[:-1])
    chance = np.where(kind == 1, np.exp2(np.clip((similarity - np.log2(max(shape)) - 1) / 2.5, -4, 0)), 1)
    kept, comparisons = rng.random(len(kind)) < chance, np.diff(found.starts)
    yield Examples(
        found.features[np.repeat(kept, comparisons)],
        comparisons[kept],
        kind[kept] == 0,
        (weights / chance)[kept].astype(np.float32),
        np.full(kept.sum(), np.log(max(shape)), np.float32),
    )
