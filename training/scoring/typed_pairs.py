"""Applying a model to pairs of values as users type them. Plain usernames reach the model as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from training.recipes.model import Model
from training.scoring.findings.value_rules import Context
from training.scoring.value_scorer import Numbers, ValueScorer, Weights, traits_of
from training.text.letters import NameSets
from training.text.pairs import Pairs, check_pairs
from training.text.parts import Value, parts_of

if TYPE_CHECKING:
    from training.text.pairs import RowNames


@dataclass(frozen=True)
class ByCandidate:
    """Weighs sets of names with any recipe: the second set is the priors, and the first's best name the candidate."""

    model: Model
    names: Sequence[str]

    def weights(self, sets: NameSets, first: Numbers, second: Numbers) -> Weights:
        """Each pair's log2 likelihood ratio."""
        candidates = sets.chosen(first)
        weights = self.model.weights(self._pairs(candidates.names, sets.chosen(second[candidates.numbers()])))
        return np.maximum.reduceat(weights, candidates.starts[:-1])

    def reasons(self, sets: NameSets, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        """The two names of each pair, whose sets must have one each, and the evidence in words."""
        candidates, priors = sets.chosen(first), sets.chosen(second)
        return candidates.names, priors.names, self.model.explain(self._pairs(candidates.names, priors))

    def _pairs(self, candidates: Numbers, priors: NameSets) -> Pairs:
        return Pairs(self.names, candidates, priors.starts, priors.names)[:]  # the slice keeps only the names in use


@dataclass(frozen=True)
class TypedPairs:
    """The same pairs twice: of whole `values`, and of their `names`. Value `k` has the name `name_of[k]`."""

    values: Pairs
    names: Pairs
    name_of: Numbers
    traits: NDArray[np.uint16]

    @classmethod
    def of(cls, typed: Pairs, unusual: NDArray[np.int64], parts: Any, noun: str, rows: "RowNames") -> "TypedPairs":
        """From the `parts` of the `unusual` values, as a column for each field of `Value`. The others are plain.

        An unusable value stands as it was typed. Errors call a pair by `noun` and its entry in `rows`.
        """
        traits, texts, names = np.zeros(len(typed.names), np.uint16), list(typed.names), list(typed.names)
        traits[unusual] = traits_of(parts)
        for k, text, name in zip(unusual.tolist(), parts["text"].tolist(), parts["name"].tolist(), strict=True):
            texts[k], names[k] = text or texts[k], name or names[k]
        name_of, numbers = np.arange(len(names), dtype=np.int32), dict[str, int]()
        if changed := {names[k] for k in unusual.tolist() if names[k] != typed.names[k]}:  # equal names need one number
            sharing = [k for k, name in enumerate(names) if name in changed]
            name_of[sharing] = [numbers.setdefault(names[k], k) for k in sharing]
        named = Pairs(names, name_of[typed.candidates], typed.starts, name_of[typed.priors])
        check_pairs(named, noun, rows)
        return cls(replace(typed, names=texts), named, name_of, traits)

    @classmethod
    def from_lists(cls, candidates: Sequence[str], priors: Sequence[str | Sequence[str]]) -> "TypedPairs":
        """A few pairs, read without pandas or Arrow."""
        typed = Pairs.unchecked(candidates, priors)
        columns = zip(*map(parts_of, typed.names), strict=True)
        parts = {field: np.array(column, object) for field, column in zip(Value._fields, columns, strict=True)}
        return cls.of(typed, np.arange(len(typed.names)), parts, "Pair", range(1, len(typed) + 1))

    def weights(self, model: Model) -> Weights:
        """For each pair, log2 of how much likelier it is from one owner than from two."""
        weights = model.weights(self.names) if len(self.names) else np.empty(0)
        return self._scorer(model).bounded(weights, *self._sets()) if self.traits.any() else weights

    def explain(self, model: Model) -> list[str]:
        """For each pair, the strongest evidence for one owner and any against, as one line."""
        a, b, found, lines = self._scorer(model).explained(*self._sets())
        several = np.diff(self.values.starts) > 1
        for k in np.flatnonzero(several).tolist():
            lines[k] = f"closest to `{self.values.names[b[k]]}`: {lines[k]}"
        if model.recipe != "default":  # it weighs the priors together, and explains them so
            rows = np.flatnonzero(several & ~found & (self.traits[a] | self.traits[b] == 0))
            for k, line in zip(rows.tolist(), model.explain(self.names[rows]), strict=True):
                lines[k] = line
        return lines

    def _scorer(self, model: Model) -> ValueScorer:
        names, texts = self.names.names, self.values.names
        return ValueScorer(ByCandidate(model, names), texts, self.traits, names, self.name_of, Context())

    def _sets(self) -> tuple[NameSets, Numbers, Numbers]:
        pairs, each = self.values, np.arange(len(self.values), dtype=np.int32)
        candidates = NameSets(np.arange(len(pairs) + 1), pairs.candidates)
        return candidates.joined(NameSets(pairs.starts, pairs.priors)), each, each + len(pairs)
