"""Counting how many owners of a population use each n-gram.

An n-gram that fewer than three owners use is never kept. So a model holds no one's own text, and a name in the lists
being matched cannot look common merely because of itself and its partner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.arithmetic import log2, prefetch
from training.runtime.compiled import inline, signed, vector_kernel
from training.runtime.workers import threads
from training.text.letters import BASE, END, START, Letters, NameSets

SHORTEST, ORDER = 2, 6
MIX = 0x2545F4914F6CDD1D
FEWEST_OWNERS = 3
CACHED_SLOTS = 20_000  # a table up to this size stays in the processor's cache

# A row of a table: the n-gram as a number in base BASE; its owners; those of them who go on with a symbol too rare
# to keep; those of them who have different names; and those of these who use the n-gram in more than one.
KEY, OWNERS, REST, VARIED, KEPT = range(5)


class Population(NamedTuple):
    """A hash table of n-grams, and how many owners were counted in training and in the lists."""

    table: NDArray[np.uint32]
    trained: int
    listed: int


NO_ONE = Population(np.zeros((2, KEPT + 1), np.uint32), 0, 0)


def ngrams(letters: Letters, owners: NameSets, own: int) -> NDArray[np.uint32]:
    """A row per common n-gram, sorted by order and key. `own` of each n-gram's owners are left uncounted."""
    uses = np.empty(np.diff(letters.starts)[owners.names].sum(), np.uint64)
    uses = uses[: _uses(letters, owners, uses)]
    uses.sort()
    rows = np.concatenate(list(threads(_count, (uses, owners.size), range(SHORTEST, ORDER + 1))))
    rows[:, OWNERS] -= own
    return rows


def population(trained: NDArray[np.uint32], trained_owners: int, letters: Letters, listed: NameSets) -> Population:
    """The n-grams seen in training together with those of the lists, in which a pair's two owners do not count."""
    return Population(table(np.concatenate([trained, ngrams(letters, listed, 2)])), trained_owners, listed.size)


