"""Blocking: the few pairs of values, out of all, whose members are worth comparing."""

import numpy as np
from numpy.typing import NDArray

from training.matching.fields import Fields, Numbers
from training.runtime.pair_keys import distinct, pair_ends, pair_keys
from training.runtime.workers import Workers
from training.text.letters import NameSets
from training.text.neighbours import neighbours, similar_sets
from training.text.ngram_index import BUDGET

NEAREST = 16  # for each member, shared among its values
FEWEST_NEAREST = 6
MOST_EQUALS = 1_000  # pairs among the holders of one value. A commoner value needs another field to single a pair out


def similar_entries(fields: Fields, across: bool, workers: Workers) -> tuple[Numbers, Numbers]:
    """Pairs of entries that are spelled alike, in any fields: `across` two lists, or else among all members."""
    spelling = fields.spellings[fields.value]
    entries = np.unique(fields.member.astype(np.int64) << 32 | spelling, return_index=True)[1].astype(np.int32)
    member, value = fields.member[entries], fields.value[entries]
    size = max(round(NEAREST * min(1.2 * fields.sizes.sum() / max(len(entries), 1), 1)), FEWEST_NEAREST)
    budget = BUDGET * size // NEAREST
    if across:
        split = int(np.count_nonzero(fields.lists[member] == 0))
        left, right = (NameSets(np.arange(len(side) + 1), side) for side in np.split(value, [split]))
        first, second = similar_sets(fields.letters, left, right, size, workers, budget)
        second = second + split
    else:
        first, second = neighbours(fields.letters, value, member, fields.lists[member], size, workers, budget)
    equal = equal_pairs(spelling[entries], fields.lists[member] if across else None)
    first, second = distinct_pairs(np.concatenate([first, equal[0]]), np.concatenate([second, equal[1]]))
    apart = member[first] != member[second]
    return entries[first[apart]], entries[second[apart]]


def equal_pairs(keys: NDArray[np.integer], sides: NDArray[np.integer] | None = None) -> tuple[Numbers, Numbers]:
    """The positions, lower first, of each two equal keys. With `sides`, which rise from 0 to 1, only those across."""
    order = np.argsort(keys, kind="stable").astype(np.int32)
    group = np.cumsum(np.diff(keys[order], prepend=keys[order[:1]]) != 0)
    sizes = np.bincount(group)
    stop, places = np.cumsum(sizes)[group], np.arange(len(keys))
    if sides is None:
        counts = stop - places - 1
    else:
        counts = np.bincount(group, sides[order]).astype(np.int64)[group] * (1 - sides[order])
    counts *= (np.bincount(group, counts) <= np.maximum(MOST_EQUALS, sizes))[group]
    partners = np.repeat(stop - np.cumsum(counts), counts) + np.arange(counts.sum())
    return np.repeat(order, counts), order[partners]


def distinct_pairs(first: NDArray[np.integer], second: NDArray[np.integer]) -> tuple[Numbers, Numbers]:
    """The pairs sorted, each once and with its lower number first."""
    return pair_ends(distinct(pair_keys(first, second)))
