"""One weight for two members, from their handles (usernames and addresses) and their personal names."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from training.matching.blocking import equal_pairs, spellings
from training.matching.evidence import alignment
from training.matching.evidence.agreement import Comparison, Floats
from training.matching.evidence.alignment import COLUMNS, Words, alignments, name_words
from training.matching.evidence.combiner import combined
from training.matching.fields import CROWD, Fields, Numbers
from training.matching.records import EMAIL, NAME
from training.recipes import model_file
from training.recipes.model import Model
from training.runtime.workers import Workers, spans, threads
from training.scoring.scorers import list_scorer
from training.scoring.value_scorer import ValueScorer
from training.text.letters import Letters, NameSets

log = logging.getLogger(__name__)
PAIRS_PER_CHUNK = 30_000
UNRELATED = -8.0  # the weight of two members that cannot be compared
ADDRESS_BITS, DOUBT_BITS = 32.0, 3.0
# Invented people draw on short lists of names, and so have more namesakes than real ones. Chosen on validation people.
FULL_NAME_BITS = 2.0


@dataclass(frozen=True)
class Names:
    """What comparing personal names needs. `holders` and `native` have an entry for each value."""

    scorer: ValueScorer
    sets: NameSets
    words: Words
    letters: Letters
    holders: NDArray[np.int64]
    native: NDArray[np.bool_]

    def fullest(self, sets: NameSets) -> NameSets:
        """Without the names that abbreviate another of their set, so that `J. Quill` cannot join Jane to John."""
        one, other = equal_pairs(sets.numbers())
        short, full = np.concatenate([one, other]), np.concatenate([other, one])
        found = alignments(
            self.words, self.letters, *(NameSets(np.arange(len(short) + 1), sets.names[k]) for k in (short, full))
        )
        vague = (found[:, alignment.WORDS] == 1) | (
            found[:, [alignment.FIRST_WORD, alignment.LAST_WORD]] == alignment.INITIAL
        ).any(axis=1)
        vague &= (found[:, alignment.MISSING] + found[:, alignment.CLIPPED] == 0) & (
            found[:, alignment.LETTERS_LEFT] > 1
        )
        lengths = np.diff(self.letters.starts)[sets.names]
        kept = np.ones(len(sets.names), bool)
        kept[short[vague & (lengths[short] < lengths[full])]] = False
        return NameSets(np.concatenate([[0], np.cumsum(kept)])[sets.starts], sets.names[kept])


@dataclass(frozen=True)
class Evidence:
    """Everything needed to weigh pairs of members. It travels to a cluster's workers.

    `domains` holds numbers of mail domains. `address_holders` and `domain_bits` have an entry for each value or domain.
    """

    scorer: ValueScorer
    handles: NameSets
    addresses: NameSets
    address_holders: NDArray[np.int64]
    domains: NDArray[np.int32]
    domain_bits: Floats
    names: Names | None
    longest: int

    @classmethod
    def of(cls, model: Model, fields: Fields, across: bool) -> "Evidence":
        """Names are weighed by the default recipe, so a model of the paper's borrows the starter for them."""
        named, mailed = fields.field == NAME, fields.field == EMAIL
        counted = fields.sets(np.ones_like(named) if across else _counted_once(fields))
        present = np.flatnonzero(np.diff(counted.starts)).astype(np.int32)
        population = fields.values, counted.chosen(present), fields.lists[present]
        scorer, names = list_scorer(model, *population), None
        if named.any():
            general = model if model.recipe == "default" else model_file.load(model_file.STARTER)
            texts = fields.values["name"]
            names = Names(
                scorer if general is model else list_scorer(general, *population),
                fields.sets(named),
                name_words(texts.iloc[np.unique(fields.value[named])], len(texts), general.arrays),
                fields.letters,
                fields.holders(named),
                fields.values["native"].to_numpy(),
            )
        domains, distinct = fields.values["domain"].factorize()
        users = np.bincount(domains[fields.value[mailed]], minlength=len(distinct))
        bits = np.log2((mailed.sum() + 20) / np.maximum(users - 1.5, 0.5)) * (distinct != "")
        addresses = fields.sets(mailed), fields.holders(mailed), domains.astype(np.int32), bits
        return cls(scorer, fields.sets(~named), *addresses, names, int(fields.sizes.max()))

    def regrouped(self, fields: Fields, groups: Numbers) -> "Evidence":
        """For groups of members, each of which holds all their values."""
        names = self.names and replace(self.names, sets=self.names.fullest(fields.sets(fields.field == NAME, groups)))
        handles, addresses = fields.sets(fields.field != NAME, groups), fields.sets(fields.field == EMAIL, groups)
        return replace(self, handles=handles, addresses=addresses, names=names)

    def weights(self, first: Numbers, second: Numbers, workers: Workers = threads) -> Floats:
        """Each pair's log2 likelihood ratio."""
        return self._in_chunks(_member_weights, first, second, workers)

    def value_weights(self, first: Numbers, second: Numbers, workers: Workers) -> Floats:
        """The weights of pairs of single values, by their letters."""
        return self._in_chunks(_value_weights, first, second, workers)

    def compare(self, first: Numbers, second: Numbers, roughly: NDArray[np.bool_] | bool = False) -> Comparison:
        """Every field of the one against every field of the other. Where `roughly`, handles go by their letters."""
        handles = self.handles.chosen(first), self.handles.chosen(second)
        by_handle = _set_weights(self.scorer, *handles, ~np.broadcast_to(roughly, len(first)))
        if self.names is None:
            missing, nothing = np.full((2, len(first)), np.nan), np.zeros((2, len(first), len(COLUMNS)), np.float32)
            return Comparison(by_handle, missing[0], missing, nothing, nothing)
        scorer, words, letters = self.names.scorer, self.names.words, self.names.letters
        names = self.names.sets.chosen(first), self.names.sets.chosen(second)
        native = [_any(some, self.names.native) for some in names]
        return Comparison(
            by_handle,
            _set_weights(scorer, *names, native[0] & native[1]),
            np.stack([_set_weights(scorer, names[k], handles[1 - k], native[k]) for k in (0, 1)]),
            np.stack([alignments(words, letters, names[k], names[1 - k]) for k in (0, 1)]),
            np.stack([alignments(words, letters, names[k], handles[1 - k]) for k in (0, 1)]),
        )

    def features(self, first: Numbers, second: Numbers, compared: Comparison) -> NDArray[np.float32]:
        """The combiner's input. The member whose name is found better comes first, so the order of a pair is moot."""
        assert self.names is not None
        sides = []
        for k, members in enumerate((first, second)):
            names = self.names.sets.chosen(members)
            own = alignments(self.names.words, self.names.letters, names, self.handles.chosen(members))
            own_fit = own[:, alignment.NEAR] + own[:, alignment.WHOLE], np.sqrt(own[:, alignment.LETTERS_LEFT])
            found = _scaled(compared.in_name[k]), _scaled(compared.in_handles[k])
            sides.append(
                np.column_stack([*_weight_columns(compared.crossed[k]), *found, own_fit[0] / 15, own_fit[1] / 2])
            )
        swap = (sides[0].sum(axis=1) < sides[1].sum(axis=1))[:, None]
        domain = shared(self.addresses, first, second, self.domain_bits, self.domains)
        both = [*_weight_columns(compared.handles), *_weight_columns(compared.names), domain / 8]
        return np.column_stack([*both, np.where(swap, sides[1], sides[0]), np.where(swap, *sides)]).astype(np.float32)

    def _in_chunks(
        self,
        function: Callable[["Evidence", tuple[Numbers, Numbers]], Floats],
        first: Numbers,
        second: Numbers,
        workers: Workers,
    ) -> Floats:
        weights, parts = np.empty(len(first)), [slice(*span) for span in spans(len(first), PAIRS_PER_CHUNK)]
        for part, found in zip(parts, workers(function, self, ((first[p], second[p]) for p in parts)), strict=True):
            log.info("Weighing pairs: %s of %s", f"{part.stop:,}", f"{len(first):,}")
            weights[part] = found
        return weights


