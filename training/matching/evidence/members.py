"""The members' values, made ready to compare: handles (usernames and addresses) and personal names."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from training.matching.blocking import equal_pairs
from training.matching.evidence import alignment
from training.matching.evidence.alignment import Words, alignments, name_words
from training.matching.fields import CROWD, Fields, Numbers
from training.matching.records import EMAIL, NAME
from training.recipes import model_file
from training.recipes.model import Model
from training.scoring.scorers import list_scorer
from training.scoring.value_scorer import ValueScorer
from training.text.letters import Letters, NameSets


@dataclass(frozen=True)
class Names:
    """What comparing personal names needs. `holders` and `native` have an entry for each value."""

    scorer: ValueScorer
    words: Words
    letters: Letters
    holders: NDArray[np.int64]
    native: NDArray[np.bool_]

    def aligned(self, sets: NameSets, names: Numbers, targets: Numbers) -> NDArray[np.float32]:
        """How the words of each set in `names` are found in the matching one of `targets`."""
        return alignments(self.words, self.letters, sets, names, targets)

    def fullest(self, sets: NameSets) -> NameSets:
        """Without the names that abbreviate another of their set, so that `J. Quill` cannot join Jane to John."""
        one, other = equal_pairs(sets.numbers())
        short, full = np.concatenate([one, other]), np.concatenate([other, one])
        found = self.aligned(NameSets(np.arange(len(sets.names) + 1), sets.names), short, full)
        ends = found[:, [alignment.FIRST_WORD, alignment.LAST_WORD]]
        vague = (found[:, alignment.WORDS] == 1) | (ends == alignment.INITIAL).any(axis=1)
        vague &= found[:, alignment.MISSING] + found[:, alignment.CLIPPED] == 0
        vague &= found[:, alignment.LETTERS_LEFT] > 1
        lengths = np.diff(self.letters.starts)[sets.names]
        kept = np.ones(len(sets.names), bool)
        kept[short[vague & (lengths[short] < lengths[full])]] = False
        return NameSets(np.concatenate([[0], np.cumsum(kept)])[sets.starts], sets.names[kept])


@dataclass(frozen=True)
class Held:
    """Member `k` has the handles in set `k` of `values`, and the personal names in set `count + k`.

    `chosen` is the same sets with each value's name in its place. `own_fit` says how well a member's handles spell its
    own name, and `native` whether that is in a script other than Latin.
    """

    values: NameSets
    chosen: NameSets
    addresses: NameSets
    own_fit: NDArray[np.float32]
    native: NDArray[np.bool_]

    @classmethod
    def of(cls, fields: Fields, scorer: ValueScorer, names: Names | None, groups: Numbers | None = None) -> "Held":
        """For each member, or for each group of members with all their values."""
        named, each = fields.sets(fields.field == NAME, groups), np.arange(len(fields.lists), dtype=np.int32)
        named = names.fullest(named) if names and groups is not None else named
        values = fields.sets(fields.field != NAME, groups).joined(named)
        own_fit, native = np.zeros((len(each), 2), np.float32), np.zeros(len(each), bool)
        if names:
            own = names.aligned(values, each + len(each), each)
            own_fit[:, 0] = (own[:, alignment.NEAR] + own[:, alignment.WHOLE]) / 15
            own_fit[:, 1] = np.sqrt(own[:, alignment.LETTERS_LEFT]) / 2
            native[named.numbers()[names.native[named.names]]] = True
        return cls(values, scorer.names_of(values), fields.sets(fields.field == EMAIL, groups), own_fit, native)

    def named(self, members: Numbers) -> Numbers:
        """The numbers of the sets that hold those members' personal names."""
        return members + np.int32(self.addresses.size)


@dataclass(frozen=True)
class Evidence:
    """Everything needed to weigh pairs of members. It travels to a cluster's workers.

    `domains` holds numbers of mail domains. `address_holders` and `domain_bits` have an entry for each value or domain.
    """

    scorer: ValueScorer
    names: Names | None
    held: Held
    address_holders: NDArray[np.int64]
    domains: NDArray[np.int32]
    domain_bits: NDArray[np.float64]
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
            general = model if model.recipe == "default" else model_file.starter()
            texts, holders = fields.values["name"], fields.holders(named)
            names = Names(
                scorer if general is model else list_scorer(general, *population),
                name_words(texts[holders > 0], len(texts), general.arrays),
                fields.letters,
                holders,
                fields.values["native"].to_numpy(),
            )
        domains, distinct = fields.values["domain"].factorize()
        users = np.bincount(domains[fields.value[mailed]], minlength=len(distinct))
        bits = np.log2((mailed.sum() + 20) / np.maximum(users - 1.5, 0.5)) * (distinct != "")
        held = Held.of(fields, scorer, names)
        return cls(scorer, names, held, fields.holders(mailed), domains.astype(np.int32), bits, int(fields.sizes.max()))

    def regrouped(self, fields: Fields, groups: Numbers) -> "Evidence":
        """For groups of members, each of which holds all their values."""
        return replace(self, held=Held.of(fields, self.scorer, self.names, groups))


def _counted_once(fields: Fields) -> NDArray[np.bool_]:
    """The entries by which rarity is counted. The scorer allows for two holders, and a person may be in every list."""
    holdings, holding = np.unique(fields.spellings[fields.value] << 32 | fields.member, return_inverse=True)
    _, first, group, counts = np.unique(holdings >> 32, True, True, True)
    rank, few = np.arange(len(holdings)) - first[group], counts[group] < CROWD + len(fields.sizes)
    return np.asarray(~(few & (rank >= 2))[holding] | (fields.letters.digits[fields.value] != 0))
