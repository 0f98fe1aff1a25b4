"""Rehearsing a model's two jobs on known people, to get examples that stand exactly for what it will meet.

An episode sets some people aside. Rarity is counted from the others, as it would be for people never seen.
In a matching episode those set aside become two lists, which are counted too; in a scoring episode they are not.
Look-alikes and random strangers are each weighted by the share of all false pairs that they stand for, so the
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
from training.recipes.default.comparing.population import Population, population, stretches, table
from training.recipes.default.evidence import NAMES, evidence
from training.text.letters import Letters, NameSets, spell
from training.text.ngram_index import shortlist

LOOK_ALIKES, STRANGERS = 10, 1.5  # drawn for each owner
MOST_ASIDE = 20_000
LIKENESS = [NAMES.index("copy_bits"), NAMES.index("abbreviation_bits")]


class Examples(NamedTuple):
    """Pairs with their comparisons. A pair's `mass` is in true pairs; `rivals` is the log of its lists' length."""

    features: NDArray[np.float32]
    comparisons: NDArray[np.int64]
    labels: NDArray[np.bool_]
    mass: NDArray[np.float32]
    rivals: NDArray[np.float32]


def set_aside(accounts: pd.DataFrame, share: float, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The accounts of a random share of the identities, and those of the others."""
    identities = accounts["identity"].unique()
    chosen = rng.permutation(identities)[: min(math.ceil(share * len(identities)), MOST_ASIDE)]
    aside = accounts["identity"].isin(chosen)
    return accounts[aside], accounts[~aside]


def standardised(found: list[Examples], centre: NDArray[np.float32], scale: NDArray[np.float32]) -> Examples:
    """All the examples together, as the network reads them."""
    examples = Examples(*map(np.concatenate, zip(*found, strict=True)))
    examples.features[:] -= centre
    examples.features[:] /= scale
    return examples


def counted(accounts: pd.DataFrame) -> tuple[NDArray[np.uint32], int]:
    """The common stretches of some accounts (`identity`, `username`), and the number of their owners."""
    numbers, names = pd.factorize(accounts["username"], sort=True)
    owners = NameSets.of(pd.factorize(accounts["identity"])[0], numbers)
    return stretches(spell(names.tolist()), owners, 1), owners.size


def scoring(
    arrays: Arrays, accounts: pd.DataFrame, others: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Examples]:
    """Each account against its owner's other accounts, and against those of other owners on its site."""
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
    """Each owner's accounts dealt into two lists, in which some have no partner."""
    accounts, letters = _numbered(accounts.sample(frac=1, random_state=rng))
    turn = accounts.groupby("identity").cumcount()
    on_left = (turn == 0) | ((turn > 1) & (rng.random(len(turn)) < rng.choice([0, 0, 0, 0.4])))
    on_right = ~on_left & (turn <= rng.choice([1, 100, 100]))
    luck, alone = rng.random(len(accounts))[pd.factorize(accounts["identity"])[0]], rng.uniform(0, 0.3)
    left, right = accounts[on_left & (luck >= alone)], accounts[on_right & (luck < 1 - alone)]
    listed = _owners(left)[1].joined(_owners(right)[1])
    yield from _examples(profiles(arrays, letters, population(*counted(others), letters, listed)), left, right, rng)


def _numbered(accounts: pd.DataFrame) -> tuple[pd.DataFrame, Letters]:
    numbers, names = pd.factorize(accounts["username"], sort=True)
    return accounts.assign(number=numbers), spell(names.tolist())


def _owners(accounts: pd.DataFrame) -> tuple[NDArray[np.int64], NameSets]:
    identities, numbers = np.unique(accounts["identity"], return_inverse=True)
    return identities, NameSets.of(numbers, accounts["number"].to_numpy())


def _examples(
    described: Profiles, left: pd.DataFrame, right: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Examples]:
    (left_ids, lefts), (right_ids, rights) = _owners(left), _owners(right)
    _, *partners = np.intersect1d(left_ids, right_ids, return_indices=True)
    true = np.ravel_multi_index(partners, shape := (lefts.size, rights.size))
    false_pairs = lefts.size * rights.size - len(true)
    if len(true) == 0 or false_pairs == 0:
        return
    alike = np.ravel_multi_index(shortlist(described.letters, lefts, rights, LOOK_ALIKES), shape)
    alike = alike[~np.isin(alike, true)]
    drawn = rng.integers(lefts.size * rights.size, size=int(STRANGERS * len(true)) + 1)
    strangers = drawn[~np.isin(drawn, np.concatenate([true, alike]))]
    rows, columns = np.unravel_index(np.concatenate([true, alike, strangers]), shape)
    found = evidence(described, lefts, rights, rows.astype(np.int32), columns.astype(np.int32))
    kind = np.repeat([0, 1, 2], [len(true), len(alike), len(strangers)])
    each = len(true) / false_pairs
    mass = np.array([1, each, each * (false_pairs - len(alike)) / max(len(strangers), 1)])[kind]
    # Faint look-alikes are many and teach little: keep a few, and let each stand for the rest.
    likeness = np.maximum.reduceat(found.features[:, LIKENESS].max(axis=1), found.starts[:-1])
    chance = np.where(kind == 1, np.exp2(np.clip((likeness - np.log2(max(shape)) - 1) / 2.5, -4, 0)), 1)
    kept, comparisons = rng.random(len(kind)) < chance, np.diff(found.starts)
    yield Examples(
        found.features[np.repeat(kept, comparisons)],
        comparisons[kept],
        kind[kept] == 0,
        (mass / chance)[kept].astype(np.float32),
        np.full(kept.sum(), np.log(max(shape)), np.float32),
    )
