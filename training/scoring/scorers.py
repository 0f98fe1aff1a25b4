"""Weighing the values in member lists against each other, with a model of either recipe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.recipes.default.scorer import Scorer as DefaultScorer
from training.recipes.model import Model
from training.text.letters import NameSets
from training.text.pairs import Pairs

Numbers = NDArray[np.int32]


class Scorer(Protocol):
    """Pair `k` compares the values of set `first[k]` with those of set `second[k]`."""

    def weights(self, sets: NameSets, first: Numbers, second: Numbers) -> NDArray[np.float64]:
        """Each pair's log2 likelihood ratio."""

    def reasons(self, sets: NameSets, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        """For each pair, the two values that agree best, and the evidence in words."""


def list_scorer(model: Model, values: pd.DataFrame, members: NameSets, lists: NDArray[np.int64]) -> Scorer:
    """A scorer of the distinct rows of `read_values`, given who holds them and in which list each member is.

    The default recipe also learns from the lists. Any other sees one candidate at a time.
    """
    names = values["name"].tolist()
    if model.recipe == "default":
        return DefaultScorer.of_lists(model.arrays, names, members)
    return _ByCandidate(model, names)


@dataclass(frozen=True)
class _ByCandidate:
    """The second set's names are the priors, and the first set's best name is the candidate."""

    model: Model
    names: Sequence[str]

    def weights(self, sets: NameSets, first: Numbers, second: Numbers) -> NDArray[np.float64]:
        return self._best(sets, first, second)[1]

    def reasons(self, sets: NameSets, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        candidates, priors = self._best(sets, first, second)[0], self._best(sets, second, first)[0]
        return candidates, priors, self.model.explain(self._pairs(candidates, sets.chosen(second)))

    def _best(self, sets: NameSets, first: Numbers, second: Numbers) -> tuple[Numbers, NDArray[np.float64]]:
        candidates = sets.chosen(first)
        pair = candidates.numbers()
        weights = self.model.weights(self._pairs(candidates.names, sets.chosen(second[pair])))
        best = np.lexsort((-weights, pair))[candidates.starts[:-1]]
        return candidates.names[best], weights[best]

    def _pairs(self, candidates: Numbers, priors: NameSets) -> Pairs:
        return Pairs(self.names, candidates, priors.starts, priors.names)[:]  # the slice keeps only the names in use
