"""Pairing each of many names with those most like it, by asking an n-gram index on every core."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.pair_keys import distinct, pair_ends
from training.runtime.workers import Workers, spans, threads
from training.text.letters import Letters, NameSets
from training.text.ngram_index import BUDGET, Index, index_of, search

QUERIES_PER_CHUNK = 4_096


class Queries(NamedTuple):
    """Names to look up. A row of `own` has the start and stop of the asker's own entries, and of those of its list."""

    names: NDArray[np.int32]
    askers: NDArray[np.int64]
    own: NDArray[np.int32]

    def chunks(self) -> Iterator["Queries"]:
        """A few thousand at a time."""
        for start, stop in spans(len(self.names), QUERIES_PER_CHUNK):
            yield Queries(self.names[start:stop], self.askers[start:stop], self.own[start:stop])


def similar_sets(
    letters: Letters, left: NameSets, right: NameSets, size: int, workers: Workers = threads, budget: int = BUDGET
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Sorted pairs of a left and a right set, in which either is among the `size` most like the other."""
    found: list[NDArray[np.int64]] = []
    indexes = list(threads(index_of, letters, [right.names, left.names]))
    sides = (left, left.numbers().astype(np.int64) << 32), (right, right.numbers().astype(np.int64))
    for index, (asking, askers), (answering, answers) in zip(indexes, sides, sides[::-1], strict=True):
        if len(asking.names) > 50 * len(answering.names):
            continue  # the short list's own search finds its partners; the long list's would add only weak rivals
        queries = Queries(asking.names, askers, np.zeros((len(askers), 4), np.int32))
        found += workers(_ask, (letters, index, answers, size, budget), queries.chunks())
    return _sorted_pairs(found)


def neighbours(
    letters: Letters,
    names: NDArray[np.int32],
    members: NDArray[np.int32],
    lists: NDArray[np.int64],
    size: int,
    workers: Workers = threads,
    budget: int = BUDGET,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Pairs of positions in `names`: each with the `size` most like it that other members hold.

    `members` and `lists` say whose each name is, and both rise. Names from other lists are preferred.
    """
    own = [np.searchsorted(group, group, side) for group in (members, lists) for side in ("left", "right")]
    own[3] = own[3] * (own[3] - own[2] < len(names))
    each = np.arange(len(names), dtype=np.int64)
    queries = Queries(names, each << 32, np.column_stack(own).astype(np.int32))
    shared = letters, index_of(letters, names), each, size, budget
    return _sorted_pairs(list(workers(_ask, shared, queries.chunks())))


def _sorted_pairs(found: list[NDArray[np.int64]]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    keys = np.concatenate([np.zeros(0, np.int64), *found])
    found.clear()
    return pair_ends(distinct(keys))


def _ask(shared: tuple[Letters, Index, NDArray[np.int64], int, int], queries: Queries) -> NDArray[np.int64]:
    """The pairs that some names find, each as the two halves of one number."""
    letters, index, answers, size, budget = shared
    best = search(letters, index, queries.names, queries.own, size, budget)
    return np.asarray(np.repeat(queries.askers, (best >= 0).sum(axis=1)) | answers[best[best >= 0]])
