"""Language patterns (section 3.2): which of the 21 Europarl languages a username most resembles.

The detector is a character trigram model of each language. The feature is the language's position in LANGUAGES,
counted from 1, or 0 for a name without letters. The paper summarises that code as if it were a quantity; so do we.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import NO_LETTER, Bytes, Matrix, Spelling, Starts, letter_numbers, transliteration
from training.runtime.compiled import kernel

LANGUAGES = (
    "bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hu",
    "it", "lt", "lv", "nl", "pl", "pt", "ro", "sk", "sl", "sv",
)  # fmt: skip
OF_NAME = {"language": "language patterns"}

SYMBOLS = NO_LETTER + 1
SHAPE = (SYMBOLS**3, len(LANGUAGES))
STEPS_PER_BIT = 8
SMOOTHING = 10  # how many observations of a context weigh as much as the shorter context
LANES = 32  # the languages, padded to fill a vector register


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


def detector(costs: Bytes) -> Bytes:
    """A table of SHAPE, laid out as the kernel reads it."""
    return np.pad(np.ascontiguousarray(costs), ((0, 0), (0, LANES - len(LANGUAGES))))


def measure_names(spelling: Spelling, costs: Bytes, out: Matrix, at: int) -> None:
    """Write each name's language to column `at`."""
    _detect(spelling.letters, spelling.latin_starts, costs, np.zeros(LANES, np.uint16), out, at)


@kernel
def _detect(letters: Bytes, starts: Starts, costs: Bytes, sums: NDArray[np.uint16], out: Matrix, at: int) -> None:
    for name in range(len(starts) - 1):
        first, second, has_letter = NO_LETTER, NO_LETTER, False
        for position in range(starts[name], starts[name + 1] + 1):
            third = letters[position] if position < starts[name + 1] else NO_LETTER
            trigram = np.uint64((first * SYMBOLS + second) * SYMBOLS + third)
            for lane in range(len(sums)):
                sums[lane] += costs[trigram, lane]
            first, second, has_letter = second, third, has_letter | (third != NO_LETTER)
        best = 1 << 30
        for language in range(len(LANGUAGES)):
            best = min(best, sums[language] * LANES + language)
            sums[language] = 0
        out[name, at] = best % LANES + 1 if has_letter else 0
