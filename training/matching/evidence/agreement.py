"""Comparing each field of one member with each of another's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.matching.evidence import alignment
from training.matching.evidence.alignment import COLUMNS
from training.matching.evidence.members import Evidence, Held
from training.matching.fields import Numbers
from training.scoring.value_scorer import ValueScorer
from training.text.letters import NameSets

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


def compare(
    evidence: Evidence, first: Numbers, second: Numbers, roughly: NDArray[np.bool_] | bool = False
) -> Comparison:
    """Where `roughly`, handles go by their letters."""
    held, names = evidence.held, evidence.names
    by_handle = _set_weights(evidence.scorer, held, first, second, ~np.broadcast_to(roughly, len(first)))
    if names is None:
        missing, nothing = np.full((2, len(first)), np.nan), np.zeros((2, len(first), len(COLUMNS)), np.float32)
        return Comparison(by_handle, missing[0], missing, nothing, nothing)
    ways, both_native = ((first, second), (second, first)), held.native[first] & held.native[second]
    return Comparison(
        by_handle,
        _set_weights(names.scorer, held, held.named(first), held.named(second), both_native),
        np.stack([_set_weights(names.scorer, held, held.named(one), other, held.native[one]) for one, other in ways]),
        np.stack([names.aligned(held.values, held.named(one), held.named(other)) for one, other in ways]),
        np.stack([names.aligned(held.values, held.named(one), other) for one, other in ways]),
    )


def shared(
    sets: NameSets, first: Numbers, second: Numbers, scores: NDArray[np.number], kinds: Numbers | None = None
) -> Floats:
    """For each pair, the highest score of a value, or a kind of value, that both sets hold; or else 0."""
    if not len(sets.names):
        return np.zeros(len(first))
    one, other = (
        some.numbers().astype(np.int64) << 32 | (some.names if kinds is None else kinds[some.names])
        for some in (sets.chosen(first), sets.chosen(second))
    )
    common, best = one[np.isin(one, other)], np.zeros(len(first))
    np.maximum.at(best, common >> 32, scores[common & 0xFFFFFFFF])
    return best


def _set_weights(scorer: ValueScorer, held: Held, first: Numbers, second: Numbers, whole: NDArray[np.bool_]) -> Floats:
    """The weight of each two sets, or NaN where either is empty. All but the `whole` go by their letters alone."""
    weights, both = np.full(len(first), np.nan), held.values.sizes(first) * held.values.sizes(second) > 0
    if both.any():
        weights[both] = scorer.by_name.weights(held.chosen, first[both], second[both])
    if (rows := both & whole).any():
        weights[rows] = scorer.bounded(weights[rows], held.values, first[rows], second[rows])
    return weights
