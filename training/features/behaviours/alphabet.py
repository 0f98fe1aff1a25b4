"""The letters of a username: how many kinds (section 3.1.2), their shares and the entropy of those (section 3.3.1)."""

import numpy as np

from training.features.spelling import LETTERS, NO_LETTER, Bytes, Matrix, Spelling, Starts
from training.runtime.compiled import vector_kernel
from training.text.pairs import MAX_LENGTH

OF_NAME = {
    "distinct_letters": "limited alphabet",
    "letter_entropy": "username randomness",
    **{f"letter_{letter}_share": "personal information" for letter in LETTERS},
}

COUNTS = np.arange(MAX_LENGTH + 2)
# How much c * log2(c) grows when a letter's count c goes up by one.
GROWTH = np.diff(COUNTS * np.log2(np.maximum(COUNTS, 1)))
LOG2 = np.log2(np.maximum(COUNTS, 1))


def measure_names(spelling: Spelling, out: Matrix, at: int) -> Bytes:
    """Write OF_NAME from column `at` on, and return how often each name holds each letter."""
    counts = np.zeros((len(out), NO_LETTER + 1), np.uint8)
    _measure(spelling.letters, spelling.latin_starts, counts, out, at)
    return counts


@vector_kernel
def _measure(letters: Bytes, starts: Starts, counts: Bytes, out: Matrix, at: int) -> None:
    for name in range(len(starts) - 1):
        total, distinct, order = 0, 0, 0.0
        for position in range(starts[name], starts[name + 1]):
            letter = letters[position]
            before, is_letter = counts[name, letter], letter != NO_LETTER
            counts[name, letter] = before + 1
            total += is_letter
            distinct += is_letter & (before == 0)
            order += is_letter * GROWTH[before]
        out[name, at] = distinct
        out[name, at + 1] = LOG2[total] - order / total if distinct > 1 else 0.0
        share = 1 / max(total, 1)
        for k in range(NO_LETTER):
            out[name, np.uint64(at + 2 + k)] = counts[name, k] * share
