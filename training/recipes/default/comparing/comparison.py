"""The features of two names: what they share, how rare that is, and what is left over.

The shorter name always comes first, so the features do not depend on which is the candidate.
"""

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.copying import copy_bits
from training.recipes.default.comparing.descriptions import (
    BITS,
    BOUNDARY,
    FAMILY,
    GENERAL,
    GIVEN,
    WORD,
    Profiles,
    total,
)
from training.recipes.default.comparing.population import KEPT, ORDER, OWNERS, VARIED, find
from training.recipes.default.comparing.tiles import (
    Masks,
    Name,
    Tile,
    agreement,
    first_run,
    lay_tiles,
    longest_tile,
    name_of,
    subsequence,
    widest_run,
)
from training.runtime.arithmetic import log2, lowest, ones
from training.runtime.compiled import bare_kernel, inline, signed
from training.text.letters import BASE, LONGEST, START

Row = NDArray[np.float32]

# "bits" are bits of surprise; "owners" and "kept" say how many use a stretch, and how often in more than one name.
OF_NAME = (
    *("letters", "digits", "bits", "separators", "name_share", "word_share", "shared_bits"),
    *("left_letters", "left_bits", "left_given", "left_family", "left_word", "left_initial"),
    *("left_before", "left_after", "left_owners", "left_kept"),
)
OF_TILE = (
    *("length", "bits_shorter", "bits_longer", "general_bits", "starts_shorter", "starts_longer"),
    *("ends_shorter", "ends_longer", "given", "family", "owners", "kept"),
)
OF_BOTH = (
    *("copy_bits", "abbreviation_bits", "second_tile_length", "tiles_swapped", "same_username", "same_symbols"),
    *("same_initial", "left_subsequence", "digit_run", "digit_bits", "digit_subsequence", "letters_missing"),
)
NAMES = (
    *(f"{side}_{what}" for side in ("shorter", "longer") for what in OF_NAME),
    *(f"tile_{what}" for what in OF_TILE),
    *OF_BOTH,
)
LONGER, TILE, BOTH = len(OF_NAME), 2 * len(OF_NAME), 2 * len(OF_NAME) + len(OF_TILE)


def compare(profiles: Profiles, first: NDArray[np.int32], second: NDArray[np.int32], out: NDArray[np.float32]) -> None:
    """Begin a row of `out` with the NAMES of each two names."""
    _compare(profiles, first, second, np.zeros((2, LONGEST + 1), np.int64), np.zeros((2, LONGEST + 3, 2, 2)), out)


@bare_kernel
def _compare(
    profiles: Profiles,
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    masks: Masks,
    flows: NDArray[np.float64],
    features: NDArray[np.float32],
) -> None:
    letters, values, holders, agree = profiles.letters, profiles.values, masks[0], masks[1]
    for row in range(len(first)):
        a, b, out = name_of(letters, first[row]), name_of(letters, second[row]), features[row]
        a_breaks, b_breaks = letters.breaks[first[row]], letters.breaks[second[row]]
        if (a.size, values[a.at + a.size, BITS], a_breaks) > (b.size, values[b.at + b.size, BITS], b_breaks):
            a, b, a_breaks, b_breaks = b, a, b_breaks, a_breaks
        agreement(letters.symbols, a, b, holders[:BASE], agree)
        tile, next_tile, a_left, b_left = lay_tiles(values, a, b, agree)
        _name(profiles, a, a_breaks, a_left, b, b_left, out)
        _name(profiles, b, b_breaks, b_left, a, a_left, out[LONGER:])
        _tile(profiles, a, b, tile, out[TILE:])
        out, number = out[BOTH:], longest_tile(agree, a.digits, b.digits)
        common, digits = subsequence(agree, a.letters, b.letters), subsequence(agree, a.digits, b.digits)
        out[0], out[1] = copy_bits(values, a, b, agree, flows)
        out[2] = next_tile.length
        out[3] = next_tile.length > 0 and (tile.start < next_tile.start) != (tile.other < next_tile.other)
        out[4], out[5] = first[row] == second[row], a.digits == b.digits and common + digits == b.size
        out[6], out[7] = agree[0] & 1, subsequence(agree, a_left, b_left)
        out[8], out[9] = number.length, total(values, BITS, a.at + number.start, number.length)
        out[10], out[11] = digits, np.sqrt(np.float32(ones(a.letters) - common))


