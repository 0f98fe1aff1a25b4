"""The features of two names: what they share, how rare that is, and what is left over.

The shorter name always comes first, so the features do not depend on which is the candidate.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.compiled import bare_kernel, inline
from training.letters import BASE, LONGEST, START
from training.recipes.default.arithmetic import log2, lowest, ones, stretch
from training.recipes.default.copying import copy_bits
from training.recipes.default.population import KEPT, ORDER, OWNERS, VARIED, find
from training.recipes.default.profiles import BITS, BOUNDARY, FAMILY, GENERAL, GIVEN, LOCAL, ODDS, WORD, Profiles

SIDES = ("shorter", "longer")
USAGE = ("owners", "kept")
_NAME = (
    "letters",
    "digits",
    "bits",
    "general_bits",
    "separators",
    "name_share",
    "word_share",
    "copy_bits",
    "abbreviation_bits",
    "shared_bits",
    "left_letters",
    "left_bits",
    "left_given",
    "left_family",
    "left_word",
    "left_initial",
    "left_last_initial",
    *(f"{end}_{what}" for end in ("head", "tail") for what in ("letters", "bits", *USAGE)),
)
_TILE = (
    "length",
    "bits_shorter",
    "bits_longer",
    "general_bits",
    "local_bits",
    "starts_shorter",
    "starts_longer",
    "ends_shorter",
    "ends_longer",
    "given",
    "family",
    *USAGE,
)
_BOTH = (
    "tiles",
    "tiles_swapped",
    "same_username",
    "same_symbols",
    "common_subsequence",
    "left_subsequence",
    "same_initial",
    "digit_run",
    "digit_bits",
    "digit_subsequence",
)
NAMES = (
    *(f"{side}_{what}" for side in SIDES for what in _NAME),
    *(f"{tile}_{what}" for tile in ("first_tile", "second_tile") for what in _TILE),
    *_BOTH,
)
WIDTH, NAME_WIDTH, TILE_WIDTH = len(NAMES), len(_NAME), len(_TILE)
MOST_TILES = 4


class Room(NamedTuple):
    holders: NDArray[np.int64]
    agree: NDArray[np.int64]
    flows: NDArray[np.float64]
    tiles: NDArray[np.int64]


def room() -> Room:
    return Room(
        np.zeros(BASE, np.int64),
        np.zeros((2, LONGEST + 2), np.int64),
        np.zeros((8, LONGEST + 4)),
        np.zeros((MOST_TILES, 3), np.int64),
    )


def compare(profiles: Profiles, first: NDArray[np.int32], second: NDArray[np.int32], out: NDArray[np.float32]) -> None:
    """Begin a row of `out` with the NAMES of each two names."""
    _compare(profiles, first, second, room(), out)


@inline
def _agreement(symbols, name, size, other, other_size, holders, out):
    for j in range(other_size):
        holders[symbols[np.uint64(other + j)]] |= 1 << j
    for i in range(size):
        out[i] = holders[symbols[np.uint64(name + i)]]
    out[size] = 0
    for j in range(other_size):
        holders[symbols[np.uint64(other + j)]] = 0


@inline
def longest_run(agree, free, free_other):
    """Where the longest stretch that two names share among their free positions starts in each, and its length."""
    best, start, other = 0, 0, 0
    while free:
        i = lowest(free)
        mask, length, alive = agree[np.uint64(i)] & free_other, 0, 0
        while mask:
            alive, length = mask, length + 1
            mask &= (agree[np.uint64(i + length)] & free_other & -(free >> (i + length) & 1)) >> length
        if length > best:
            best, start, other = length, i, lowest(alive)
        free &= free - 1
        if ones(free) <= best:
            break
    return start, other, best


@inline
def lay_tiles(values, a, b, agree, left_a, left_b, tiles):
    count = 0
    tiles[:] = 0
    while count < MOST_TILES and left_a and left_b:
        i, j, length = longest_run(agree, left_a, left_b)
        if length < 2 or (length == 2 and values[a + i, BOUNDARY] + values[b + j, BOUNDARY] < 0.9):
            break
        tiles[count, 0], tiles[count, 1], tiles[count, 2] = i, j, length
        left_a, left_b, count = left_a & ~stretch(i, i + length), left_b & ~stretch(j, j + length), count + 1
    return left_a, left_b, count


@inline
def _subsequence(agree, free, free_other):
    row = -1
    while free:
        hits = row & agree[np.uint64(lowest(free))] & free_other
        row = (row + hits) | (row - hits)
        free &= free - 1
    return ones(~row)


@inline
def _usage(profiles, at, size, start, stop, out, column):
    """How many owners use a stretch, and how often they keep it between names, going by its two ends."""
    symbols, table = profiles.letters.symbols, profiles.population.table
    if stop <= start:
        out[column] = out[column + 1] = 0
        return
    start, stop = start - (start == 0), stop + (stop == size)
    order = min(stop - start, ORDER)
    head = START if start < 0 else np.int64(symbols[np.uint64(at + start)])
    tail = START if stop - order < 0 else np.int64(symbols[np.uint64(at + stop - order)])
    for k in range(1, order):
        head = head * BASE + symbols[np.uint64(at + start + k)]
        tail = tail * BASE + symbols[np.uint64(at + stop - order + k)]
    slot, other = find(table, head), find(table, tail)
    slot = slot if table[slot, OWNERS] < table[other, OWNERS] else other
    out[column] = log2(1.0 + table[slot, OWNERS])
    out[column + 1] = log2((table[slot, KEPT] + 1.0) / (table[slot, VARIED] - table[slot, KEPT] + 1.0))


@inline
def _sum(values, at, start, stop, column):
    return values[np.uint64(at + stop), column] - values[np.uint64(at + start), column]


@inline
def _initial(values, other, mask):
    best = np.float32(0)
    while mask:
        best = max(best, values[np.uint64(other + lowest(mask)), BOUNDARY] + np.float32(0.15))
        mask &= mask - 1
    return best


@inline
def _side(profiles, name, other_name, agree, left, other_left, flows, out):
    letters, values = profiles.letters, profiles.values
    at, other = letters.starts[name], letters.starts[other_name]
    size, other_size = letters.starts[name + 1] - at - 1, letters.starts[other_name + 1] - other - 1
    digits, end = letters.digits[name], np.uint64(at + size)
    alpha = stretch(0, size) & ~digits
    count = ones(alpha)
    out[0], out[1], out[2], out[3] = (
        count,
        size - count,
        values[end, BITS] + log2(values[end, ODDS]),
        values[end, GENERAL],
    )
    out[4] = ones(letters.breaks[name] & ~(digits ^ (digits << 1)))
    out[5], out[6] = (values[end, GIVEN] + values[end, FAMILY]) / (count + 1), values[end, WORD] / (count + 1)
    out[7], out[8] = copy_bits(values, at, size, other, other_size, agree, flows)
    shared = alpha & ~left
    shared_bits = bits = given = family = word = np.float32(0)
    rest = shared
    while rest:
        start = lowest(rest)
        stop = lowest(rest + (1 << start))
        shared_bits += _sum(values, at, start, stop, BITS)
        rest &= -1 << stop
    head_start = head_stop = tail_start = tail_stop = 0
    rest = left
    while rest:
        start = lowest(rest)
        stop = lowest(rest + (1 << start))
        bits += _sum(values, at, start, stop, BITS)
        given += _sum(values, at, start, stop, GIVEN)
        family += _sum(values, at, start, stop, FAMILY)
        word += _sum(values, at, start, stop, WORD)
        if rest == left and shared & stretch(0, start) == 0:
            head_start, head_stop = start, stop
        elif shared >> stop == 0 and tail_stop == 0:
            tail_start, tail_stop = start, stop
        rest &= -1 << stop
    out[9], out[10], out[11], out[12], out[13], out[14] = shared_bits, ones(left), bits, given, family, word
    out[15] = _initial(values, other, agree[lowest(left)] & other_left) if left else 0
    out[16] = _initial(values, other, agree[tail_start] & other_left) if tail_stop else 0
    out[17], out[18] = head_stop - head_start, _sum(values, at, head_start, head_stop, BITS)
    _usage(profiles, at, size, head_start, head_stop, out, 19)
    out[21], out[22] = tail_stop - tail_start, _sum(values, at, tail_start, tail_stop, BITS)
    _usage(profiles, at, size, tail_start, tail_stop, out, 23)
    for k in (10, 17, 21):
        out[k] = np.sqrt(out[k])


@inline
def _tile(profiles, a, size, b, i, j, length, out):
    values = profiles.values
    if length == 0:
        out[:TILE_WIDTH] = 0
        return
    out[0], out[1], out[2] = length, _sum(values, a, i, i + length, BITS), _sum(values, b, j, j + length, BITS)
    out[3] = min(_sum(values, a, i, i + length, GENERAL), _sum(values, b, j, j + length, GENERAL))
    out[4] = min(_sum(values, a, i, i + length, LOCAL), _sum(values, b, j, j + length, LOCAL))
    out[5], out[6] = values[a + i, BOUNDARY], values[b + j, BOUNDARY]
    out[7], out[8] = values[a + i + length, BOUNDARY], values[b + j + length, BOUNDARY]
    out[9] = (_sum(values, a, i, i + length, GIVEN) + _sum(values, b, j, j + length, GIVEN)) / length
    out[10] = (_sum(values, a, i, i + length, FAMILY) + _sum(values, b, j, j + length, FAMILY)) / length
    # Counted wherever it stands in a name, so neither end is tied to the name's.
    _usage(profiles, a - 1, -1, i + 1, i + 1 + length, out, 11)


@bare_kernel
def _compare(profiles, first, second, room, features):
    letters, values, tiles = profiles.letters, profiles.values, room.tiles
    symbols, forth, back = letters.symbols, room.agree[0], room.agree[1]
    for row in range(len(first)):
        out, one, two = features[row], np.int64(first[row]), np.int64(second[row])
        a, b = letters.starts[one], letters.starts[two]
        size, other = letters.starts[one + 1] - a - 1, letters.starts[two + 1] - b - 1
        if (size, values[a + size, BITS], letters.breaks[one]) > (other, values[b + other, BITS], letters.breaks[two]):
            one, two, a, b, size, other = two, one, b, a, other, size
        _agreement(symbols, a, size, b, other, room.holders, forth)
        _agreement(symbols, b, other, a, size, room.holders, back)
        digits_a, digits_b = letters.digits[one], letters.digits[two]
        alpha_a, alpha_b = stretch(0, size) & ~digits_a, stretch(0, other) & ~digits_b
        left_a, left_b, count = lay_tiles(values, a, b, forth, alpha_a, alpha_b, tiles)
        _side(profiles, one, two, forth, left_a, left_b, room.flows, out)
        _side(profiles, two, one, back, left_b, left_a, room.flows, out[NAME_WIDTH:])
        for k in range(2):
            _tile(profiles, a, size, b, tiles[k, 0], tiles[k, 1], tiles[k, 2], out[2 * NAME_WIDTH + k * TILE_WIDTH :])
        out = out[2 * NAME_WIDTH + 2 * TILE_WIDTH :]
        out[0], out[1] = count, count > 1 and (tiles[0, 0] < tiles[1, 0]) != (tiles[0, 1] < tiles[1, 1])
        common = _subsequence(forth, alpha_a, alpha_b)
        i, j, run = longest_run(forth, digits_a, digits_b)
        numbers = _subsequence(forth, digits_a, digits_b)
        out[2], out[3] = (
            one == two,
            common == ones(alpha_a) == ones(alpha_b) and numbers == size - common == other - common,
        )
        out[4], out[5] = np.sqrt(ones(alpha_a) - common), _subsequence(forth, left_a, left_b)
        out[6], out[7], out[8], out[9] = forth[0] & 1, run, _sum(values, a, i, i + run, BITS), numbers


def layout(profiles, first, second):
    marks, bits = np.zeros((len(first), 6, 2), np.int64), np.zeros((len(first), 2), np.float32)
    _layout(profiles, first, second, room(), marks, bits)
    return marks, bits


@inline
def _widest(mask):
    start = stop = 0
    while mask:
        low = lowest(mask)
        high = lowest(mask + (1 << low))
        if high - low > stop - start:
            start, stop = low, high
        mask &= -1 << high
    return start, stop


@bare_kernel
def _layout(profiles, first, second, room, marks, bits):
    letters, values, tiles, agree = profiles.letters, profiles.values, room.tiles, room.agree[0]
    for row in range(len(first)):
        one, two, out = first[row], second[row], marks[row]
        a, b = letters.starts[one], letters.starts[two]
        size, other = letters.starts[one + 1] - a - 1, letters.starts[two + 1] - b - 1
        _agreement(letters.symbols, a, size, b, other, room.holders, agree)
        digits_a, digits_b = letters.digits[one], letters.digits[two]
        left_a, left_b, _ = lay_tiles(
            values, a, b, agree, stretch(0, size) & ~digits_a, stretch(0, other) & ~digits_b, tiles
        )
        out[0, 0], out[0, 1] = a, a + size
        for k in range(2):
            i, j, length = tiles[k, 0], tiles[k, 1], tiles[k, 2]
            out[k + 1, 0], out[k + 1, 1] = a + i, a + i + length
            bits[row, k] = min(_sum(values, a, i, i + length, BITS), _sum(values, b, j, j + length, BITS))
        i, _, length = longest_run(agree, digits_a, digits_b)
        out[3, 0], out[3, 1] = a + i, a + i + length
        start, stop = _widest(left_a)
        out[4, 0], out[4, 1] = a + start, a + stop
        start, stop = _widest(left_b)
        out[5, 0], out[5, 1] = b + start, b + stop
