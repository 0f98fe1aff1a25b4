"""Recipes: the ways to fit an identification function. Each is imported only when it is used."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from db.errors import MobiusError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from training.text.pairs import Pairs

NAMES = ("default", "paper")
Arrays = Mapping[str, "NDArray[Any]"]


class Recipe(Protocol):
    """What a recipe's module offers."""

    def fit(self, pairs: "pd.DataFrame", seed: int) -> Arrays:
        """Learn from the training side of a dataset."""

    def weights(self, arrays: Arrays, pairs: "Pairs") -> "NDArray[np.float64]":
        """Each pair's log2 likelihood ratio, on one thread and without holding the GIL."""

    def explain(self, arrays: Arrays, pairs: "Pairs") -> list[str]:
        """One readable line for each pair."""

    def check(self, arrays: Arrays) -> None:
        """Raise MobiusError unless the arrays are what the kernels rely on."""


def recipe(name: str) -> Recipe:
    """The recipe of that name."""
    if name not in NAMES:
        raise MobiusError(f"There is no recipe {name!r}. Choose {' or '.join(NAMES)}.")
    return cast(Recipe, import_module(f"{__name__}.{name}"))
