"""How much likelier a name is if its owner wrote it by copying stretches of another.

A hidden Markov model either writes a symbol as the population would, or copies one. It starts and stops copying
mostly where tokens begin. The forward algorithm visits only the positions at which the two names agree.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.compiled import inline
from training.recipes.default.arithmetic import log2, lowest
from training.recipes.default.profiles import BOUNDARY, ODDS


class Habit(NamedTuple):
    """The chance of copying on within a token and across a boundary, and of skipping ahead on leaving."""

    within: float
    across: float
    skip: float


WHOLE_TOKENS = Habit(0.96, 0.55, 0.1)
ABBREVIATING = Habit(0.5, 0.6, 0.3)


@inline
def copy_bits(
    values: NDArray[np.float32],
    name: int,
    size: int,
    source: int,
    source_size: int,
    agree: NDArray[np.int64],
    room: NDArray[np.float64],
) -> tuple[float, float]:
    """log2 of P(name | copied from source) / P(name) under each habit. Names are given by their first rows.

    `agree[i]` is the mask of the source's positions that hold the name's symbol `i`.
    """
    starts = 0.0
    for j in range(source_size):
        starts += values[source + j, BOUNDARY] + 0.03
    spread = 0.75 / starts
    free_a = free_b = 1.0
    leaving_a = leaving_b = held_a = held_b = 0.0
    last, older = 0, 0
    for i in range(size):
        boundary, odds, mask = np.float64(values[name + i, BOUNDARY]), np.float64(values[name + i, ODDS]), agree[i]
        now, was = np.uint64(2 * (i & 1)), np.uint64(2 - 2 * (i & 1))
        begin = 0.65 if i == 0 else 0.02 + 0.4 * boundary
        enter_a, enter_b = free_a * begin + leaving_a * 0.5, free_b * begin + leaving_b * 0.5
        free_a = free_a * (1 - begin) + leaving_a * (0.5 - WHOLE_TOKENS.skip)
        free_b = free_b * (1 - begin) + leaving_b * (0.5 - ABBREVIATING.skip)
        leaving_a = leaving_b = held_a = held_b = 0.0
        ahead = 0.35 + 0.65 * values[name + i + 1, BOUNDARY]
        rest = mask
        while rest:
            j = lowest(rest)
            rest &= rest - 1
            bit, at = 1 << j, np.uint64(j + 3)
            target = (values[np.uint64(source + j), BOUNDARY] + 0.03) * spread + 0.25 * (j == 0)
            one, two, three = last << 1 & bit != 0, last << 2 & bit != 0, last << 3 & bit != 0
            flow_a = (
                enter_a * target
                + one * room[was, at - np.uint64(1)]
                + two * room[was + np.uint64(4), at - np.uint64(2)] * WHOLE_TOKENS.skip
            )
            skipped = (
                two * room[was + np.uint64(5), at - np.uint64(2)]
                + 0.5 * three * room[was + np.uint64(5), at - np.uint64(3)]
            )
            flow_b = enter_b * target + one * room[was + np.uint64(1), at - np.uint64(1)] + skipped * ABBREVIATING.skip
            flow_a, flow_b = flow_a * odds, flow_b * odds
            edge = np.float64(values[np.uint64(source + j + 1), BOUNDARY])
            more = j + 1 < source_size
            stay_a = more * (WHOLE_TOKENS.within + edge * (WHOLE_TOKENS.across - WHOLE_TOKENS.within))
            stay_b = more * (ABBREVIATING.within + edge * (ABBREVIATING.across - ABBREVIATING.within))
            room[now, at], room[now + np.uint64(4), at] = flow_a * stay_a, flow_a * (1 - stay_a)
            room[now + np.uint64(1), at], room[now + np.uint64(5), at] = flow_b * stay_b, flow_b * (1 - stay_b)
            leaving_a += flow_a * (1 - stay_a) * ahead
            leaving_b += flow_b * (1 - stay_b) * ahead
        last = mask
    return log2(free_a + leaving_a), log2(free_b + leaving_b)
