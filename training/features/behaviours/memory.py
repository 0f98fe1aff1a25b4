"""Limits of time and memory (section 3.1.1): people reuse usernames, and keep to a length."""

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import Matrix, Points, Spelling, Starts
from training.runtime.compiled import inline, kernel
from training.text.pairs import MAX_LENGTH, Pairs

OF_NAME = {"length": "username length"}
OF_PAIR = {
    "candidate_count_in_priors": "same username",
    "priors_count": "same username",
    "candidate_length_in_priors_range": "username length",
    "priors_uniqueness": "unique usernames",
}


def measure_names(spelling: Spelling, out: Matrix, at: int) -> None:
    """Write each name's length in code points to column `at`."""
    out[:, at] = np.diff(spelling.starts)


def measure_pairs(pairs: Pairs, spelling: Spelling, out: Matrix, at: int) -> None:
    """Write OF_PAIR from column `at` on."""
    _reuse(spelling.points, spelling.starts, pairs.candidates, pairs.starts, pairs.priors, out, at)


@inline
def _same(points: Points, starts: Starts, one: int, other: int) -> bool:
    if one == other:
        return True
    left = starts[one + 1] - starts[one]
    if left != starts[other + 1] - starts[other]:
        return False
    while left and points[starts[one + 1] - left] == points[starts[other + 1] - left]:
        left -= np.uint32(1)
    return bool(left == 0)


@kernel
def _reuse(
    points: Points,
    starts: Starts,
    candidates: NDArray[np.int32],
    firsts: NDArray[np.int64],
    priors: NDArray[np.int32],
    out: Matrix,
    at: int,
) -> None:
    for pair in range(len(candidates)):
        candidate, first, stop = candidates[pair], firsts[pair], firsts[pair + 1]
        occurrences, distinct, shortest, longest = 0, 0, MAX_LENGTH, 0
        for k in range(first, stop):
            prior, earlier = priors[k], first
            while not _same(points, starts, priors[earlier], prior):
                earlier += 1
            distinct += earlier == k
            occurrences += _same(points, starts, candidate, prior)
            length = int(np.int64(starts[prior + 1] - starts[prior]))
            shortest, longest = min(shortest, length), max(longest, length)
        out[pair, at] = occurrences
        out[pair, at + 1] = stop - first
        out[pair, at + 2] = shortest <= np.int64(starts[candidate + 1] - starts[candidate]) <= longest
        out[pair, at + 3] = distinct / (stop - first)
