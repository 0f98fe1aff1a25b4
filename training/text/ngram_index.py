"""Finding, for each name, the few others that are most like it.

An inverted index holds each name's n-grams of 3 symbols and of 5 and 8 letters, and its bag of letters. A query
reads its rarest keys first and stops at a fixed budget, so the time per name does not grow with the lists. The names
that share most are then ranked by sketches, which see the initials and abbreviations that long n-grams miss.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.arithmetic import ones, prefetch
from training.runtime.compiled import inline, kernel, signed
from training.runtime.workers import Workers, spans, threads
from training.text.letters import FIRST_DIGIT, LONGEST, START, Letters, NameSets

BUDGET = 1_500  # index entries that one query may read
FINALISTS = 64  # of those, how many are compared by their sketches, with any that tie
HIGH_SCORE = 255
BAG = 5  # the same bag of letters counts as this many n-grams
MOST_KEYS = 3 * LONGEST + 1
QUERIES_PER_CHUNK = 4_096
MIX = 0x2545F4914F6CDD1D


class Index(NamedTuple):
    """The entries that hold key `k` are `entries[starts[k]:starts[k + 1]]`. `sketches` has a row per entry."""

    starts: NDArray[np.int64]
    entries: NDArray[np.int32]
    sketches: NDArray[np.int64]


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
    letters: Letters, left: NameSets, right: NameSets, size: int, workers: Workers = threads
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Sorted pairs of a left and a right set, in which either is among the `size` most like the other."""
    found: list[NDArray[np.int64]] = []
    indexes = list(threads(_index, letters, [right.names, left.names]))
    sides = (left, left.numbers().astype(np.int64) << 32), (right, right.numbers().astype(np.int64))
    for index, (asking, askers), (answering, answers) in zip(indexes, sides, sides[::-1], strict=True):
        if len(asking.names) > 50 * len(answering.names):
            continue  # the short list's own search finds its partners; the long list's would add only weak rivals
        queries = Queries(asking.names, askers, np.zeros((len(askers), 4), np.int32))
        found += workers(_ask, (letters, index, answers, size), queries.chunks())
    return _sorted_pairs(found)


