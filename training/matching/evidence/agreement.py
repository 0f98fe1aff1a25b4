"""What comparing the fields of two members found."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.matching.evidence import alignment
from training.matching.evidence.alignment import COLUMNS

Floats = NDArray[np.float64]
RARE_BITS = 16


@dataclass(frozen=True)
class Comparison:
    """Two members' fields against each other, a row for each pair. A weight is NaN where a side lacks the field.

    `crossed`, `in_name` and `in_handles` have two parts: the first member's name against the second, and the reverse.
    """

    handles: Floats
    names: Floats
    crossed: Floats
    in_name: NDArray[np.float32]
    in_handles: NDArray[np.float32]

    @property
    def clash(self) -> NDArray[np.bool_]:
        """Whether they read as two people, with different given names."""
        missing_name, first_word = self._found("missing_name", "first_word")
        return np.asarray(self.two_people & ((missing_name > 0.5) & (first_word == alignment.MISSING)).all(axis=0))

    @property
    def two_people(self) -> NDArray[np.bool_]:
        """Whether both are full names, each with a given name, surname or rare word that the other lacks."""
        missing_name, missing_bits, words = self._found("missing_name", "missing_bits", "words")
        return np.asarray((((missing_name > 0.5) | (missing_bits > RARE_BITS)) & (words > 1)).all(axis=0))

    @property
    def spelled(self) -> NDArray[np.bool_]:
        """Whether a handle of one holds every word of the other's full name."""
        whole = self.in_handles[:, :, : alignment.WHOLE].sum(axis=2) == 0
        return np.asarray((whole & (self.in_handles[:, :, alignment.WORDS] > 1)).any(axis=0))

    @property
    def same_full_name(self) -> NDArray[np.bool_]:
        """Whether both are full names whose given names and surnames agree, with nothing against."""
        missing, first_word, last_word, words = self._found("missing_bits", "first_word", "last_word", "words")
        agree = (np.minimum(first_word, last_word) >= alignment.NEAR) & (words > 1)
        return np.asarray(agree.all(axis=0) & (missing == 0).any(axis=0))

    def _found(self, *columns: str) -> list[NDArray[np.float32]]:
        return [self.in_name[:, :, COLUMNS.index(column)] for column in columns]
