"""Finding, for each owner of one list, the few owners of another that are worth scoring.

An inverted index holds each name's stretches of 3 symbols and of 5 and 8 letters, and its bag of letters. A query
reads its rarest keys first and stops at a fixed budget, so the time per name does not grow with the lists.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.compiled import inline, kernel, signed
from training.letters import FIRST_DIGIT, LONGEST, START, Letters, Owners
from training.workers import Workers, spans, threads

BUDGET = 2_000  # index entries that one query may read
BAG = 5  # the same bag of letters counts as this many stretches
MOST_KEYS = 3 * LONGEST + 1
QUERIES_PER_CHUNK = 4_096
MIX = 0x2545F4914F6CDD1D


class Index(NamedTuple):
    """The entries that hold key `k` are `entries[starts[k]:starts[k + 1]]`. `scale` offsets each entry's length."""

    starts: NDArray[np.int64]
    entries: NDArray[np.int32]
    scale: NDArray[np.float32]


def shortlist(
    letters: Letters, left: Owners, right: Owners, size: int, workers: Workers = threads
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Sorted pairs of a left and a right owner, in which either is among the `size` most like the other."""
    found = []
    indexes = list(threads(_index, letters, [right.names, left.names]))
    for index, asking, answering in zip(indexes, (left, right), (right, left), strict=True):
        if len(asking.names) > 50 * len(answering.names):
            continue  # the short list's own search finds its partners; the long list's would add only weak rivals
        askers, answers = asking.numbers().astype(np.int64), answering.numbers().astype(np.int64)
        chunks = spans(len(asking.names), QUERIES_PER_CHUNK)
        for queries, entries in workers(_ask, (letters, index, asking.names, size), chunks):
            rows, columns = askers[queries], answers[entries]
            found.append(rows << 32 | columns if asking is left else columns << 32 | rows)
    keys = np.concatenate(found)
    del found
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def _ask(
    shared: tuple[Letters, Index, NDArray[np.int32], int], span: tuple[int, int]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    letters, index, names, size = shared
    best = _search(letters, index, names[span[0] : span[1]], size)
    return np.nonzero(best >= 0)[0] + span[0], best[best >= 0]


@inline
def _keys(letters: Letters, name: int, mask: int, out: NDArray[np.int64]) -> int:
    """Write a name's keys and count them. The first is of its letters in any order, as when two words change places."""
    every = spelled = signed(START)
    bag, count, length = 0, 1, 1
    for at in range(letters.starts[name], letters.starts[name + 1]):
        symbol = letters.symbols[at]
        every = every << 6 | symbol
        if at > letters.starts[name]:
            out[count], count = _key(every, 3, mask), count + 1
        if not FIRST_DIGIT <= symbol < START:
            scattered = symbol * MIX
            spelled, bag, length = spelled << 6 | symbol, bag + (scattered ^ scattered >> 29) * MIX, length + 1
            for order in (5, 8):
                if length >= order:
                    out[count], count = _key(spelled, order, mask), count + 1
    out[0] = bag >> 32 & mask
    return count


@inline
def _key(window: int, order: int, mask: int) -> int:
    return (window & ((1 << 6 * order) - 1)) * MIX >> 32 & mask


@kernel
def _index(letters: Letters, names: NDArray[np.int32]) -> Index:
    buckets = 1 << 16
    while buckets < 32 * len(names):
        buckets *= 2
    starts, keys = np.zeros(buckets + 1, np.int64), np.empty(MOST_KEYS, np.int64)
    scale = np.empty(len(names), np.float32)
    for entry in range(len(names)):
        count = _keys(letters, names[entry], buckets - 1, keys)
        scale[entry] = (count + 10.0) ** -0.5
        for k in range(count):
            starts[keys[k]] += 1
    for bucket in range(buckets):
        starts[bucket + 1] += starts[bucket]
    entries = np.empty(starts[buckets], np.int32)
    for entry in range(len(names) - 1, -1, -1):
        for k in range(_keys(letters, names[entry], buckets - 1, keys)):
            starts[keys[k]] -= 1
            entries[starts[keys[k]]] = entry
    return Index(starts, entries, scale)


@inline
def _insert(values: NDArray[np.int64], count: int, value: int) -> None:
    """Put a value among the first `count`, which are in rising order. The one at `count` is overwritten."""
    while count > 0 and values[count - 1] > value:
        values[count] = values[count - 1]
        count -= 1
    values[count] = value


@kernel
def _search(letters: Letters, index: Index, names: NDArray[np.int32], size: int) -> NDArray[np.int32]:
    """The best `size` entries for each name, padded with -1."""
    found = np.full((len(names), size), -1, np.int32)
    scores, touched = np.zeros(len(index.scale), np.uint16), np.empty(BUDGET + 1, np.int32)
    keys, best = np.empty(MOST_KEYS, np.int64), np.empty(size, np.int64)
    for query in range(len(names)):
        count = _keys(letters, names[query], len(index.starts) - 2, keys)
        bag = keys[0]
        for k in range(count):
            keys[k] |= (index.starts[keys[k] + 1] - index.starts[keys[k]]) << 32
        for k in range(count):
            _insert(keys, k, keys[k])
        budget, seen = BUDGET, 0
        for k in range(count):
            holders, key = keys[k] >> 32, keys[k] & 0xFFFFFFFF
            if holders > budget and seen > 0:
                break
            if holders == 0:
                continue
            rarity = np.uint16((BAG if key == bag else 1) * (1 + 2 * np.log(1 + len(index.scale) / holders)))
            for at in range(index.starts[key], index.starts[key] + min(holders, budget)):
                entry = np.uint32(index.entries[np.uint64(at)])
                touched[np.uint64(seen)] = entry
                seen += scores[entry] == 0
                scores[entry] += rarity
            budget -= min(holders, budget)
        best[:] = 0
        for k in range(seen):
            entry = np.uint32(touched[k])
            rank = -(signed(scores[entry] * index.scale[entry] * np.float32(1024)) << 32) + signed(entry)
            scores[entry] = 0
            if rank < best[size - 1]:
                _insert(best, size - 1, rank)
        for k in range(min(size, seen)):
            found[query, k] = best[k] & 0xFFFFFFFF
    return found