def _set_weights(scorer: ValueScorer, left: NameSets, right: NameSets, whole: NDArray[np.bool_]) -> Floats:
    """The weight of each two sets, or NaN where either is empty. All but the `whole` go by their letters alone."""
    weights, both = np.full(left.size, np.nan), (np.diff(left.starts) > 0) & (np.diff(right.starts) > 0)
    for by_parts in (True, False):
        if len(rows := np.flatnonzero(both & (whole == by_parts)).astype(np.int32)):
            sets, each = left.chosen(rows).joined(right.chosen(rows)), np.arange(len(rows), dtype=np.int32)
            sets = sets if by_parts else NameSets.of(sets.numbers(), scorer.name_of[sets.names])
            weights[rows] = (scorer if by_parts else scorer.by_name).weights(sets, each, each + len(rows))
    return weights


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


def _value_weights(evidence: Evidence, pairs: tuple[Numbers, Numbers]) -> Floats:
    assert evidence.names is not None
    each, scorer = np.arange(len(pairs[0]), dtype=np.int32), evidence.names.scorer
    sets = NameSets(np.arange(2 * len(each) + 1), scorer.name_of[np.concatenate(pairs)])
    return scorer.by_name.weights(sets, each, each + len(each))


def _member_weights(evidence: Evidence, pairs: tuple[Numbers, Numbers]) -> Floats:
    holders = shared(evidence.addresses, *pairs, evidence.address_holders)
    weights, rest = np.full(len(holders), ADDRESS_BITS + 8), holders != 1  # an address of their own settles it
    if rest.any():
        weights[rest] = _compared_weights(evidence, (pairs[0][rest], pairs[1][rest]), holders[rest])
    return weights