@inline
def _name(profiles: Profiles, name: Name, breaks: int, left: int, other: Name, other_left: int, out: Row) -> None:
    symbols, values = profiles.letters.symbols, profiles.values
    count, end, shared = ones(name.letters), np.uint64(name.at + name.size), name.letters & ~left
    out[0], out[1], out[2] = count, name.size - count, values[end, BITS]
    out[3] = ones(breaks & ~(name.digits ^ (name.digits << 1)))
    out[4], out[5] = (values[end, GIVEN] + values[end, FAMILY]) / (count + 1), values[end, WORD] / (count + 1)
    shared_bits = bits = given = family = word = initial = np.float32(0)
    rest = shared
    while rest:
        start, stop = first_run(rest)
        shared_bits += total(values, BITS, name.at + start, stop - start)
        rest &= -1 << stop
    rest = left
    while rest:
        start, stop = first_run(rest)
        at, length = name.at + start, stop - start
        bits, word = bits + total(values, BITS, at, length), word + total(values, WORD, at, length)
        given, family = given + total(values, GIVEN, at, length), family + total(values, FAMILY, at, length)
        rest &= -1 << stop
    if left:  # the first letter left over may stand for a token left over in the other name
        symbol = symbols[np.uint64(name.at + lowest(left))]
        for j in range(other.size):
            holds = (symbols[np.uint64(other.at + j)] == symbol) & (other_left >> j & 1)
            initial = max(initial, np.float32(holds) * (values[np.uint64(other.at + j), BOUNDARY] + np.float32(0.15)))
    out[6], out[7], out[8] = shared_bits, np.sqrt(np.float32(ones(left))), bits
    out[9], out[10], out[11], out[12] = given, family, word, initial
    out[13] = np.sqrt(np.float32(ones(left & ((shared & -shared) - 1))))
    out[14] = np.sqrt(np.float32(ones(left & ~_up_to_highest(shared))))
    start, stop = widest_run(left)
    out[15], out[16] = _usage(profiles, name.at, start - (start == 0), stop + (stop == name.size))


@inline
def _up_to_highest(mask: int) -> int:
    for shift in (1, 2, 4, 8, 16, 32):
        mask |= mask >> shift
    return mask


@inline
def _tile(profiles: Profiles, a: Name, b: Name, tile: Tile, out: Row) -> None:
    values, i, j, length = profiles.values, a.at + tile.start, b.at + tile.other, tile.length
    if length == 0:
        out[: BOTH - TILE] = 0
        return
    out[0], out[1], out[2] = length, total(values, BITS, i, length), total(values, BITS, j, length)
    out[3] = min(total(values, GENERAL, i, length), total(values, GENERAL, j, length))
    out[4], out[5] = values[i, BOUNDARY], values[j, BOUNDARY]
    out[6], out[7] = values[i + length, BOUNDARY], values[j + length, BOUNDARY]
    out[8] = (total(values, GIVEN, i, length) + total(values, GIVEN, j, length)) / length
    out[9] = (total(values, FAMILY, i, length) + total(values, FAMILY, j, length)) / length
    out[10], out[11] = _usage(profiles, a.at, tile.start, tile.start + length)


@inline
def _usage(profiles: Profiles, at: int, start: int, stop: int) -> tuple[float, float]:
    """The log of a stretch's owners, and the log odds that they keep it, going by the rarer of its two ends.

    A `start` of -1 ties it to the beginning of a name.
    """
    order, table = min(stop - start, ORDER), profiles.population.table
    if order < 2:
        return 0.0, 0.0
    head = find(table, _key(profiles.letters.symbols, at, start, order))
    tail = find(table, _key(profiles.letters.symbols, at, stop - order, order))
    slot = head if table[head, OWNERS] < table[tail, OWNERS] else tail
    kept = table[slot, KEPT] + 1.0
    return log2(table[slot, OWNERS] + 1.0), log2(kept / (table[slot, VARIED] + 2.0 - kept))


@inline
def _key(symbols: NDArray[np.uint8], at: int, start: int, order: int) -> int:
    key = START if start < 0 else signed(symbols[np.uint64(at + start)])
    for k in range(1, order):
        key = key * BASE + symbols[np.uint64(at + start + k)]
    return key
