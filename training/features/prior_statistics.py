"""The paper's Eq. 4: five numbers that stand for a value's distribution over the priors."""

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import Matrix
from training.runtime.compiled import inline, kernel
from training.text.pairs import Pairs

STATISTICS = ("mean", "std", "median", "min", "max")


def summarise(pairs: Pairs, of_names: Matrix, of_comparisons: Matrix, out: Matrix) -> None:
    """Write the candidate's own values, then each of STATISTICS over the priors' values and comparisons.

    The standard deviation is the population's, so one prior gives 0.
    """
    width = of_names.shape[1] + of_comparisons.shape[1]
    padded = -(-width // 8) * 8  # whole vector registers
    rows, sums = np.zeros((np.diff(pairs.starts).max(), padded), np.float32), np.zeros((2, padded), np.float32)
    _summarise(of_names, of_comparisons, pairs.candidates, pairs.starts, pairs.priors, rows, sums, out)


@inline
def _copy(source: Matrix, row: int, target: Matrix, target_row: int, at: int, width: int) -> None:
    for column in range(width):
        target[target_row, np.uint64(at + column)] = source[row, column]


@inline
def _sort_columns(rows: Matrix, count: int) -> None:
    """Batcher's merge exchange. Its steps do not depend on the values, so it sorts all columns side by side."""
    top = 1
    while 2 * top < count:
        top *= 2
    bit = top
    while bit:
        span, wanted, gap = top, 0, bit
        while gap:
            for low in range(count - gap):
                if low & bit == wanted:
                    for column in range(rows.shape[1]):
                        one, other = rows[low, column], rows[low + gap, column]
                        rows[low, column] = one if one < other else other
                        rows[low + gap, column] = other if one < other else one
            span, wanted, gap = span // 2, bit, span - bit
        bit //= 2


@kernel
def _summarise(
    of_names: Matrix,
    of_comparisons: Matrix,
    candidates: NDArray[np.int32],
    firsts: NDArray[np.int64],
    priors: NDArray[np.int32],
    rows: Matrix,
    sums: Matrix,
    out: Matrix,
) -> None:
    own = of_names.shape[1]
    width = own + of_comparisons.shape[1]
    for pair in range(len(candidates)):
        first, count = firsts[pair], firsts[pair + 1] - firsts[pair]
        for k in range(count):
            _copy(of_names, priors[first + k], rows, k, 0, own)
            _copy(of_comparisons, first + k, rows, k, own, width - own)
        _sort_columns(rows, count)
        # Sums are taken around the median: equal values then give exactly 0, and the subtraction below loses nothing.
        lower, upper, share = (count - 1) // 2, count // 2, np.float32(1 / count)
        for k in range(count):
            for column in range(rows.shape[1]):
                offset = rows[k, column] - rows[lower, column]
                sums[0, column] += offset * share
                sums[1, column] += offset * offset * share
        for column in range(rows.shape[1]):
            sums[1, column] = np.sqrt(abs(sums[1, column] - sums[0, column] * sums[0, column]))
            sums[0, column] += rows[lower, column]
        _copy(of_names, candidates[pair], out, pair, 0, own)
        _copy(sums, 0, out, pair, own, width)
        _copy(sums, 1, out, pair, own + width, width)
        for column in range(rows.shape[1]):
            sums[0, column] = (rows[lower, column] + rows[upper, column]) * np.float32(0.5)
        _copy(sums, 0, out, pair, own + 2 * width, width)
        _copy(rows, 0, out, pair, own + 3 * width, width)
        _copy(rows, count - 1, out, pair, own + 4 * width, width)
        for column in range(rows.shape[1]):
            sums[0, column] = sums[1, column] = 0
