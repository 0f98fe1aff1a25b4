"""Weighing pairs of owners with a model of either recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from training.letters import Owners
from training.model import Model
from training.pairs import Pairs
from training.recipes.default.judge import Judge as DefaultJudge

Numbers = NDArray[np.int32]


class Judge(Protocol):
    """Pairs are given as `rows`, which number left owners, and `columns`, which number right ones."""

    def weights(self, rows: Numbers, columns: Numbers) -> NDArray[np.float64]:
        """Each pair's log2 likelihood ratio."""

    def reasons(self, rows: Numbers, columns: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        """For each pair, the left and right names that agree best, and the evidence in words."""


def judge(model: Model, names: Sequence[str], left: Owners, right: Owners) -> Judge:
    """The default recipe also learns from the lists. Any other sees one candidate at a time."""
    if model.recipe == "default":
        return DefaultJudge.of_lists(model.arrays, names, left, right)
    return _ByCandidate(model, names, left, right)


@dataclass(frozen=True)
class _ByCandidate:
    """The right owner's names are the priors, and the left owner's best name is the candidate."""

    model: Model
    names: Sequence[str]
    left: Owners
    right: Owners

    def weights(self, rows: Numbers, columns: Numbers) -> NDArray[np.float64]:
        return self._best(self.left, rows, self.right, columns)[1]

    def reasons(self, rows: Numbers, columns: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        first, _ = self._best(self.left, rows, self.right, columns)
        second, _ = self._best(self.right, columns, self.left, rows)
        return first, second, self.model.explain(self._pairs(first, self.right.chosen(columns)))

    def _best(
        self, asking: Owners, rows: Numbers, known: Owners, columns: Numbers
    ) -> tuple[Numbers, NDArray[np.float64]]:
        candidates = asking.chosen(rows)
        pair = candidates.numbers()
        weights = self.model.weights(self._pairs(candidates.names, known.chosen(columns[pair])))
        best = np.lexsort((-weights, pair))[candidates.starts[:-1]]
        return candidates.names[best], weights[best]

    def _pairs(self, candidates: Numbers, priors: Owners) -> Pairs:
        return Pairs(self.names, candidates, priors.starts, priors.names)[:]  # the slice keeps only the names in use
