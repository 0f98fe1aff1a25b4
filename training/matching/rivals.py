"""From likelihood ratios to the odds of each link, when an owner can have only one partner.

Belief propagation lowers a link that has close rivals. Each round also estimates again how many owners have a
partner at all, which sets the odds of a link before its names are seen.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import kernel

UNSEEN = 0.05  # of the true links, those whose names are too unlike to be shortlisted
SUREST = 30.0  # the greatest log ratio from which a rival's can still be subtracted in floating point


class Contest(NamedTuple):
    """Pairs of a left owner (`rows`) and a right one (`columns`), from lists of `lefts` and `rights` owners."""

    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    lefts: int
    rights: int
    many_to_one: bool


def link_odds(contest: Contest, log_ratios: NDArray[np.float64], rounds: int) -> tuple[NDArray[np.float64], float]:
    """The odds that each pair is a link, and the estimated number of links between the lists."""
    return _propagate(contest, np.exp(log_ratios.clip(-SUREST, SUREST)), rounds)


@kernel
def _propagate(contest: Contest, ratios: NDArray[np.float64], rounds: int) -> tuple[NDArray[np.float64], float]:
    rows, columns, lefts, rights, many_to_one = contest
    most = lefts if many_to_one else min(lefts, rights)
    found = links = 0.3 * most
    offered, free = np.empty_like(ratios), np.ones_like(ratios)
    by_row, by_column = np.empty(lefts), np.empty(rights)
    for _ in range(rounds):
        # Half a link and half an unpartnered owner are assumed, which is all that a list of one row has to go on.
        links = (found + 0.5) / (1 - UNSEEN)
        prior = links / (lefts - found + 0.5) / (rights if many_to_one else rights - found + 0.5)
        by_row[:], by_column[:], found = 0, 0, 0.0
        for k in range(len(ratios)):
            by_row[rows[k]] += ratios[k] * prior * free[k]
        for k in range(len(ratios)):
            odds = ratios[k] * prior
            offered[k] = odds / (1 + max(by_row[rows[k]] - odds * free[k], 0))
            by_column[columns[k]] += offered[k]
        for k in range(len(ratios)):
            if not many_to_one:
                free[k] = 1 / (1 + max(by_column[columns[k]] - offered[k], 0))
            odds = offered[k] * free[k]
            found += odds / (1 + odds)
        found = min(found, most)
    return offered * free, links
