"""What two names share, as masks of positions. `agree[i]` marks the other name's positions that hold symbol `i`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.descriptions import BOUNDARY
from training.runtime.arithmetic import bit_range, lowest, ones
from training.runtime.compiled import inline
from training.text.letters import BASE, Letters

Masks = NDArray[np.int64]
MOST_TILES = 3


class Name(NamedTuple):
    """A name's first row in the profiles, its length, and the masks of its letters and of its digits."""

    at: int
    size: int
    letters: int
    digits: int


class Tile(NamedTuple):
    """A substring that two names share: where it starts in each, and its length."""

    start: int
    other: int
    length: int


@inline
def name_of(letters: Letters, number: int) -> Name:
    """Where a name lies."""
    at, digits = letters.starts[np.uint64(number)], letters.digits[np.uint64(number)]
    size = letters.starts[np.uint64(number + 1)] - at - 1
    return Name(at, size, bit_range(0, size) & ~digits, digits)


@inline
def agreement(symbols: NDArray[np.uint8], name: Name, other: Name, holders: Masks, agree: Masks) -> None:
    """Fill `agree`. `holders` is room for a mask per symbol of the alphabet."""
    for symbol in range(BASE):
        holders[symbol] = 0
    for j in range(other.size):
        holders[symbols[np.uint64(other.at + j)]] |= 1 << j
    for i in range(name.size + 1):
        agree[i] = holders[symbols[np.uint64(name.at + i)]]


@inline
def longest_tile(agree: Masks, free: int, other_free: int) -> Tile:
    """The longest substring shared among the free positions of both names."""
    best = Tile(0, 0, 0)
    while ones(free) > best.length:
        i = lowest(free)
        alive = agree[np.uint64(i)] & other_free
        longer, length = alive, 0
        while longer:
            alive, length = longer, length + 1
            longer &= (agree[np.uint64(i + length)] & other_free & -(free >> (i + length) & 1)) >> length
        if length > best.length:
            best = Tile(i, lowest(alive), length)
        free &= free - 1
    return best


@inline
def lay_tiles(values: NDArray[np.float32], name: Name, other: Name, agree: Masks) -> tuple[Tile, Tile, int, int]:
    """Greedy string tiling of the letters. Gives the two longest tiles, and each name's letters that no tile covers.

    Two letters agree by chance too often to count, unless a token starts with them.
    """
    first = second = Tile(0, 0, 0)
    free, other_free = name.letters, other.letters
    for count in range(MOST_TILES):
        tile = longest_tile(agree, free, other_free)
        starts = values[name.at + tile.start, BOUNDARY] + values[other.at + tile.other, BOUNDARY]
        if tile.length < 2 or (tile.length == 2 and starts < 0.9):
            break
        first, second = (tile if count == 0 else first), (tile if count == 1 else second)
        free &= ~bit_range(tile.start, tile.start + tile.length)
        other_free &= ~bit_range(tile.other, tile.other + tile.length)
    return first, second, free, other_free


@inline
def subsequence(agree: Masks, free: int, other_free: int) -> int:
    """The length of the longest common subsequence of the free positions."""
    row = -1
    while free:
        hits = row & agree[np.uint64(lowest(free))] & other_free
        row = (row + hits) | (row - hits)
        free &= free - 1
    return int(ones(~row))


@inline
def first_run(mask: int) -> tuple[int, int]:
    """The start and stop of the lowest run of set bits."""
    start = lowest(mask)
    return start, lowest(mask + (1 << start))


@inline
def widest_run(mask: int) -> tuple[int, int]:
    """The start and stop of the longest run of set bits."""
    widest = 0, 0
    while mask:
        start, stop = first_run(mask)
        widest = (start, stop) if stop - start > widest[1] - widest[0] else widest
        mask &= -1 << stop
    return widest
