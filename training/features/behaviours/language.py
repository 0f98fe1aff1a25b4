"""Language patterns (section 3.2): which of the 21 Europarl languages a username most resembles.

The detector is a character trigram model of each language. The feature is the language's position in LANGUAGES,
counted from 1, or 0 for a name without letters. The paper summarises that code as if it were a quantity; so do we.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import NO_LETTER, Bytes, Matrix, Spelling, Starts, letter_numbers, transliteration
from training.runtime.compiled import inline, kernel

LANGUAGES = (
    "bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hu",
    "it", "lt", "lv", "nl", "pl", "pt", "ro", "sk", "sl", "sv",
)  # fmt: skip
OF_NAME = {"language": "language patterns"}

SYMBOLS = NO_LETTER + 1
SHAPE = (SYMBOLS**3, len(LANGUAGES))
STEPS_PER_BIT = 8
SMOOTHING = 10  # how many observations of a context weigh as much as the shorter context
# The kernel adds the costs of four languages at a time, each in 16 bits of an integer.
EVEN_BYTES, LANE = 0x00FF00FF00FF00FF, 0xFFFF
Costs = NDArray[np.int64]


def trigram_costs(words: Iterable[str]) -> Bytes:
    """One language's surprisal at each letter, or the end of a word, after each two symbols, in eighths of a bit."""
    text = transliteration(f"  {'  '.join(words)} ")
    symbols = letter_numbers(np.frombuffer(text.encode("ascii"), np.uint8)).astype(np.int64)
    first = np.where(symbols[1:-1] == NO_LETTER, NO_LETTER, symbols[:-2])
    counts = np.zeros((SYMBOLS,) * 3)
    np.add.at(counts, (first, symbols[1:-1], symbols[2:]), 1)
    counts[:, NO_LETTER, NO_LETTER] = 0
    chances = np.full(SYMBOLS, 1 / SYMBOLS)
    for seen in (counts.sum((0, 1)), counts.sum(0), counts):
        chances = (seen + SMOOTHING * chances) / (seen.sum(-1, keepdims=True) + SMOOTHING)
    costs: Bytes = np.minimum(np.rint(-np.log2(chances) * STEPS_PER_BIT), 255).astype(np.uint8)
    costs[:, NO_LETTER, NO_LETTER] = 0  # digits and punctuation say nothing about the language
    costs[:, NO_LETTER] = costs[NO_LETTER, NO_LETTER]  # a word begins afresh, whatever came before
    return costs.ravel()


def detector(costs: Bytes) -> Costs:
    """A table of SHAPE with each row as three integers. The spare bytes are dearer than any language."""
    return (
        np.pad(np.ascontiguousarray(costs), ((0, 0), (0, 24 - len(LANGUAGES))), constant_values=255).view("<i8").ravel()
    )


def measure_names(spelling: Spelling, costs: Costs, out: Matrix, at: int) -> None:
    """Write each name's language to column `at`."""
    _detect(spelling.letters, spelling.latin_starts, costs, out, at)


@inline
def _added(sums: tuple[int, int], eight: int) -> tuple[int, int]:
    return sums[0] + (eight & EVEN_BYTES), sums[1] + (eight >> 8 & EVEN_BYTES)


@inline
def _cheapest(sums: tuple[int, int], first: int) -> int:
    """The least of eight languages' costs, with that language's position in its lowest byte."""
    best = 1 << 30
    for k in range(4):
        even, odd = sums[0] >> 16 * k & LANE, sums[1] >> 16 * k & LANE
        best = min(best, min(even << 8 | first + 2 * k, odd << 8 | first + 2 * k + 1))
    return best


@kernel
def _detect(letters: Bytes, starts: Starts, costs: Costs, out: Matrix, at: int) -> None:
    for name in range(len(starts) - 1):
        first, second, has_letter = NO_LETTER, NO_LETTER, False
        low = middle = high = (0, 0)
        for position in range(starts[name], starts[name + 1] + np.uint32(1)):
            third = letters[position] if position < starts[name + 1] else NO_LETTER
            row = 3 * ((first * SYMBOLS + second) * SYMBOLS + third)
            low, middle = _added(low, costs[np.uint64(row)]), _added(middle, costs[np.uint64(row + 1)])
            high = _added(high, costs[np.uint64(row + 2)])
            first, second, has_letter = second, third, has_letter | (third != NO_LETTER)
        best = min(_cheapest(low, 0), min(_cheapest(middle, 8), _cheapest(high, 16)))
        out[name, at] = (best & 255) + 1 if has_letter else 0