def neighbours(
    letters: Letters,
    names: NDArray[np.int32],
    members: NDArray[np.int32],
    lists: NDArray[np.int64],
    size: int,
    workers: Workers = threads,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Pairs of positions in `names`: each with the `size` most like it that other members hold.

    `members` and `lists` say whose each name is, and both rise. Names from other lists are preferred.
    """
    own = [np.searchsorted(group, group, side) for group in (members, lists) for side in ("left", "right")]
    own[3] = own[3] * (own[3] - own[2] < len(names))
    each = np.arange(len(names), dtype=np.int64)
    queries = Queries(names, each << 32, np.column_stack(own).astype(np.int32))
    return _sorted_pairs(list(workers(_ask, (letters, _index(letters, names), each, size), queries.chunks())))


def _sorted_pairs(found: list[NDArray[np.int64]]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    keys = np.concatenate([np.zeros(0, np.int64), *found])
    found.clear()
    keys.sort()
    keys = np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def _ask(shared: tuple[Letters, Index, NDArray[np.int64], int], queries: Queries) -> NDArray[np.int64]:
    """The pairs that some names find, each as the two halves of one number."""
    letters, index, answers, size = shared
    best = _search(letters, index, queries.names, queries.own, size)
    return np.asarray(np.repeat(queries.askers, (best >= 0).sum(axis=1)) | answers[best[best >= 0]])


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


@inline
def _sketch(letters: Letters, name: int) -> tuple[int, int]:
    """Two masks: a name's hashed pairs of symbols, in which a word's start counts as a symbol, and its letters."""
    pairs, used, last, breaks = 0, 0, signed(START), letters.breaks[name]
    for at in range(letters.starts[name], letters.starts[name + 1] - 1):
        symbol = signed(letters.symbols[at])
        pairs |= 1 << (((START if breaks & 1 else last) << 6 | symbol) * MIX >> 40 & 63)
        used, last, breaks = used | 1 << symbol, symbol, breaks >> 1
    return pairs, used & ((1 << FIRST_DIGIT) - 1)


@inline
def _likeness(pairs: int, used: int, other_pairs: int, other_used: int) -> int:
    """On the scale of the keys' rarity. One name may add to the other cheaply, but not both to each other."""
    more, fewer = ones(pairs & ~other_pairs), ones(other_pairs & ~pairs)
    foreign = min(ones(used & ~other_used), ones(other_used & ~used))
    return int(10 * ones(pairs & other_pairs) - 5 * min(more, fewer) - 2 * max(more, fewer) - 20 * foreign)


@kernel
def _index(letters: Letters, names: NDArray[np.int32]) -> Index:
    buckets = 1 << 16
    while buckets < 32 * len(names):
        buckets *= 2
    starts, keys = np.zeros(buckets + 1, np.int64), np.empty(MOST_KEYS, np.int64)
    sketches = np.empty((len(names), 2), np.int64)
    for entry in range(len(names)):
        sketches[entry, 0], sketches[entry, 1] = _sketch(letters, names[entry])
        for k in range(_keys(letters, names[entry], buckets - 1, keys)):
            starts[keys[k]] += 1
    for bucket in range(buckets):
        starts[bucket + 1] += starts[bucket]
    entries = np.empty(starts[buckets], np.int32)
    for entry in range(len(names) - 1, -1, -1):
        for k in range(_keys(letters, names[entry], buckets - 1, keys)):
            starts[keys[k]] -= 1
            entries[starts[keys[k]]] = entry
    return Index(starts, entries, sketches)


@inline
def _insert(values: NDArray[np.int64], count: int, value: int) -> None:
    """Put a value among the first `count`, which are in rising order. The one at `count` is overwritten."""
    while count > 0 and values[count - 1] > value:
        values[count] = values[count - 1]
        count -= 1
    values[count] = value


@inline
def _read(
    index: Index, keys: NDArray[np.int64], count: int, scores: NDArray[np.uint16], touched: NDArray[np.uint32]
) -> int:
    """Add each key's rarity to the scores of its holders, rarest first. Lists them in `touched`, and counts them."""
    bag = keys[0]
    for k in range(count):
        prefetch(index.starts, keys[k])
    for k in range(count):
        prefetch(index.entries, index.starts[keys[k]])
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
        rarity = np.uint16((BAG if key == bag else 1) * (1 + 2 * np.log(1 + len(scores) / holders)))
        for at in range(index.starts[key], index.starts[key] + min(holders, budget)):
            entry = np.uint32(index.entries[np.uint64(at)])
            touched[np.uint64(seen)] = entry
            seen += scores[entry] == 0
            scores[entry] += rarity
        budget -= min(holders, budget)
    return seen


@inline
def _finalists(
    scores: NDArray[np.uint16],
    touched: NDArray[np.uint32],
    seen: int,
    own: NDArray[np.int32],
    tally: NDArray[np.int32],
    out: NDArray[np.int64],
) -> int:
    """Write the best entries, each under its score, and count them. Leaves the scores at zero."""
    tally[:] = 0
    for k in range(seen):
        entry, score = signed(touched[k]), signed(scores[touched[k]])
        score -= (score >> 2) * ((entry >= own[2]) & (entry < own[3]))
        score *= (entry < own[0]) | (entry >= own[1])
        out[k], scores[touched[k]] = score << 32 | entry, 0
        tally[np.uint64(min(score, HIGH_SCORE))] += 1
    least, count = HIGH_SCORE + 1, 0
    while least > 1 and count < FINALISTS:
        least, count = least - 1, count + tally[least - 1]
    count = 0
    for k in range(seen):
        out[np.uint64(count)] = out[k]
        count += out[k] >= least << 32
    return count


@kernel
def _search(
    letters: Letters, index: Index, names: NDArray[np.int32], own: NDArray[np.int32], size: int
) -> NDArray[np.int32]:
    """The best `size` entries for each name, padded with -1."""
    found = np.full((len(names), size), -1, np.int32)
    scores, touched = np.zeros(len(index.sketches), np.uint16), np.empty(BUDGET + 1, np.uint32)
    tally, ranks = np.empty(HIGH_SCORE + 1, np.int32), np.empty(BUDGET, np.int64)
    keys, best = np.empty(MOST_KEYS, np.int64), np.empty(size, np.int64)
    for query in range(len(names)):
        seen = _read(index, keys, _keys(letters, names[query], len(index.starts) - 2, keys), scores, touched)
        count, (pairs, used) = (
            _finalists(scores, touched, seen, own[query], tally, ranks),
            _sketch(letters, names[query]),
        )
        for k in range(count):
            prefetch(index.sketches, 2 * (ranks[k] & 0xFFFFFFFF))
        for k in range(count):
            entry = np.uint32(ranks[k])
            score = (ranks[k] >> 32) + _likeness(pairs, used, index.sketches[entry, 0], index.sketches[entry, 1])
            ranks[k] = -score << 32 | signed(entry)
        best[:] = 1 << 62
        for k in range(count):
            if ranks[k] < best[size - 1]:
                _insert(best, size - 1, ranks[k])
        for k in range(min(size, count)):
            found[query, k] = best[k] & 0xFFFFFFFF
    return found
