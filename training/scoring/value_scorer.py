"""Weighing sets of values: a model weighs their names, and the findings on their other parts bound that weight."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from training.scoring.findings.finding_words import in_words
from training.scoring.findings.likeness import likenesses
from training.scoring.findings.value_rules import Context, Finding, Likeness, finding, same_address
from training.text.letters import NameSets
from training.text.pairs import Pairs
from training.text.parts import Value, behind_prefix, parts_of
from training.text.strings import Strings

Numbers = NDArray[np.int32]
Weights = NDArray[np.float64]
MOST_VALUES = 100  # of one set, that are each compared with each of another's
IRRELEVANT = 8.0  # bits below log2 of the lists' length, from where a pair is neither a link nor a rival

# A value's traits are its fields as bits, and PATTERN. They select the pairs on which a rule may have something to say.
_FIELDS = Value._fields[2:]
DOMAIN, TAG, LABEL, GENERIC, MAILBOX, SERIAL, LONG_NUMBER, NATIVE, FRAMED, UNUSABLE, PATTERN = (
    1 << k for k in range(11)
)
UNCHOSEN = GENERIC | MAILBOX | SERIAL | UNUSABLE


class Scorer(Protocol):
    """Pair `k` compares the values of set `first[k]` with those of set `second[k]`."""

    def weights(self, sets: NameSets, first: Numbers, second: Numbers) -> Weights:
        """Each pair's log2 likelihood ratio."""

    def reasons(self, sets: NameSets, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        """For each pair, the two values that agree best, and the evidence in words."""


def traits_of(values: Any) -> NDArray[np.uint16]:
    """From a column for each field of `Value`."""
    traits = np.zeros(len(values["text"]), np.uint16)
    for bit, field in enumerate(_FIELDS):
        traits[np.asarray(values[field] != Value._field_defaults[field])] |= 1 << bit
    return traits


@dataclass(frozen=True)
class ValueScorer:
    """Value `k` is `texts[k]`. Its name is `names[name_of[k]]`, and `by_name` weighs sets of those names."""

    by_name: Scorer
    texts: Strings
    traits: NDArray[np.uint16]
    names: Strings
    name_of: Numbers
    context: Context

    def weights(self, sets: NameSets, first: Numbers, second: Numbers) -> Weights:
        """Each pair's log2 likelihood ratio."""
        return self.bounded(self.by_name.weights(self.names_of(sets), first, second), sets, first, second)

    def names_of(self, sets: NameSets) -> NameSets:
        """The same sets with each value's name in its place."""
        return sets._replace(names=NameSets.of(sets.numbers(), self.name_of[sets.names]).names)

    def bounded(self, weights: Weights, sets: NameSets, first: Numbers, second: Numbers) -> Weights:
        """The weights of the sets' names, corrected by the findings on their values.

        Where a finding lowers one comparison, the sets weigh no more than their best comparison does alone.
        """
        rows = np.flatnonzero(weights > -2)
        pair, a, b = _each_with_each(sets, first[rows], second[rows])
        pair = rows[pair]
        found = self._findings(a, b, weights[pair])
        touched = np.flatnonzero(np.isin(pair, pair[list(found)]))
        if not len(touched):
            return weights
        found = dict(zip(np.searchsorted(touched, list(found)).tolist(), found.values(), strict=True))
        pair, a, b = pair[touched], a[touched], b[touched]
        starts = np.flatnonzero(np.diff(pair, prepend=-1))
        alone, several = weights[pair], np.bincount(pair)[pair] > 1
        alone[several] = self._alone(a[several], b[several])
        corrected = _corrected(alone, found)
        best, whole = np.maximum.reduceat(corrected, starts), weights[pair[starts]]
        is_raised, is_lowered = (
            best > np.maximum.reduceat(alone, starts),
            np.logical_or.reduceat(corrected < alone, starts),
        )
        weights = weights.copy()
        weights[pair[starts]] = np.where(np.where(best > whole, is_raised, is_lowered), best, whole)
        return weights

    def reasons(self, sets: NameSets, first: Numbers, second: Numbers) -> tuple[Numbers, Numbers, list[str]]:
        """For each pair, the two values that agree best, and the evidence in words."""
        a, b, _, lines = self.explained(sets, first, second)
        return a, b, lines

    def explained(
        self, sets: NameSets, first: Numbers, second: Numbers
    ) -> tuple[Numbers, Numbers, NDArray[np.bool_], list[str]]:
        """`reasons`, and whether any finding bears on each pair."""
        pair, a, b = _each_with_each(sets, first, second)
        found = self._findings(a, b, np.full(len(a), np.inf))
        alone, several = np.zeros(len(a)), np.bincount(pair)[pair] > 1
        alone[several] = self._alone(a[several], b[several])
        best = np.lexsort((-alone, -_corrected(alone, found), pair))[np.flatnonzero(np.diff(pair, prepend=-1))]
        a, b = a[best], b[best]
        lines = self.by_name.reasons(*self._singly(a, b))[2] if len(a) else []
        same = np.flatnonzero([line.startswith("the same") for line in lines])
        plainly = (a[same] == b[same]) & np.array([" " not in text for text in self.texts.take(a[same])], bool)
        rows = np.union1d(same[~plainly], np.flatnonzero(np.isin(best, list(found))))
        values = self._values(np.unique([a[rows], b[rows]]))
        for k, row, x, y in np.column_stack([rows, best[rows], a[rows], b[rows]]).tolist():
            lines[k] = in_words(found.get(row), values[x], values[y], lines[k])
        return a, b, np.isin(np.arange(len(first)), pair[list(found)]), lines

    def _findings(self, a: Numbers, b: Numbers, weights: Weights) -> dict[int, Finding]:
        """The findings on those pairs of values whose weight, or their sets', one may change."""
        either, both = self.traits[a] | self.traits[b], self.traits[a] & self.traits[b]
        same, context = self.name_of[a] == self.name_of[b], self.context
        matters = same | (weights > max(context.level - IRRELEVANT, 0))
        ruled = matters & (either & (UNCHOSEN | NATIVE) | both & (PATTERN | TAG | FRAMED | (DOMAIN | LABEL) * same) > 0)
        suspect = ~same & (weights > context.doubt) & (context.listed | np.isinf(weights))
        suspect[suspect] = self._contradict(a[suspect], b[suspect])
        read = suspect | matters & (a != b) & (both & (LONG_NUMBER | FRAMED | (DOMAIN | LABEL) * same) > 0)
        rows = np.flatnonzero(read & (either & (UNCHOSEN | NATIVE) == 0))
        names = Pairs(self.names, self.name_of[a[rows]], np.arange(len(rows) + 1), self.name_of[b[rows]])
        telling = likenesses(names[:], both[rows] & FRAMED > 0, ruled[rows]) if len(rows) else {}
        likeness = dict(zip(rows[list(telling)].tolist(), telling.values(), strict=True))
        ruled[list(likeness)] = True
        # The commonest finding by far needs no reading of the values.
        identical = (a == b) & (both & (DOMAIN | TAG) > 0) & (both & (GENERIC | MAILBOX) == 0)
        rows = np.flatnonzero(ruled & ~identical)
        values, unread = self._values(np.unique([a[rows], b[rows]])), Likeness()
        return dict.fromkeys(np.flatnonzero(identical).tolist(), same_address(context)) | {
            row: found
            for row, x, y in zip(rows.tolist(), a[rows].tolist(), b[rows].tolist(), strict=True)
            if (found := finding(values[x], values[y], likeness.get(row, unread), context))
        }

    def _contradict(self, a: Numbers, b: Numbers) -> NDArray[np.bool_]:
        """Whether each name has something that the other lacks. Most true links only shorten or extend a name."""
        names, others = self.names.take(self.name_of[a]), self.names.take(self.name_of[b])
        return ~(names.are_within(others) | others.are_within(names))

    def _values(self, numbers: NDArray[np.integer]) -> dict[int, Value]:
        known = self.texts.take(numbers), self.names.take(self.name_of[numbers]), self.traits[numbers].tolist()
        return dict(zip(numbers.tolist(), map(_value, *known), strict=True))

    def _alone(self, a: Numbers, b: Numbers) -> Weights:
        return self.by_name.weights(*self._singly(a, b)) if len(a) else np.empty(0)

    def _singly(self, a: Numbers, b: Numbers) -> tuple[NameSets, Numbers, Numbers]:
        each = np.arange(len(a), dtype=np.int32)
        return NameSets(np.arange(2 * len(a) + 1), self.name_of[np.concatenate([a, b])]), each, each + len(a)


def _value(text: str, name: str, traits: int) -> Value:
    """Read again only if its traits do not tell everything."""
    local, _, domain = text.rpartition("@") if traits & DOMAIN else (text, "", "")
    if local == name and not traits & (MAILBOX | UNUSABLE):
        marks = traits & SERIAL > 0, traits & LONG_NUMBER > 0, traits & NATIVE > 0, traits & FRAMED > 0
        return Value(text, name, domain, "", "", traits & GENERIC > 0, False, *marks)
    value = parts_of(text)
    if value.reason:
        return Value(text, text, generic=True, reason=value.reason)
    return value if value.name == name else behind_prefix(value)


def _each_with_each(sets: NameSets, first: Numbers, second: Numbers) -> tuple[NDArray[np.int64], Numbers, Numbers]:
    """A row for each value of a first set with each value of its second: the pair, and the two values."""
    sizes, others = sets.sizes(first), sets.sizes(second)
    sizes = np.minimum(sizes, np.maximum(MOST_VALUES**2 // np.maximum(others, 1), 1))
    counts = sizes * others
    pair = np.repeat(np.arange(len(first)), counts)
    across, down = np.divmod(np.arange(len(pair)) - np.repeat(np.cumsum(counts) - counts, counts), others[pair])
    return pair, sets.names[sets.starts[first][pair] + across], sets.names[sets.starts[second][pair] + down]


def _corrected(weights: Weights, found: Mapping[int, Finding]) -> Weights:
    weights, rows = weights.copy(), list(found)
    most, least, shift = np.array([each[1:] for each in found.values()]).reshape(-1, 3).T
    weights[rows] = np.clip(weights[rows] + shift, least, most)
    return weights
