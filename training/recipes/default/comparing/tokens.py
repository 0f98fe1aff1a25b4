"""Reading a name as a run of tokens: given names, surnames, words, initials, numbers and unknown words.

The forward-backward algorithm sums over every way to split the name. It gives each symbol's chance in a
population that we know nothing about, where tokens probably begin, and what kind they probably are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.arithmetic import prefetch
from training.runtime.compiled import inline, kernel, signed
from training.text.letters import BASE, END, FIRST_DIGIT, LONGEST, START

LEXICON_BITS = 19
LEXICON_SIZE = 1 << LEXICON_BITS
LONGEST_TOKEN = 14
STEPS_PER_BIT = 2.5
MIX = 0x2545F4914F6CDD1D
# A slot holds a 17-bit fingerprint, the prefix's cost (6 bits), the cost of ending there (5), and its kind (2 and 2).
PAYLOAD_BITS = 15
CHANCE = (2.0 ** (-np.arange(64) / STEPS_PER_BIT)).astype(np.float64)
ENDING = np.append(CHANCE[:31], 0.0)

KNOWN, UNKNOWN, INITIAL, NUMBER = 0.58, 0.22, 0.12, 0.08  # what a new token is
DIGIT_FOLLOWS, NAME_ENDS = 0.6, 0.42

# Rows of `Reading.values`.
CHANCES, BOUNDARY, GIVEN, FAMILY, WORD, _CUT, _ENDED, _AFTER = range(8)


class Reading(NamedTuple):
    """Room to read one name. The first rows of `values` hold the results, per symbol."""

    values: NDArray[np.float64]
    prefixes: NDArray[np.int64]
    found: NDArray[np.int64]


def room() -> Reading:
    """Room for `read`, to be used for many names."""
    tokens = LONGEST * LONGEST_TOKEN
    return Reading(np.zeros((8, LONGEST + 2)), np.zeros((2, LONGEST + 1), np.int64), np.zeros(tokens + 1, np.int64))


@inline
def _slots(key: int) -> tuple[int, int]:
    """The first of the two slots that may hold a prefix, and its fingerprint."""
    return (key >> (64 - LEXICON_BITS)) & (LEXICON_SIZE - 2), (key >> 24) & 0x1FFFF | 1


@kernel
def place(table: NDArray[np.uint32], symbols: NDArray[np.uint8], payload: int) -> None:
    """Enter a prefix, unless commoner ones have taken both of its slots."""
    key = 0
    for symbol in symbols:
        key = (key + symbol) * MIX
    first, fingerprint = _slots(key)
    slot = first + (table[first] != 0)
    if table[slot] == 0:
        table[slot] = fingerprint << PAYLOAD_BITS | payload


@inline
def _spelled(spelling: NDArray[np.float32], first: int, second: int, symbol: int) -> float:
    return float(spelling[np.uint64((first * BASE + second) * BASE + symbol)])


@inline
def read(
    symbols: NDArray[np.uint8], breaks: int, lexicon: NDArray[np.uint32], spelling: NDArray[np.float32], out: Reading
) -> None:
    """Fill the rows CHANCES to WORD of `out.values` for a name's symbols, which end in END."""
    values, prefixes, size = out.values, out.prefixes, len(symbols) - 1
    # Forward probabilities: in total, of ending a token here, of one letter into an unknown word, and of further in.
    total, cut, begun, inside = 1.0, 1.0, 0.0, 0.0
    active, tokens, before, last = 0, 0, START, START
    for i in range(size):
        at = np.uint64(i)  # a signed index is tested for being negative
        symbol, following = signed(symbols[at]), signed(symbols[np.uint64(i + 1)])
        if breaks >> i & 1:
            total, cut, begun, inside, active = 1.0, 1.0, 0.0, 0.0, 0
        values[_CUT, at] = cut
        if symbol >= FIRST_DIGIT:
            values[CHANCES, at] = 0.1 * (DIGIT_FOLLOWS if FIRST_DIGIT <= last < START else NUMBER)
        else:
            inside = begun * _spelled(spelling, START, last, symbol) + inside * _spelled(spelling, before, last, symbol)
            begun = cut * _spelled(spelling, START, START, symbol)
            ends = _spelled(spelling, last, symbol, END)
            forward = begun * (UNKNOWN + INITIAL) + inside
            cut, begun, inside = begun * INITIAL + inside * ends, begun * UNKNOWN, inside * (1 - ends)
            prefixes[0, np.uint64(active)], prefixes[1, np.uint64(active)] = 0, i
            prefetch(lexicon, _slots(following * MIX)[0])
            kept = 0
            for k in range(np.uint64(active + 1)):
                key, start = (prefixes[0, k] + symbol) * MIX, np.uint64(prefixes[1, k])
                slot, fingerprint = _slots(key)
                prefetch(lexicon, _slots((key + following) * MIX)[0])
                entry, other = signed(lexicon[np.uint64(slot)]), signed(lexicon[np.uint64(slot + 1)])
                entry = entry if entry >> PAYLOAD_BITS == fingerprint else other
                known = (entry >> PAYLOAD_BITS == fingerprint) & (i - prefixes[1, k] < LONGEST_TOKEN)
                reach = known * values[_CUT, start] * KNOWN * CHANCE[entry >> 9 & 63]
                forward += reach
                cut += reach * ENDING[entry >> 4 & 31]
                out.found[np.uint64(tokens)] = entry << 16 | prefixes[1, k] << 8 | i
                tokens += known & (entry >> 4 & 31 != 31)
                prefixes[0, np.uint64(kept)], prefixes[1, np.uint64(kept)] = key, start
                kept += known
            values[CHANCES, at] = forward / total
            active, total = kept, forward
        values[_ENDED, at] = cut
        values[GIVEN, at] = values[FAMILY, at] = values[WORD, at] = values[_AFTER, at] = 0
        before, last = last, symbol
    values[CHANCES, size] = NAME_ENDS * cut / total
    _look_back(symbols, breaks, spelling, tokens, out)


