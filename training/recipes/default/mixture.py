"""Scoring with a trained model as a mixture of two experts: its own network, and the starter's.

What a model learned holds for people like those it was trained on. How much likelier a pair's names are by its n-gram
counts than by the lexicon alone gives the odds that they are such people, and so the two experts' parts.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.descriptions import familiarity, uncounted
from training.recipes.default.network import Layers
from training.recipes.default.scorer import Numbers, Scorer
from training.text.letters import NameSets


def mixed_weights(
    trained: Scorer, starter: Layers, sets: NameSets, first: Numbers, second: Numbers
) -> NDArray[np.float64]:
    """Each pair's log2 likelihood ratio. Each set of `first` has one name."""
    own = trained.weights(sets, first, second)
    general = replace(trained, layers=starter, profiles=uncounted(trained.profiles)).weights(sets, first, second)
    odds = _log_odds_of_home(trained, sets, first, second)
    return np.asarray(np.logaddexp2(own + odds, general) - np.logaddexp2(odds, 0))


def _log_odds_of_home(trained: Scorer, sets: NameSets, first: Numbers, second: Numbers) -> NDArray[np.float64]:
    """Summed over each pair's distinct names."""
    candidates, priors = sets.names[sets.starts[first]], sets.chosen(second)
    bits, pair = familiarity(trained.profiles), priors.numbers()
    fresh = (np.diff(priors.names, prepend=-1) != 0) | (np.diff(pair, prepend=-1) != 0)
    return np.asarray(
        bits[candidates] + np.bincount(pair, bits[priors.names] * fresh * (priors.names != candidates[pair]))
    )
