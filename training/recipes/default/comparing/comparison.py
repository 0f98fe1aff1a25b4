"""What is worked out once for two names, and shared by all of their features."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.copying import copy_bits
from training.recipes.default.comparing.descriptions import BITS, Profiles
from training.recipes.default.comparing.population import usage
from training.recipes.default.comparing.tiles import Masks, Tile, agreement, lay_tiles, name_of, widest_run
from training.runtime.compiled import inline
from training.text.letters import LONGEST


class Room(NamedTuple):
    """Working memory for any number of comparisons, one at a time."""

    masks: Masks
    forward: NDArray[np.float64]


class Side(NamedTuple):
    """One of the two names, which has `size` rows of `symbols` and `values` from row `at` on.

    The other integers are masks of its positions. `unmatched` marks the letters that no tile covers, and
    `usage` is that of their longest run.
    """

    symbols: NDArray[np.uint8]
    values: NDArray[np.float32]
    at: int
    size: int
    letters: int
    digits: int
    breaks: int
    token_starts: int
    unmatched: int
    spaced: bool
    usage: tuple[float, float]


class Comparison(NamedTuple):
    """Two names, the shorter first, so that nothing depends on which is the candidate.

    `agree[i]` marks the longer name's positions that hold the shorter's symbol `i`, and `holders[s]` those that hold
    the symbol `s`. `spare` is room for as many masks. `usage` is that of the longest tile.
    """

    shorter: Side
    longer: Side
    agree: Masks
    holders: Masks
    spare: Masks
    tile: Tile
    second_tile: Tile
    usage: tuple[float, float]
    copy_bits: tuple[float, float]
    same: bool


def room() -> Room:
    """Room for `compared`."""
    return Room(np.zeros((3, LONGEST + 1), np.int64), np.zeros((2, LONGEST + 3, 2, 2)))


@inline
def compared(profiles: Profiles, first: int, second: int, memory: Room) -> Comparison:
    """Tile the two names with those numbers. The result holds until the room is used again."""
    letters, values, table = profiles.letters, profiles.values, profiles.population.table
    agree, holders = memory.masks[0], memory.masks[1]
    if _after(profiles, first, second):
        first, second = second, first
    a, b = name_of(letters, first), name_of(letters, second)
    agreement(letters.symbols, a, b, holders, agree)
    tile, second_tile, a_unmatched, b_unmatched = lay_tiles(values, a, b, agree)
    return Comparison(
        _side(profiles, first, a_unmatched),
        _side(profiles, second, b_unmatched),
        agree,
        holders,
        memory.masks[2],
        tile,
        second_tile,
        usage(table, letters.symbols, a.at, tile.start, tile.start + tile.length),
        copy_bits(values, a, b, agree, memory.forward),
        first == second,
    )


@inline
def _after(profiles: Profiles, first: int, second: int) -> bool:
    """Whether the first name is the longer, or else the more surprising, or else the later broken."""
    letters, values = profiles.letters, profiles.values
    end, other_end = letters.starts[first + 1] - 1, letters.starts[second + 1] - 1
    lead = end - letters.starts[first] - other_end + letters.starts[second]
    if lead != 0:
        return bool(lead > 0)
    if values[end, BITS] != values[other_end, BITS]:
        return bool(values[end, BITS] > values[other_end, BITS])
    return bool(2 * letters.breaks[first] + letters.spaced[first] > 2 * letters.breaks[second] + letters.spaced[second])


@inline
def _side(profiles: Profiles, number: int, unmatched: int) -> Side:
    letters, name = profiles.letters, name_of(profiles.letters, number)
    start, stop = widest_run(unmatched)
    return Side(
        letters.symbols,
        profiles.values,
        name.at,
        name.size,
        name.letters,
        name.digits,
        letters.breaks[number],
        profiles.token_starts[number],
        unmatched,
        letters.spaced[number],
        usage(profiles.population.table, letters.symbols, name.at, start - (start == 0), stop + (stop == name.size)),
    )