@inline
def _look_back(
    symbols: NDArray[np.uint8], breaks: int, spelling: NDArray[np.float32], tokens: int, out: Reading
) -> None:
    values = out.values
    breaks |= 1 << (len(symbols) - 1)
    cut = begun = inside = given = family = word = 0.0
    for i in range(len(symbols) - 2, -1, -1):
        at = np.uint64(i)
        symbol = signed(symbols[at])
        if symbol >= FIRST_DIGIT:
            values[BOUNDARY, at] = breaks >> i & 1 or i == 0
            continue
        if breaks >> (i + 1) & 1:
            cut, begun, inside = 1 / values[_ENDED, at], 0.0, 0.0
        while tokens and out.found[np.uint64(tokens - 1)] & 255 == i:
            tokens -= 1
            entry, start = out.found[np.uint64(tokens)] >> 16, out.found[np.uint64(tokens)] >> 8 & 255
            after = cut * KNOWN * CHANCE[entry >> 9 & 63] * ENDING[entry >> 4 & 31]
            chance = after * values[_CUT, start]
            as_given, as_family = chance * (entry >> 2 & 3) / 3, chance * (entry & 3) / 3
            given, family, word = given + as_given, family + as_family, word + chance - as_given - as_family
            values[_AFTER, start] += after
            values[GIVEN, start] += as_given
            values[FAMILY, start] += as_family
            values[WORD, start] += chance - as_given - as_family
        # These rows held what the tokens that start here add; they now take the sums over all that cover the symbol.
        values[GIVEN, at], given = given, given - values[GIVEN, at]
        values[FAMILY, at], family = family, family - values[FAMILY, at]
        values[WORD, at], word = word, word - values[WORD, at]
        last = signed(symbols[i - 1]) if i > 0 else START
        before = signed(symbols[i - 2]) if i > 1 else START
        ends = _spelled(spelling, last, symbol, END)
        further = ends * cut + (1 - ends) * inside
        cut = _spelled(spelling, START, START, symbol) * (INITIAL * cut + UNKNOWN * begun) + values[_AFTER, at]
        begun = _spelled(spelling, START, last, symbol) * further
        inside = _spelled(spelling, before, last, symbol) * further
        values[BOUNDARY, at] = values[_CUT, at] * cut
