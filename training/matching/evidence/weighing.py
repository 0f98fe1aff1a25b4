"""One weight for two members, from their handles (usernames and addresses) and their personal names."""

import logging
from collections.abc import Callable

import numpy as np

from training.matching.evidence.agreement import Floats, compare, shared
from training.matching.evidence.combiner import combined, inputs
from training.matching.evidence.members import Evidence
from training.matching.fields import CROWD, Numbers
from training.runtime.workers import Workers, spans
from training.text.letters import NameSets

log = logging.getLogger(__name__)
PAIRS_PER_CHUNK = 30_000
UNRELATED = -8.0  # the weight of two members that cannot be compared
ADDRESS_BITS, DOUBT_BITS = 32.0, 3.0
# Invented people draw on short lists of names, and so have more namesakes than real ones. Chosen on validation people.
FULL_NAME_BITS = 2.0


def member_weights(evidence: Evidence, first: Numbers, second: Numbers, workers: Workers) -> Floats:
    """Each pair's log2 likelihood ratio."""
    return _in_chunks(_member_weights, evidence, first, second, workers)


def value_weights(evidence: Evidence, first: Numbers, second: Numbers, workers: Workers) -> Floats:
    """The weights of pairs of single values, by their letters."""
    return _in_chunks(_value_weights, evidence, first, second, workers)


def _in_chunks(
    function: Callable[[Evidence, tuple[Numbers, Numbers]], Floats],
    evidence: Evidence,
    first: Numbers,
    second: Numbers,
    workers: Workers,
) -> Floats:
    weights, parts = np.empty(len(first)), [slice(*span) for span in spans(len(first), PAIRS_PER_CHUNK)]
    for part, found in zip(parts, workers(function, evidence, ((first[p], second[p]) for p in parts)), strict=True):
        log.info("Weighing pairs: %s of %s", f"{part.stop:,}", f"{len(first):,}")
        weights[part] = found
    return weights


def _value_weights(evidence: Evidence, pairs: tuple[Numbers, Numbers]) -> Floats:
    assert evidence.names is not None
    each, scorer = np.arange(len(pairs[0]), dtype=np.int32), evidence.names.scorer
    sets = NameSets(np.arange(2 * len(each) + 1), scorer.name_of[np.concatenate(pairs)])
    return scorer.by_name.weights(sets, each, each + len(each))


def _member_weights(evidence: Evidence, pairs: tuple[Numbers, Numbers]) -> Floats:
    holders = shared(evidence.held.addresses, *pairs, evidence.address_holders)
    weights, rest = np.full(len(holders), ADDRESS_BITS + 8), holders != 1  # an address of their own settles it
    if rest.any():
        weights[rest] = _compared_weights(evidence, (pairs[0][rest], pairs[1][rest]), holders[rest])
    return weights


def _compared_weights(evidence: Evidence, pairs: tuple[Numbers, Numbers], holders: Floats) -> Floats:
    compared, names, held = compare(evidence, *pairs, roughly=holders > 0), evidence.names, evidence.held
    weights = np.nan_to_num(compared.handles, nan=UNRELATED)
    if names is not None:
        named = ~np.isnan(compared.names) | ~np.isnan(compared.crossed).all(axis=0)
        weights = np.where(named, combined(inputs(evidence, *pairs, compared)), weights)
        weights += FULL_NAME_BITS * compared.same_full_name
        # The combiner reads names in Latin letters, and knows nothing of how many members bear one. So a name in
        # another script adds no more than it weighs in that script, and one that a crowd bears no more than a crowd's.
        bearers = shared(held.values, held.named(pairs[0]), held.named(pairs[1]), names.holders)
        scripts = [held.native[side] for side in pairs]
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
    if len(held.addresses.names):
        weights = np.where(holders > 0, np.maximum(weights, ADDRESS_BITS + np.clip(weights, -8, 40) / 4), weights)
        # Two names at an address that a list holds twice may be a household, so the pair is left in doubt.
        weights = np.where(compared.clash & (holders > 1), np.log2(evidence.longest), weights)
    return weights
