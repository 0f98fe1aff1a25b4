"""The features of one name beside another. Each is computed for both, as `shorter_...` and `longer_...`.

"Bits" are bits of surprise. "Left" means left over: in no tile. Counts of left-over letters are square roots.
"""

import numpy as np

from training.recipes.default.comparing.comparison import Side
from training.recipes.default.comparing.descriptions import BITS, BOUNDARY, FAMILY, GENERAL, GIVEN, WORD, total
from training.recipes.default.comparing.tiles import first_run
from training.runtime.arithmetic import lowest, ones, root
from training.runtime.compiled import inline


def letters(name: Side, other: Side) -> float:
    """How many letters it has."""
    return int(ones(name.letters))


def digits(name: Side, other: Side) -> float:
    """How many digits it has."""
    return int(ones(name.digits))


def bits(name: Side, other: Side) -> float:
    """How surprising it is in this population."""
    return _whole(name, BITS)


def separators(name: Side, other: Side) -> float:
    """How many separators stand between two letters or two digits."""
    return int(ones(name.breaks & ~(name.digits ^ (name.digits << 1))))


def name_share(name: Side, other: Side) -> float:
    """The share of its letters that lie in given names and surnames."""
    return float((_whole(name, GIVEN) + _whole(name, FAMILY)) / (ones(name.letters) + 1))


def word_share(name: Side, other: Side) -> float:
    """The share of its letters that lie in words."""
    return float(_whole(name, WORD) / (ones(name.letters) + 1))


def shared_bits(name: Side, other: Side) -> float:
    """How surprising its letters in tiles are."""
    return _over(name, BITS, name.letters & ~name.unmatched)


def left_letters(name: Side, other: Side) -> float:
    """How many letters are left over."""
    return root(ones(name.unmatched))


def left_bits(name: Side, other: Side) -> float:
    """How surprising they are."""
    return _over(name, BITS, name.unmatched)


def left_given(name: Side, other: Side) -> float:
    """How many of them lie in given names."""
    return _over(name, GIVEN, name.unmatched)


def left_family(name: Side, other: Side) -> float:
    """How many of them lie in surnames."""
    return _over(name, FAMILY, name.unmatched)


def left_word(name: Side, other: Side) -> float:
    """How many of them lie in words."""
    return _over(name, WORD, name.unmatched)


def left_initial(name: Side, other: Side) -> float:
    """How well the first of them stands for a token that is left over in the other name."""
    best = np.float32(0)
    if name.unmatched:
        symbol = name.symbols[np.uint64(name.at + lowest(name.unmatched))]
        for j in range(other.size):
            row = np.uint64(other.at + j)
            holds = (other.symbols[row] == symbol) & (other.unmatched >> j & 1)
            best = max(best, np.float32(holds) * (other.values[row, BOUNDARY] + np.float32(0.15)))
    return float(best)


def left_before(name: Side, other: Side) -> float:
    """How many letters are left over before its first tile."""
    shared = name.letters & ~name.unmatched
    return root(ones(name.unmatched & ((shared & -shared) - 1)))


def left_after(name: Side, other: Side) -> float:
    """How many letters are left over after its last tile."""
    covered = name.letters & ~name.unmatched
    for step in range(6):
        covered |= covered >> (1 << step)
    return root(ones(name.unmatched & ~covered))


def left_owners(name: Side, other: Side) -> float:
    """The log of how many owners use its longest left-over run."""
    return name.usage[0]


def left_kept(name: Side, other: Side) -> float:
    """The log odds that such an owner uses that run in more than one name."""
    return name.usage[1]


def general_bits(name: Side, other: Side) -> float:
    """How surprising it is by the lexicon alone."""
    return _whole(name, GENERAL)


def spaced(name: Side, other: Side) -> float:
    """Whether it has a space, as personal names do."""
    return name.spaced


FEATURES = (
    letters, digits, bits, separators, name_share, word_share, shared_bits, left_letters, left_bits, left_given,
    left_family, left_word, left_initial, left_before, left_after, left_owners, left_kept, general_bits, spaced,

)  # fmt: skip


@inline
def _whole(name: Side, column: int) -> float:
    return float(name.values[np.uint64(name.at + name.size), column])


@inline
def _over(name: Side, column: int, mask: int) -> float:
    """A summed column over the marked positions."""
    found = np.float32(0)
    while mask:
        start, stop = first_run(mask)
        found += total(name.values, column, name.at + start, stop - start)
        mask &= -1 << stop
    return float(found)
