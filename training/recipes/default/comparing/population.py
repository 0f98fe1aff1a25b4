"""Counting how many owners of a population use each n-gram.

An n-gram that fewer than three owners use is never kept. So a model holds no one's own text, and a name in the lists
being matched cannot look common merely because of itself and its partner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.arithmetic import log2
from training.runtime.compiled import bare_kernel, inline, signed
from training.runtime.workers import threads
from training.text.letters import BASE, START, Letters, NameSets

SHORTEST, ORDER = 2, 6
FEWEST_OWNERS = 3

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
    rows = np.concatenate(list(threads(_count, (letters, owners), range(SHORTEST, ORDER + 1))))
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
    slot = np.uint64(key * 0x2545F4914F6CDD1D >> 32) & mask
    while (slots[slot, KEY] != key) & (slots[slot, KEY] != 0):
        slot = (slot + np.uint64(1)) & mask
    return slot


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


@bare_kernel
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


def _count(shared: tuple[Letters, NameSets], order: int) -> NDArray[np.uint32]:
    letters, owners = shared
    uses = np.empty(np.diff(letters.starts)[owners.names].sum(), np.uint64)
    uses = uses[: _uses(letters, owners, order, uses)]
    uses.sort()
    rows = np.zeros((len(uses) // FEWEST_OWNERS + 1, 5), np.uint32)
    return rows[: _tally(uses, rows)].copy()


@inline
def _spelled_alike(letters: Letters, first: int, second: int) -> bool:
    a, b = letters.starts[first], letters.starts[second]
    for k in range(letters.starts[first + 1] - a):  # noqa: SIM110
        if letters.symbols[a + k] != letters.symbols[b + k]:
            return False
    return True


@bare_kernel
def _uses(letters: Letters, owners: NameSets, order: int, out: NDArray[np.uint64]) -> int:
    """Write each use of an n-gram as its key, its owner, and a bit that says whether the owner's names differ."""
    count, modulus = 0, BASE ** (order - 1)
    for owner in range(len(owners.starts) - 1):
        first = count
        names = 0
        for entry in range(owners.starts[owner], owners.starts[owner + 1]):
            name, repeated = owners.names[entry], False
            for earlier in range(owners.starts[owner], entry):
                repeated = repeated or _spelled_alike(letters, name, owners.names[earlier])
            if repeated:
                continue
            names += 1
            key = START
            for at in range(letters.starts[name], letters.starts[name + 1]):
                key = key % modulus * BASE + letters.symbols[at]
                if at - letters.starts[name] + 2 >= order:
                    out[count] = key << 32 | owner << 1
                    count += 1
        for k in range(first, count):
            out[k] |= np.uint64(names > 1)
    return count


@bare_kernel
def _tally(uses: NDArray[np.uint64], rows: NDArray[np.uint32]) -> int:
    count, at = 0, 0
    while at < len(uses):
        key, owners, varied, kept = uses[at] >> np.uint64(32), 0, 0, 0
        while at < len(uses) and uses[at] >> np.uint64(32) == key:
            first = at
            while at < len(uses) and uses[at] == uses[first]:
                at += 1
            differ = signed(uses[first] & np.uint64(1))
            owners, varied, kept = owners + 1, varied + differ, kept + differ * (at - first > 1)
        if owners >= FEWEST_OWNERS:
            rows[count, KEY], rows[count, OWNERS], rows[count, VARIED], rows[count, KEPT] = key, owners, varied, kept
            count += 1
    return count
