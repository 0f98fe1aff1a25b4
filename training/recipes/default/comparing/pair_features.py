"""The features of two names together. "The tile" is the longest run of letters that they share."""

import numpy as np

from training.recipes.default.comparing.comparison import Comparison, Side
from training.recipes.default.comparing.descriptions import BITS, BOUNDARY, FAMILY, GENERAL, GIVEN, total
from training.recipes.default.comparing.tiles import Tile, first_run, longest_tile, subsequence
from training.runtime.arithmetic import ones, root
from training.runtime.compiled import inline
from training.text.letters import ALPHABET, FIRST_DIGIT

LEET = np.array([ALPHABET.index(twin) for twin in ALPHABET.translate(str.maketrans("aeiost431057", "431057aeiost"))])


def tile_length(pair: Comparison) -> float:
    """How many letters the tile has."""
    return pair.tile.length


def tile_bits_shorter(pair: Comparison) -> float:
    """How surprising the tile is in the shorter name."""
    return _totals(pair, pair.tile, BITS)[0]


def tile_bits_longer(pair: Comparison) -> float:
    """How surprising the tile is in the longer name."""
    return _totals(pair, pair.tile, BITS)[1]


def tile_general_bits(pair: Comparison) -> float:
    """How surprising the tile is by the lexicon alone, in the name where it is less so."""
    return min(*_totals(pair, pair.tile, GENERAL))


def tile_starts_shorter(pair: Comparison) -> float:
    """The probability that a token of the shorter name begins where the tile does."""
    return _boundaries(pair, pair.tile, 0)[0]


def tile_starts_longer(pair: Comparison) -> float:
    """The same for the longer name."""
    return _boundaries(pair, pair.tile, 0)[1]


def tile_ends_shorter(pair: Comparison) -> float:
    """The probability that a token of the shorter name ends where the tile does."""
    return _boundaries(pair, pair.tile, pair.tile.length)[0]


def tile_ends_longer(pair: Comparison) -> float:
    """The same for the longer name."""
    return _boundaries(pair, pair.tile, pair.tile.length)[1]


def tile_given(pair: Comparison) -> float:
    """The share of the tile that lies in given names, summed over both names."""
    shorter, longer = _totals(pair, pair.tile, GIVEN)
    return (shorter + longer) / max(pair.tile.length, 1)


def tile_family(pair: Comparison) -> float:
    """The share of the tile that lies in surnames, summed over both names."""
    shorter, longer = _totals(pair, pair.tile, FAMILY)
    return (shorter + longer) / max(pair.tile.length, 1)


def tile_owners(pair: Comparison) -> float:
    """The log of how many owners use the tile."""
    return pair.usage[0]


def tile_kept(pair: Comparison) -> float:
    """The log odds that such an owner uses it in more than one name."""
    return pair.usage[1]


def copy_bits(pair: Comparison) -> float:
    """How much likelier the shorter name is if it copies whole tokens of the longer."""
    return pair.copy_bits[0]


def abbreviation_bits(pair: Comparison) -> float:
    """How much likelier the shorter name is if it abbreviates tokens of the longer."""
    return pair.copy_bits[1]


def second_tile_length(pair: Comparison) -> float:
    """How many letters the next longest tile has."""
    return pair.second_tile.length


def tiles_swapped(pair: Comparison) -> float:
    """Whether the two tiles come in opposite orders."""
    first, second = pair.tile, pair.second_tile
    return (second.length > 0) & ((first.start < second.start) != (first.other < second.other))


def same_username(pair: Comparison) -> float:
    """Whether they are one and the same text."""
    return pair.same


def same_symbols(pair: Comparison) -> float:
    """Whether they have the same letters and digits, in the same order."""
    differ = pair.shorter.size - pair.longer.size
    for i in range(pair.shorter.size):
        differ |= ~pair.agree[i] >> i & 1
    return differ == 0


def same_initial(pair: Comparison) -> float:
    """Whether they begin alike."""
    return int(pair.agree[0] & 1)


