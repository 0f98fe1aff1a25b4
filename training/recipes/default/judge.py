"""A model made ready to weigh pairs among some owners."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.letters import Owners, spell
from training.pairs import Pairs
from training.recipes import Arrays
from training.recipes.default import storage
from training.recipes.default.evidence import Evidence, evidence
from training.recipes.default.network import Layers, activations
from training.recipes.default.population import population
from training.recipes.default.profiles import Profiles, profiles
from training.workers import threads

COMPARISONS_AT_ONCE = 1_024  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Judge:
    """Pairs are given as `rows`, which number left owners, and `columns`, which number right ones."""

    layers: Layers
    profiles: Profiles
    left: Owners
    right: Owners

    @classmethod
    def of_pairs(cls, arrays: Arrays, pairs: Pairs) -> "Judge":
        """Pair `k` is left owner `k` with right owner `k`. Rarity comes from the model alone."""
        numbers = np.arange(len(pairs) + 1)
        priors = Owners.of(np.repeat(numbers[:-1], np.diff(pairs.starts)), pairs.priors)
        described = profiles(arrays, spell(pairs.names), storage.population(arrays))
        return cls(storage.layers(arrays), described, Owners(numbers, pairs.candidates), priors)

    @classmethod
    def of_lists(cls, arrays: Arrays, names: Sequence[str], left: Owners, right: Owners) -> "Judge":
        """Rarity is counted from the two lists as well, which say what is common among their own owners."""
        letters, trained = spell(names), storage.population(arrays)
        counted = population(trained.table[trained.table.any(axis=1)], trained.trained, letters, left.joined(right))
        return cls(storage.layers(arrays), profiles(arrays, letters, counted, threads), left, right)

    def weights(self, rows: NDArray[np.int32], columns: NDArray[np.int32]) -> NDArray[np.float64]:
        """Each pair's log2 likelihood ratio."""
        found = [activations(self.layers, part.features, part.starts)[-1][:, 0] for part in self._parts(rows, columns)]
        return np.concatenate(found, dtype=np.float64) / math.log(2)

    def strongest(self, rows: NDArray[np.int32], columns: NDArray[np.int32]) -> Evidence:
        """For each pair, the one comparison of names that weighs most by itself."""
        found = []
        for starts, first, second, features in self._parts(rows, columns):
            alone = activations(self.layers, features, np.arange(len(first) + 1))[-1][:, 0]
            best = np.lexsort((-alone, np.repeat(starts[:-1], np.diff(starts))))[starts[:-1]]
            found.append((first[best], second[best], features[best]))
        return Evidence(np.arange(len(rows) + 1), *map(np.concatenate, zip(*found, strict=True)))

    def reasons(
        self, rows: NDArray[np.int32], columns: NDArray[np.int32]
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], list[str]]:
        """For each pair, the two names that agree best, and what they show in words."""
        from training.recipes.default.wording import reasons

        best = self.strongest(rows, columns)
        return best.first, best.second, reasons(self.profiles, best)

    def _parts(self, rows: NDArray[np.int32], columns: NDArray[np.int32]) -> Iterator[Evidence]:
        left, right = self.left.starts, self.right.starts
        work = np.cumsum((left[rows + 1] - left[rows]) * (right[columns + 1] - right[columns]))
        cuts = np.flatnonzero(np.diff(work // COMPARISONS_AT_ONCE)) + 1
        for start, stop in zip([0, *cuts], [*cuts, len(rows)], strict=True):
            yield evidence(self.profiles, self.left, self.right, rows[start:stop], columns[start:stop])
