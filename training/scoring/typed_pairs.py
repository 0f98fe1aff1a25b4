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
from training.text.strings import Strings

if TYPE_CHECKING:
    from training.text.pairs import RowNames


@dataclass(frozen=True)
class ByCandidate:
    """Weighs sets of names with any recipe: the second set is the priors, and the first's best name the candidate."""

    model: Model
    names: Strings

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
        traits, name_of = np.zeros(len(typed.names), np.uint16), np.arange(len(typed.names), dtype=np.int32)
        traits[unusual], as_typed = traits_of(parts), np.array(list(typed.names.take(unusual)), object)
        respelled, renamed = ((parts[field] != as_typed) & (parts[field] != "") for field in ("text", "name"))
        texts = typed.names.replaced(unusual[respelled], parts["text"][respelled])
        names = typed.names.replaced(unusual[renamed], parts["name"][renamed])
        if renamed.any():  # equal names need one number where they meet
            compared, numbers = typed.comparisons(), dict[str, int]()
            meeting = np.isin(typed.candidates, compared[0, np.isin(compared, unusual[renamed]).any(axis=0)])
            sharing = np.unique(compared[:, np.repeat(meeting, np.diff(typed.starts))])
            name_of[sharing] = list(map(numbers.setdefault, names.take(sharing), sharing.tolist()))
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
