"""How much likelier a name is if its owner wrote it by copying substrings of another.

A hidden Markov model either writes a symbol as the population would, or copies one. It starts and stops copying
mostly where tokens begin. The forward algorithm visits only the positions at which the two names agree.
"""

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.descriptions import BOUNDARY, ODDS, STARTS
from training.recipes.default.comparing.tiles import Masks, Name
from training.runtime.arithmetic import log2, lowest
from training.runtime.compiled import inline

# Two habits are followed side by side: copying whole tokens, and abbreviating them. A row of each holds the chance
# of copying on within a token, of copying on across a boundary, and of skipping a symbol or two on leaving off.
HABITS = np.array([[0.96, 0.55, 0.1], [0.5, 0.6, 0.3]])
REENTER = 0.5  # on leaving off, the chance of copying from elsewhere at once


@inline
def copy_bits(
    values: NDArray[np.float32], name: Name, source: Name, agree: Masks, flows: NDArray[np.float64]
) -> tuple[float, float]:
    """log2 of P(name | copied from source) / P(name) under each habit.

    `flows[parity of i, j + 3, habit]` is room for the probability of having copied symbol `i` from position `j`.
    """
    spread = 0.75 / (values[np.uint64(source.at + source.size), STARTS] + 0.03 * source.size)
    free, leaving, last = (1.0, 1.0), (0.0, 0.0), 0
    for i in range(name.size):
        row = np.uint64(name.at + i)
        begin = 0.65 if i == 0 else 0.02 + 0.4 * values[row, BOUNDARY]
        ahead = 0.35 + 0.65 * values[row + np.uint64(1), BOUNDARY]
        enter = free[0] * begin + leaving[0] * REENTER, free[1] * begin + leaving[1] * REENTER
        free = _free(0, free[0], begin, leaving[0]), _free(1, free[1], begin, leaving[1])
        leaving, rest = (0.0, 0.0), agree[i]
        while rest:
            j = lowest(rest)
            rest &= rest - 1
            target = (values[np.uint64(source.at + j), BOUNDARY] + 0.03) * spread + 0.25 * (j == 0)
            edge = values[np.uint64(source.at + j + 1), BOUNDARY] if j + 1 < source.size else -1.0
            recent = last << 3 >> j  # its bits say whether the last symbol stood 3, 2 and 1 positions before `j`
            whole = _copied(0, flows, i, j, recent, enter[0] * target, values[row, ODDS], edge)
            short = _copied(1, flows, i, j, recent, enter[1] * target, values[row, ODDS], edge)
            leaving = leaving[0] + whole * ahead, leaving[1] + short * ahead
        last = agree[i]
    return log2(free[0] + leaving[0]), log2(free[1] + leaving[1])


@inline
def _free(habit: int, free: float, begin: float, leaving: float) -> float:
    return float(free * (1 - begin) + leaving * (1 - REENTER - HABITS[habit, 2]))


@inline
def _copied(
    habit: int, flows: NDArray[np.float64], i: int, j: int, recent: int, entering: float, odds: float, edge: float
) -> float:
    """Record the probability of copying on after `j`, and give that of leaving off. `edge` is -1 at the end."""
    before, now, within, across, skip = (
        flows[~i & 1],
        flows[i & 1],
        HABITS[habit, 0],
        HABITS[habit, 1],
        HABITS[habit, 2],
    )
    skipped = (recent >> 1 & 1) * before[np.uint64(j + 1), habit, 1] + 0.5 * (recent & 1) * before[
        np.uint64(j), habit, 1
    ]
    flow = (entering + (recent >> 2 & 1) * before[np.uint64(j + 2), habit, 0] + skip * skipped) * odds
    staying = flow * (within + edge * (across - within)) * (edge >= 0)
    now[np.uint64(j + 3), habit, 0], now[np.uint64(j + 3), habit, 1] = staying, flow - staying
    return float(flow - staying)
