"""The network's input for pairs of owners: one row for each name of the one against each name of the other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing import comparison
from training.recipes.default.comparing.descriptions import Profiles
from training.runtime.compiled import inline, kernel
from training.text.letters import NameSets

CONTEXT = ("owners_trained", "owners_listed", "fewer_names", "more_names", "accounts", "uses")
NAMES = (*comparison.NAMES, *CONTEXT)
WIDTH, FIRST = len(NAMES), len(comparison.NAMES)
MOST_OWNERS = 40_000  # the network has seen no larger population
MOST_COMPARISONS = 10_000  # for one pair; only two owners with over 100 different names each can reach it


class Evidence(NamedTuple):
    """Pair `k` has the rows `starts[k]:starts[k + 1]`. Each row compares the names `first` and `second`."""

    starts: NDArray[np.int64]
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    features: NDArray[np.float32]


def evidence(
    profiles: Profiles, left: NameSets, right: NameSets, rows: NDArray[np.int32], columns: NDArray[np.int32]
) -> Evidence:
    """Compare each left owner of `rows` with the right owner of `columns`. Each owner's names must be sorted."""
    trained, listed = np.log2(1 + np.minimum([profiles.population.trained, profiles.population.listed], MOST_OWNERS))
    found = _combine(left, right, rows, columns, trained, listed)
    comparison.compare(profiles, found.first, found.second, found.features)
    return found


@inline
def _distinct(owners: NameSets, owner: int) -> int:
    count = 1
    for entry in range(owners.starts[owner] + 1, owners.starts[owner + 1]):
        count += owners.names[entry] != owners.names[entry - 1]
    return count


@inline
def _uses(owners: NameSets, entry: int, stop: int) -> int:
    count = 1
    while entry + count < stop and owners.names[entry + count] == owners.names[entry]:
        count += 1
    return count


@kernel
def _combine(
    left: NameSets, right: NameSets, rows: NDArray[np.int32], columns: NDArray[np.int32], trained: float, listed: float
) -> Evidence:
    starts = np.zeros(len(rows) + 1, np.int64)
    for k in range(len(rows)):
        starts[k + 1] = starts[k] + min(_distinct(left, rows[k]) * _distinct(right, columns[k]), MOST_COMPARISONS)
    first, second = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.int32)
    features = np.empty((starts[-1], WIDTH), np.float32)
    for k in range(len(rows)):
        a, a_stop, b_start, b_stop = (
            left.starts[rows[k]],
            left.starts[rows[k] + 1],
            right.starts[columns[k]],
            right.starts[columns[k] + 1],
        )
        names, others, accounts = _distinct(left, rows[k]), _distinct(right, columns[k]), a_stop - a + b_stop - b_start
        b = b_start
        for row in range(starts[k], starts[k + 1]):
            uses, other_uses = _uses(left, a, a_stop), _uses(right, b, b_stop)
            first[row], second[row] = left.names[a], right.names[b]
            features[row, FIRST], features[row, FIRST + 1] = trained, listed
            # Reciprocals, so that a thousand priors lie no further from what was trained on than ten do.
            features[row, FIRST + 2], features[row, FIRST + 3] = 1 / min(names, others), 1 / max(names, others)
            features[row, FIRST + 4], features[row, FIRST + 5] = 2 / accounts, 1 / (uses + other_uses - 1)
            b += other_uses
            if b == b_stop:
                a, b = a + uses, b_start
    return Evidence(starts, first, second, features)
