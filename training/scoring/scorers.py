"""Weighing the values in member lists against each other, with a model of either recipe."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.recipes.default.scorer import Scorer as DefaultScorer
from training.recipes.model import Model
from training.scoring.findings.serials import numbered_names, pattern_weights
from training.scoring.findings.value_rules import Context
from training.scoring.typed_pairs import ByCandidate
from training.scoring.value_scorer import PATTERN, UNCHOSEN, Scorer, ValueScorer, traits_of
from training.text.letters import NameSets
from training.text.scripts import NameCounts
from training.text.strings import Strings

FEWEST_WITNESSES, AGREEING_BITS = 5, 6


def list_scorer(model: Model, values: pd.DataFrame, members: NameSets, lists: NDArray[np.int64]) -> ValueScorer:
    """A scorer of the distinct rows of `read_values`, given who holds them and in which list each member is.

    It learns from the lists which numbered patterns they use and which native names are common in them. The default
    recipe learns the same of other names.
    """
    numbers, distinct = values["name"].factorize()
    name_of, holders = numbers.astype(np.int32), members.numbers()
    names = Strings.from_arrow(pd.Series(distinct).array)
    by_name: Scorer = ByCandidate(model, names)
    if model.recipe == "default":
        named = members if len(names) == len(values) else NameSets.of(holders, name_of[members.names])
        by_name = DefaultScorer.of_lists(model.arrays, names, named)

    traits, numbered, sizes = traits_of(values), numbered_names(values), np.bincount(lists)
    traits[numbered.index] |= PATTERN
    native = values["native"].to_numpy()[members.names]
    held = np.unique(holders[native].astype(np.int64) << 32 | name_of[members.names[native]]).astype(np.int32)
    counts = NameCounts.of(names.take(held), members.size)
    context = Context(listed=True, level=math.log2(max(sizes.max(initial=0), 8)), counts=counts)
    texts = names if values["text"].equals(values["name"]) else Strings.from_arrow(values["text"].array)
    scorer = ValueScorer(by_name, texts, traits, names, name_of, context)

    entries = np.flatnonzero(traits[members.names] & PATTERN)
    rows = numbered.loc[members.names[entries]].assign(member=holders[entries], list=lists[holders[entries]])
    patterns = pattern_weights(rows, sizes, context.level, partial(_agreement, scorer, members))
    return replace(scorer, context=replace(context, patterns=patterns))


def _agreement(scorer: ValueScorer, members: NameSets, first: NDArray[np.int64], second: NDArray[np.int64]) -> float:
    """The share of these pairs of members whose values agree apart from the numbered ones."""
    chosen = members.chosen(np.concatenate([first, second]).astype(np.int32))
    kept = scorer.traits[chosen.names] & (PATTERN | UNCHOSEN) == 0
    counts = np.bincount(chosen.numbers()[kept], minlength=chosen.size)
    pairs = np.flatnonzero(counts.reshape(2, -1).all(axis=0)).astype(np.int32)
    if len(pairs) < FEWEST_WITNESSES:
        return math.nan
    others = NameSets(np.concatenate([[0], np.cumsum(counts)]), chosen.names[kept])
    return float(np.mean(scorer.weights(others, pairs, pairs + len(first)) > AGREEING_BITS))
