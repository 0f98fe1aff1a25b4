"""From weights to the odds of each link, when an owner can have only one partner.

Belief propagation lowers a link that has close rivals. Each round also estimates again how many owners have a
partner at all, which sets the odds of a link before its names are seen.
"""

import numpy as np
from numpy.typing import NDArray

from training.compiled import kernel

ROUNDS = 60
SETTLED = 1e-4
UNSEEN = 0.05  # of the true links, those whose names are too unlike to be shortlisted
MOST_WEIGHT = 45.0  # bits; more could not be told from certainty when summed with a rival's


def log_odds(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    weights: NDArray[np.float64],
    shape: tuple[int, int],
    many_to_one: bool,
) -> NDArray[np.float64]:
    """The natural log odds that each shortlisted pair is a link, between lists of `shape` owners."""
    ratios = np.exp2(weights.clip(-MOST_WEIGHT, MOST_WEIGHT))
    return np.log(_propagate(rows, columns, ratios, shape[0], shape[1], many_to_one))


@kernel
def _propagate(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    ratios: NDArray[np.float64],
    lefts: int,
    rights: int,
    many_to_one: bool,
) -> NDArray[np.float64]:
    most = lefts if many_to_one else min(lefts, rights)
    links = 0.3 * most
    offered, free = np.empty_like(ratios), np.ones_like(ratios)
    by_row, by_column = np.empty(lefts), np.empty(rights)
    for _ in range(ROUNDS):
        # Half a link and half an unpartnered owner are assumed, which is all that a list of one row has to go on.
        prior = (links + 0.5) / (1 - UNSEEN) / (lefts - links + 0.5) / (rights if many_to_one else rights - links + 0.5)
        by_row[:], by_column[:] = 0, 0
        for k in range(len(ratios)):
            by_row[rows[k]] += ratios[k] * prior * free[k]
        for k in range(len(ratios)):
            odds = ratios[k] * prior
            offered[k] = odds / (1 + max(by_row[rows[k]] - odds * free[k], 0))
            by_column[columns[k]] += offered[k]
        links = 0.0
        for k in range(len(ratios)):
            if not many_to_one:
                free[k] = 1 / (1 + max(by_column[columns[k]] - offered[k], 0))
            odds = offered[k] * free[k]
            links += odds / (1 + odds)
        links = min(links, most)
    return offered * free
