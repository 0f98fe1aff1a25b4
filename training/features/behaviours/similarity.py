"""Similar usernames (section 3.3.2): the candidate's letters against those of all its priors together.

The divergence is in bits, so it lies between 0 and 1. A side without letters has nothing in common with the other.
"""

import math

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import NO_LETTER, Bytes, Matrix
from training.runtime.compiled import inline, kernel
from training.text.pairs import Pairs

OF_PAIR = {
    "letters_jensen_shannon": "similar usernames",
    "letters_cosine": "similar usernames",
    "letters_jaccard_distance": "similar usernames",
}
TIMES_LOG = np.arange(2048) * np.log2(np.maximum(np.arange(2048), 1))


def measure_pairs(pairs: Pairs, letter_counts: Bytes, out: Matrix, at: int) -> None:
    """Write OF_PAIR from column `at` on."""
    pooled, shared = np.zeros((2, NO_LETTER + 1), np.uint32)
    _compare(letter_counts, pairs.candidates, pairs.starts, pairs.priors, pooled, shared, out, at)


@inline
def _times_log(count: int) -> float:
    return TIMES_LOG[np.uint64(count)] if count < len(TIMES_LOG) else count * math.log2(count)


@kernel
def _compare(
    counts: Bytes,
    candidates: NDArray[np.int32],
    firsts: NDArray[np.int64],
    priors: NDArray[np.int32],
    pooled: NDArray[np.uint32],
    shared: NDArray[np.uint32],
    out: Matrix,
    at: int,
) -> None:
    for pair in range(len(candidates)):
        for k in range(firsts[pair], firsts[pair + 1]):
            prior = priors[k]
            for letter in range(NO_LETTER):
                pooled[letter] += counts[prior, letter]
        candidate = candidates[pair]
        own_total = their_total = own_square = their_square = product = both = either = 0
        for letter in range(NO_LETTER):
            own, their = counts[candidate, letter], pooled[letter]
            own_total, their_total = own_total + own, their_total + their
            own_square, their_square = own_square + own * own, their_square + their * their
            product += own * their
            shared[np.uint64(both)] = letter
            both += own * their > 0
            either += own + their > 0

        # With nothing in common the divergence is 1. Each shared letter lowers it; the others need no logarithm.
        lowered = 0.0
        for k in range(both):
            p, q = counts[candidate, shared[k]] * their_total, pooled[shared[k]] * own_total  # on one denominator
            lowered += _times_log(p + q) - _times_log(p) - _times_log(q)
        divergence = 1 - lowered / max(2 * own_total * their_total, 1)
        for letter in range(NO_LETTER):
            pooled[letter] = 0
        out[pair, at] = divergence if divergence > 1e-12 else 0.0
        out[pair, at + 1] = product / math.sqrt(max(own_square * their_square, 1))
        out[pair, at + 2] = 1 - both / max(either, 1)