def _compared_weights(evidence: Evidence, pairs: tuple[Numbers, Numbers], holders: Floats) -> Floats:
    compared, names = evidence.compare(*pairs, roughly=holders > 0), evidence.names
    weights = np.nan_to_num(compared.handles, nan=UNRELATED)
    if names is not None:
        named = ~np.isnan(compared.names) | ~np.isnan(compared.crossed).all(axis=0)
        weights = np.where(named, combined(evidence.features(*pairs, compared)), weights)
        weights += FULL_NAME_BITS * compared.same_full_name
        # The combiner reads names in Latin letters, and knows nothing of how many members bear one. So a name in
        # another script adds no more than it weighs in that script, and one that a crowd bears no more than a crowd's.
        bearers = shared(names.sets, *pairs, names.holders)
        scripts = [_any(names.sets.chosen(side), names.native) for side in pairs]
        native = scripts[0] & scripts[1]
        most = np.where(native, compared.names, np.inf)
        most = np.where(bearers >= CROWD, np.minimum(most, np.log2(evidence.longest / bearers.clip(1)) - 2), most)
        otherwise = np.nan_to_num(
            np.where(native, np.fmax(compared.handles, np.fmax(*compared.crossed)), compared.handles)
        )
        weights = np.minimum(weights, np.maximum(most + np.maximum(otherwise, 0), otherwise - 3))
        # Relatives and namesakes stay in doubt, unless their handles say more than their names do. Across scripts,
        # words differ by transliteration alone.
        doubt = np.fmax(np.log2(evidence.longest) - DOUBT_BITS, compared.handles)
        weights = np.where(
            compared.two_people & ~compared.spelled & (scripts[0] == scripts[1]), np.minimum(weights, doubt), weights
        )
    if len(evidence.addresses.names):
        weights = np.where(holders > 0, np.maximum(weights, ADDRESS_BITS + np.clip(weights, -8, 40) / 4), weights)
        # Two names at an address that a list holds twice may be a household, so the pair is left in doubt.
        weights = np.where(compared.clash & (holders > 1), np.log2(evidence.longest), weights)
    return weights


def _any(sets: NameSets, flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.bincount(sets.numbers(), flags[sets.names], sets.size) > 0


def _weight_columns(weights: Floats) -> tuple[Floats, Floats]:
    return ~np.isnan(weights) * 1.0, np.nan_to_num(weights).clip(-6, 40) / 10


def _scaled(found: NDArray[np.float32]) -> NDArray[np.float32]:
    bits, rest = np.minimum(found[:, : alignment.MISSING_NAME], 45) / 15, found[:, alignment.MISSING_NAME :]
    levels = found[:, [alignment.FIRST_WORD, alignment.LAST_WORD]]
    return np.column_stack([bits, rest[:, 0], levels / 4, levels == 0, np.sqrt(rest[:, -2:]) / 2])


def _counted_once(fields: Fields) -> NDArray[np.bool_]:
    """The entries by which rarity is counted. The scorer allows for two holders, and a person may be in every list."""
    spelling = spellings(fields.letters)[fields.value]
    holdings, holding = np.unique(spelling << 32 | fields.member, return_inverse=True)
    _, first, group, counts = np.unique(holdings >> 32, True, True, True)
    rank, few = np.arange(len(holdings)) - first[group], counts[group] < CROWD + len(fields.sizes)
    return np.asarray(~(few & (rank >= 2))[holding] | (fields.letters.digits[fields.value] != 0))
