"""A model made ready to weigh pairs among some sets of names."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.recipes import Arrays
from training.recipes.default import storage
from training.recipes.default.comparing.descriptions import Profiles, familiarity, profiles
from training.recipes.default.comparing.population import NO_ONE, population
from training.recipes.default.evidence import Evidence, evidence
from training.recipes.default.network import Layers, activations
from training.runtime.workers import threads
from training.text.letters import NameSets, spell
from training.text.pairs import Pairs

Numbers = NDArray[np.int32]
LEAST_FAMILIARITY = -2.0  # mean bits per name; chosen on validation identities
COMPARISONS_AT_ONCE = 4_096  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Scorer:
    """Pair `k` compares the names of set `first[k]` with those of set `second[k]`."""

    layers: Layers
    profiles: Profiles

    @classmethod
    def of_pairs(cls, arrays: Arrays, pairs: Pairs) -> "Scorer":
        """Rarity comes from the model alone."""
        described = profiles(arrays, spell(pairs.names), storage.population(arrays))
        return cls(storage.layers(arrays), described)

    @classmethod
    def of_lists(cls, arrays: Arrays, names: Sequence[str], members: NameSets) -> "Scorer":
        """Rarity is counted from the lists as well, which say what is common among their own members.

        A trained model gives way to the starter that it began from if the names are unlike those it was trained on.
        """
        letters, trained, keys = spell(names), storage.population(arrays), storage.LAYERS
        if storage.STARTER_LAYERS[0] in arrays:
            bits = familiarity(profiles(arrays, letters, trained, threads))
            if bits.sum() < LEAST_FAMILIARITY * len(bits):
                trained, keys = NO_ONE, storage.STARTER_LAYERS
        counted = population(trained.table[trained.table.any(axis=1)], trained.trained, letters, members)
        return cls(storage.layers(arrays, keys), profiles(arrays, letters, counted, threads))

    def weights(self, sets: NameSets, first: Numbers, second: Numbers) -> NDArray[np.float64]:
        """Each pair's log2 likelihood ratio."""
        found = [
            activations(self.layers, part.features, part.starts)[-1][:, 0] for part in self._parts(sets, first, second)
        ]
        return np.concatenate(found, dtype=np.float64) / math.log(2)

    def strongest(self, sets: NameSets, first: Numbers, second: Numbers) -> Evidence:
        """For each pair, the one comparison of names that weighs most by itself."""
        found = []
        for starts, names, others, features in self._parts(sets, first, second):
            best = starts[:-1]
            if len(names) > len(best):
                alone = activations(self.layers, features, np.arange(len(names) + 1))[-1][:, 0]
                best = np.lexsort((-alone, np.repeat(best, np.diff(starts))))[best]
            found.append((names[best], others[best], features[best]))
        return Evidence(np.arange(len(first) + 1), *map(np.concatenate, zip(*found, strict=True)))

    def reasons(
        self, sets: NameSets, first: Numbers, second: Numbers
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], list[str]]:
        """For each pair, the two names that agree best, and what they show in words."""
        from training.recipes.default.wording import reasons

        best = self.strongest(sets, first, second)
        return best.first, best.second, reasons(self.profiles, best)

    def _parts(self, sets: NameSets, first: Numbers, second: Numbers) -> Iterator[Evidence]:
        work = np.cumsum(sets.sizes(first) * sets.sizes(second))
        cuts = np.flatnonzero(np.diff(work // COMPARISONS_AT_ONCE)) + 1
        for start, stop in zip([0, *cuts], [*cuts, len(first)], strict=True):
            yield evidence(self.profiles, sets, first[start:stop], second[start:stop])
