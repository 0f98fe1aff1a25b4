"""The network's input for pairs of name sets: one row for each name of the one against each name of the other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing import name_features, pair_features
from training.recipes.default.comparing.comparison import Room, compared, room
from training.recipes.default.comparing.descriptions import Profiles
from training.runtime.arithmetic import prefetch
from training.runtime.compiled import inline, signed, vector_kernel, writer
from training.text.letters import NameSets

MOST_OWNERS = 40_000  # the network has seen no larger population
MOST_COMPARISONS = 10_000  # for one pair; only two sets of over 100 different names each can reach it


class Context(NamedTuple):
    """The features that come from the population and the two sets, not from two names.

    The last four are reciprocals, so that a thousand priors lie no further from what was trained on than ten do.
    """

    owners_trained: float  # the log of how many were counted in training
    owners_listed: float  # and in the lists
    fewer_names: float  # of the distinct names in each set
    more_names: float
    accounts: float  # the mean size of the two sets
    uses: float  # one less than the accounts that have these two names


COMPARED = (
    *(f"{side}_{feature.__name__}" for side in ("shorter", "longer") for feature in name_features.FEATURES),
    *(feature.__name__ for feature in pair_features.FEATURES),
)
NAMES = (*COMPARED, *Context._fields)
_LONGER, _PAIR, _CONTEXT = len(name_features.FEATURES), 2 * len(name_features.FEATURES), len(COMPARED)
_write_name, _write_pair = writer(name_features.FEATURES), writer(pair_features.FEATURES)


class Evidence(NamedTuple):
    """Pair `k` has the rows `starts[k]:starts[k + 1]`. Each row compares the names `first` and `second`."""

    starts: NDArray[np.int64]
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    features: NDArray[np.float32]


def evidence(profiles: Profiles, sets: NameSets, first: NDArray[np.int32], second: NDArray[np.int32]) -> Evidence:
    """Compare each set of `first` with that of `second`. Each set's names must be sorted."""
    counted = profiles.population.trained, profiles.population.listed
    trained, listed = np.log2(1 + np.minimum(counted, MOST_OWNERS))
    most = int(np.minimum(sets.sizes(first) * sets.sizes(second), MOST_COMPARISONS).sum())
    starts, (names, others) = np.zeros(len(first) + 1, np.int64), np.empty((2, most), np.int32)
    found = Evidence(starts, names, others, np.empty((most, len(NAMES)), np.float32))
    _combine(sets, first, second, trained, listed, found)
    found = Evidence(starts, names[: starts[-1]], others[: starts[-1]], found.features[: starts[-1]])
    _compare(profiles, room(), found)
    return found


@vector_kernel
def _compare(profiles: Profiles, memory: Room, out: Evidence) -> None:
    letters, width, last = profiles.letters, profiles.values.shape[1], len(out.first) - 1
    for row in range(len(out.first)):
        for names in (out.first, out.second):  # in long lists, most of the time would go on waiting for memory
            later, soon = signed(names[min(row + 4, last)]), signed(names[min(row + 2, last)])
            prefetch(letters.starts, later)
            prefetch(letters.breaks, later)
            prefetch(letters.digits, later)
            prefetch(letters.symbols, letters.starts[soon])
            for item in range(letters.starts[soon] * width, letters.starts[soon + 1] * width + 15, 16):
                prefetch(profiles.values, item)
        pair, features = compared(profiles, signed(out.first[row]), signed(out.second[row]), memory), out.features[row]
        _write_name(features, 0, pair.shorter, pair.longer)
        _write_name(features, _LONGER, pair.longer, pair.shorter)
        _write_pair(features, _PAIR, pair)


@inline
def _distinct(names: NDArray[np.int32], start: int, stop: int) -> int:
    count = 1
    for entry in range(start + 1, stop):
        count += names[entry] != names[entry - 1]
    return count


@inline
def _uses(names: NDArray[np.int32], entry: int, stop: int) -> int:
    count = 1
    while entry + count < stop and names[entry + count] == names[entry]:
        count += 1
    return count


@vector_kernel
def _combine(
    sets: NameSets, first: NDArray[np.int32], second: NDArray[np.int32], trained: float, listed: float, out: Evidence
) -> None:
    starts, names = sets
    for k in range(len(first)):
        a, a_stop, b_start, b_stop = starts[first[k]], starts[first[k] + 1], starts[second[k]], starts[second[k] + 1]
        count, other, b = _distinct(names, a, a_stop), _distinct(names, b_start, b_stop), b_start
        fewer, more, accounts = 1 / min(count, other), 1 / max(count, other), 2 / (a_stop - a + b_stop - b_start)
        out.starts[k + 1] = out.starts[k] + min(count * other, MOST_COMPARISONS)
        for row in range(out.starts[k], out.starts[k + 1]):
            uses, other_uses = _uses(names, a, a_stop), _uses(names, b, b_stop)
            out.first[row], out.second[row] = names[a], names[b]
            context = Context(trained, listed, fewer, more, accounts, 1 / (uses + other_uses - 1))
            for column in range(len(context)):
                out.features[row, _CONTEXT + column] = context[column]
            b += other_uses
            if b == b_stop:
                a, b = a + uses, b_start
