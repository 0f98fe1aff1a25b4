"""A fitted identification function: the name of its recipe, plain arrays, and a card that describes it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from db.errors import MobiusError
from training import recipes

if TYPE_CHECKING:
    import pandas as pd

    from training.text.pairs import Pairs

LIBRARIES = ("mobius", "numba", "numpy", "scikit-learn")


@dataclass(frozen=True, eq=False)
class Model:
    """The card holds only what JSON can: the dataset's digest, the seed, library versions and test results."""

    recipe: str
    arrays: recipes.Arrays = field(repr=False)
    card: Mapping[str, Any] = field(default_factory=dict)

    def weights(self, pairs: "Pairs") -> NDArray[np.float64]:
        """For each pair, log2 of how much likelier it is from one owner than from two. Runs on one thread."""
        return recipes.recipe(self.recipe).weights(self.arrays, pairs)

    def explain(self, pairs: "Pairs") -> list[str]:
        """For each pair, the evidence behind its weight as one readable line."""
        return recipes.recipe(self.recipe).explain(self.arrays, pairs)


def fit(recipe: str, pairs: "pd.DataFrame", seed: int, card: Mapping[str, Any] | None = None) -> Model:
    """Fit a recipe to the training side of a dataset."""
    from importlib.metadata import version

    arrays = recipes.recipe(recipe).fit(pairs, seed)
    return Model(
        recipe, arrays, {**(card or {}), "seed": seed, "versions": {name: version(name) for name in LIBRARIES}}
    )


def check_prior(prior: float) -> None:
    """Refuse a prior that no evidence could move."""
    if not 0 < prior < 1:
        raise MobiusError(f"The prior {prior:g} is not a chance between 0 and 1. Give one such as 0.5 or 0.001.")


def probability(weights: NDArray[np.float64], prior: float) -> NDArray[np.float64]:
    """The chance of one owner, given the weights and that chance before the usernames were seen."""
    check_prior(prior)
    log_odds = weights + math.log2(prior / (1 - prior))
    return np.asarray(np.exp2(-np.logaddexp2(0, -log_odds)))
