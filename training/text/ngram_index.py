"""Finding, for each name, the few others that are most like it.

An inverted index holds each name's n-grams of 3 symbols and of 5 and 8 letters, and its bag of letters. A query
reads its rarest keys first and stops at a fixed budget, so the time per name does not grow with the lists. The names
that share most are then ranked by sketches, which see the initials and abbreviations that long n-grams miss.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.arithmetic import ones, prefetch
from training.runtime.compiled import inline, kernel, signed
from training.text.letters import FIRST_DIGIT, LONGEST, START, Letters

BUDGET = 1_500  # index entries that one query may read, unless it is given another number
FINALISTS = 64  # of those, how many are compared by their sketches, with any that tie
HIGH_SCORE = 255
BAG = 5  # the same bag of letters counts as this many n-grams
MOST_KEYS = 3 * LONGEST + 1
MIX = 0x2545F4914F6CDD1D


class Index(NamedTuple):
    """The entries that hold key `k` are `entries[starts[k]:starts[k + 1]]`. `sketches` has a row per entry."""

    starts: NDArray[np.uint32]
    entries: NDArray[np.int32]
    sketches: NDArray[np.int64]


class Room(NamedTuple):
    """Working memory for any number of queries, one at a time. `scores` has an item for each entry of the index."""

    scores: NDArray[np.uint16]
    touched: NDArray[np.uint32]
    tally: NDArray[np.int32]
    ranks: NDArray[np.int64]
    keys: NDArray[np.int64]
    best: NDArray[np.int64]


def index_of(letters: Letters, names: NDArray[np.int32]) -> Index:
    """Entry `k` is the name `names[k]`."""
    buckets = 1 << max((32 * len(names) - 1).bit_length(), 16)
    entries = np.empty(3 * np.diff(letters.starts)[names].sum(), np.int32)
    index = Index(np.zeros(buckets + 1, np.uint32), entries, np.empty((len(names), 2), np.int64))
    _fill(index, letters, names, np.empty((2, MOST_KEYS), np.int64))
    return index._replace(entries=entries[: index.starts[-1]])


def search(
    letters: Letters, index: Index, names: NDArray[np.int32], own: NDArray[np.int32], size: int, budget: int
) -> NDArray[np.int32]:
    """The best `size` entries for each name, padded with -1.

    A row of `own` has the start and stop of the entries to leave out, and of those that count for less.
    """
    found = np.full((len(names), size), -1, np.int32)
    counters = np.zeros(len(index.sketches), np.uint16), np.empty(budget + 1, np.uint32)
    numbers = (np.empty(length, np.int64) for length in (budget, MOST_KEYS, size))
    _search(letters, index, names, own, Room(*counters, np.empty(HIGH_SCORE + 1, np.int32), *numbers), found)
    return found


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
def _fill(index: Index, letters: Letters, names: NDArray[np.int32], keys: NDArray[np.int64]) -> None:
    """A counting sort: one pass sizes each key's run, and a second fills it from its end.

    A name's keys are fetched a turn before they are used.
    """
    starts, entries, sketches = index
    for placing in range(2):
        waiting = 0
        for entry in range(len(names) - 1, -2, -1):
            count = _keys(letters, signed(names[entry]), len(starts) - 2, keys[entry & 1]) if entry >= 0 else 0
            for k in range(count):
                prefetch(starts, keys[entry & 1, k])
            for k in range(waiting):
                key = np.uint64(keys[~entry & 1, k])
                starts[key] += 1 - 2 * placing
                if placing:
                    entries[starts[key]] = entry + 1
            waiting = count
        for bucket in range(0 if placing else len(starts) - 1):
            starts[bucket + 1] += starts[bucket]
    for entry in range(len(names)):
        sketches[entry, 0], sketches[entry, 1] = _sketch(letters, signed(names[entry]))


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
        prefetch(index.entries, signed(index.starts[keys[k]]))
        keys[k] |= signed(index.starts[keys[k] + 1] - index.starts[keys[k]]) << 32
    for k in range(count):
        _insert(keys, k, keys[k])
    budget, seen = len(touched) - 1, 0
    for k in range(count):
        holders, key = keys[k] >> 32, keys[k] & 0xFFFFFFFF
        if holders > budget and seen > 0:
            break
        if holders == 0:
            continue
        rarity = np.uint16((BAG if key == bag else 1) * (1 + 2 * np.log(1 + len(scores) / holders)))
        first = signed(index.starts[key])
        for at in range(first, first + min(holders, budget)):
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
    for score in range(HIGH_SCORE + 1):
        tally[score] = 0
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
    letters: Letters, index: Index, names: NDArray[np.int32], own: NDArray[np.int32], room: Room, out: NDArray[np.int32]
) -> None:
    scores, touched, tally, ranks, keys, best = room
    size = len(best)
    for query in range(len(names)):
        name = signed(names[query])
        seen = _read(index, keys, _keys(letters, name, len(index.starts) - 2, keys), scores, touched)
        count = _finalists(scores, touched, seen, own[query], tally, ranks)
        pairs, used = _sketch(letters, name)
        for k in range(count):
            prefetch(index.sketches, 2 * (ranks[k] & 0xFFFFFFFF))
        for k in range(count):
            entry = np.uint32(ranks[k])
            score = (ranks[k] >> 32) + _likeness(pairs, used, index.sketches[entry, 0], index.sketches[entry, 1])
            ranks[k] = -score << 32 | signed(entry)
        for k in range(size):
            best[k] = 1 << 62
        for k in range(count):
            if ranks[k] < best[size - 1]:
                _insert(best, size - 1, ranks[k])
        for k in range(min(size, count)):
            out[query, k] = best[k] & 0xFFFFFFFF