def left_subsequence(pair: Comparison) -> float:
    """The length of the longest common subsequence of the left-over letters."""
    return subsequence(pair.agree, pair.shorter.unmatched, pair.longer.unmatched)


def digit_run(pair: Comparison) -> float:
    """The length of the longest shared run of digits."""
    return longest_tile(pair.agree, pair.shorter.digits, pair.longer.digits).length


def digit_bits(pair: Comparison) -> float:
    """How surprising that run is in the shorter name."""
    return _totals(pair, longest_tile(pair.agree, pair.shorter.digits, pair.longer.digits), BITS)[0]


def digit_subsequence(pair: Comparison) -> float:
    """The length of the longest common subsequence of the digits."""
    return subsequence(pair.agree, pair.shorter.digits, pair.longer.digits)


def letters_missing(pair: Comparison) -> float:
    """The square root of how many of the shorter name's letters the longer lacks, in order."""
    return root(ones(pair.shorter.letters) - subsequence(pair.agree, pair.shorter.letters, pair.longer.letters))


def initials_of_longer(pair: Comparison) -> float:
    """How many left-over letters of the shorter name begin left-over tokens of the longer, in order."""
    return subsequence(pair.agree, pair.shorter.unmatched, pair.longer.unmatched & pair.longer.token_starts)


def leet_bits(pair: Comparison) -> float:
    """Where a digit comes before a letter: how surprising the longest shared run is if 4 may stand for a, and so on."""
    a, b = pair.shorter, pair.longer
    if not (a.digits << 1 & a.letters) | (b.digits << 1 & b.letters):
        return 0.0
    for i in range(a.size):
        pair.spare[i] = pair.agree[i] | pair.holders[LEET[a.symbols[a.at + i]]]
    return min(*_totals(pair, longest_tile(pair.spare, a.letters | a.digits, b.letters | b.digits), BITS))


def years_differ(pair: Comparison) -> float:
    """Whether the first number of each name is a year, and not the same."""
    one, other = _year(pair.shorter), _year(pair.longer)
    return (one != other) & (one * other > 0)


FEATURES = (
    tile_length, tile_bits_shorter, tile_bits_longer, tile_general_bits, tile_starts_shorter, tile_starts_longer,
    tile_ends_shorter, tile_ends_longer, tile_given, tile_family, tile_owners, tile_kept, copy_bits, abbreviation_bits,
    second_tile_length, tiles_swapped, same_username, same_symbols, same_initial, left_subsequence, digit_run,
    digit_bits, digit_subsequence, letters_missing, initials_of_longer,
    leet_bits, years_differ,
)  # fmt: skip


@inline
def _totals(pair: Comparison, tile: Tile, column: int) -> tuple[float, float]:
    """A summed column over a tile, in the shorter name and in the longer."""
    values = pair.shorter.values
    return (
        float(total(values, column, pair.shorter.at + tile.start, tile.length)),
        float(total(values, column, pair.longer.at + tile.other, tile.length)),
    )


@inline
def _boundaries(pair: Comparison, tile: Tile, offset: int) -> tuple[float, float]:
    """The probability of a token boundary so far into a tile, in the shorter name and in the longer. 0 for no tile."""
    values, laid = pair.shorter.values, np.float32(tile.length > 0)
    return (
        float(laid * values[np.uint64(pair.shorter.at + tile.start + offset), BOUNDARY]),
        float(laid * values[np.uint64(pair.longer.at + tile.other + offset), BOUNDARY]),
    )


@inline
def _year(name: Side) -> int:
    """Its first number if that is from 1900 to 2099, or else 0."""
    if not name.digits:
        return 0
    (start, stop), number = first_run(name.digits), 0
    for i in range(start, min(stop, start + 5)):
        number = 10 * number + name.symbols[name.at + i] - FIRST_DIGIT
    return number * (stop - start == 4 and 1900 <= number < 2100)
