"""Sparing the pairs of members that the one pair of values which blocking found already rules out."""

import math

import numpy as np
from numpy.typing import NDArray

from training.matching.fields import Fields, Numbers
from training.matching.rivals import MANY_TO_ONE
from training.runtime.pair_keys import Keys, distinct, pair_keys

# In bits above the least weight: what a pair must have, below what it is faint, and below what it is unlikely.
LEAST, FAINT, UNLIKELY = 0.5, 4, 9
OUTCLASSED, FAR_OUTCLASSED = 10, 14  # bits below a rival
SAMPLE = 20_000


def shortlist(
    fields: Fields, first: Numbers, second: Numbers, bits: NDArray[np.float64], refused: Keys, mode: int
) -> tuple[Keys, Keys, int]:
    """The keys of the pairs that may be links, those of a sample of the others, and how many each of these stands for.

    An unlikely pair with a far better rival is no link. It only shows how high false pairs score, and for that a
    sample will do.
    """
    rows = np.flatnonzero(bits > LEAST)
    first, second, bits = first[rows], second[rows], bits[rows]
    keys, ends = pair_keys(first, second), np.stack([first, second]).astype(np.int64)
    slots = (ends * len(fields.sizes) + fields.lists[ends[::-1]])[: 1 if mode == MANY_TO_ONE else 2]
    best = np.zeros(len(fields.lists) * len(fields.sizes))
    np.maximum.at(best, slots.ravel(), np.tile(bits * ~np.isin(keys, refused), len(slots)))
    behind = best[slots].max(axis=0) - bits
    kept = (bits > FAINT) | (behind < FAR_OUTCLASSED)
    outclassed = (bits < UNLIKELY) & (behind > OUTCLASSED) & (fields.lists[first] != fields.lists[second])
    needed = distinct(keys[kept & ~outclassed])
    others = np.setdiff1d(distinct(keys[kept & outclassed]), needed, assume_unique=True)
    step = math.ceil(len(others) / SAMPLE) or 1
    return needed, others[::step], step