def table(rows: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """A hash table of the rows, summed by key."""
    slots = np.zeros((1 << (3 * len(rows) + 1).bit_length(), rows.shape[1]), np.uint32)
    _fill(slots, rows)
    return slots


@inline
def find(slots: NDArray[np.uint32], key: int) -> np.uint64:
    """The row of an n-gram. If it is missing, an empty row, which counts no owner."""
    mask = np.uint64(len(slots) - 1)
    slot = np.uint64(key * MIX >> 32) & mask
    while (slots[slot, KEY] != key) & (slots[slot, KEY] != 0):
        slot = (slot + np.uint64(1)) & mask
    return slot


@inline
def prefetch_ngrams(slots: NDArray[np.uint32], symbols: NDArray[np.uint8]) -> None:
    """Start fetching the rows of a name's longer n-grams, each of which would otherwise wait for the one before."""
    two, three, four, five, six = START, 0, 0, 0, 0
    for k in range(len(symbols) * (len(slots) > CACHED_SLOTS)):
        symbol = signed(symbols[k])
        six, five, four, three = five * BASE + symbol, four * BASE + symbol, three * BASE + symbol, two * BASE + symbol
        two = (signed(symbols[k - 1]) if k else START) * BASE + symbol
        for key in (three, four, five, six):
            prefetch(slots, (key * MIX >> 32 & len(slots) - 1) * slots.shape[1])


@inline
def usage(slots: NDArray[np.uint32], symbols: NDArray[np.uint8], at: int, start: int, stop: int) -> tuple[float, float]:
    """The log of a substring's owners, and the log odds that they keep it, going by the rarer of its two ends.

    Its name begins at `symbols[at]`. A `start` of -1 ties it to that beginning.
    """
    order = min(stop - start, ORDER)
    if order < SHORTEST:
        return 0.0, 0.0
    head = tail = 0
    for k in range(order):
        head = head * BASE + (START if start + k < 0 else signed(symbols[np.uint64(at + start + k)]))
        tail = tail * BASE + (START if stop - order + k < 0 else signed(symbols[np.uint64(at + stop - order + k)]))
    first, last = find(slots, head), find(slots, tail)
    slot = first if slots[first, OWNERS] < slots[last, OWNERS] else last
    kept = slots[slot, KEPT] + 1.0
    return log2(slots[slot, OWNERS] + 1.0), log2(kept / (slots[slot, VARIED] + 2.0 - kept))


@vector_kernel
def _fill(slots: NDArray[np.uint32], rows: NDArray[np.uint32]) -> None:
    for row in range(len(rows)):
        slot = find(slots, signed(rows[row, KEY]))
        slots[slot, KEY] = rows[row, KEY]
        for column in (OWNERS, VARIED, KEPT):
            slots[slot, column] += rows[row, column]
        slots[slot, REST] = slots[slot, OWNERS]
    for row in range(len(rows)):
        slot = find(slots, signed(rows[row, KEY]) // BASE)
        slots[slot, REST] -= min(slots[slot, REST], rows[row, OWNERS])


def _count(shared: tuple[NDArray[np.uint64], int], order: int) -> NDArray[np.uint32]:
    uses, owners = shared
    rows = np.zeros((len(uses) // FEWEST_OWNERS + 1, KEPT + 1), np.uint32)
    return rows[: _tally(uses, np.uint64(BASE ** (ORDER - order) << 32), np.zeros(owners, np.int32), rows)].copy()


@inline
def _spelled_alike(letters: Letters, first: int, second: int) -> bool:
    a, b = letters.starts[first], letters.starts[second]
    for k in range(letters.starts[first + 1] - a):  # noqa: SIM110
        if letters.symbols[a + k] != letters.symbols[b + k]:
            return False
    return True


@vector_kernel
def _uses(letters: Letters, owners: NameSets, out: NDArray[np.uint64]) -> int:
    """For each place in each name, write the ORDER symbols from there on, the owner, and whether its names differ.

    Zeros follow a name's end. Once sorted, the uses of any shorter n-gram lie together too.
    """
    count = 0
    for owner in range(len(owners.starts) - 1):
        first, names = count, 0
        for entry in range(owners.starts[owner], owners.starts[owner + 1]):
            name, repeated = owners.names[entry], False
            for earlier in range(owners.starts[owner], entry):
                repeated = repeated or _spelled_alike(letters, name, owners.names[earlier])
            if repeated:
                continue
            start, key, names = letters.starts[name], np.uint64(END * BASE ** (ORDER - 1)), names + 1
            for at in range(letters.starts[name + 1] - 2, start - 2, -1):
                symbol = signed(letters.symbols[at]) if at >= start else START
                key = key // np.uint64(BASE) + np.uint64(symbol * BASE ** (ORDER - 1))
                out[count] = key << np.uint64(32) | np.uint64(owner << 1)
                count += 1
        for k in range(first, count):
            out[k] |= np.uint64(names > 1)
    return count


@vector_kernel
def _tally(uses: NDArray[np.uint64], scale: np.uint64, seen: NDArray[np.int32], rows: NDArray[np.uint32]) -> int:
    """Dividing a use by `scale` gives its n-gram. `seen` marks who used the present one: at `mark`, or twice above."""
    count = at = mark = 0
    while at < len(uses):
        key, owners, varied, kept, mark = uses[at] // scale, 0, 0, 0, mark + 2
        while at < len(uses) and uses[at] - key * scale < scale:
            owner, differ = np.uint32(uses[at]) >> 1, signed(uses[at]) & 1
            is_new, is_second = seen[owner] < mark, seen[owner] == mark
            owners, varied, kept = owners + is_new, varied + differ * is_new, kept + differ * is_second
            seen[owner], at = mark + (not is_new), at + 1
        if owners >= FEWEST_OWNERS and signed(key) % BASE:
            rows[count, KEY], rows[count, OWNERS], rows[count, VARIED], rows[count, KEPT] = key, owners, varied, kept
            count += 1
    return count
