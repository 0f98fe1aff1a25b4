"""The default recipe: a small network that weighs what two owners' names share by how rare it is."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from training.pairs import Pairs
from training.recipes import Arrays
from training.recipes.default.comparison import NAMES
from training.recipes.default.judge import Judge
from training.recipes.default.storage import check

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["check", "explain", "feature_names", "features", "fit", "weights"]


def fit(pairs: "pd.DataFrame", seed: int) -> Arrays:
    """Carry on from the starter with the identities of the training side."""
    from training.recipes.default.fitting import adapted

    return adapted(pairs, seed)


def weights(arrays: Arrays, pairs: Pairs) -> NDArray[np.float64]:
    """Each pair's log2 likelihood ratio."""
    each = np.arange(len(pairs), dtype=np.int32)
    return Judge.of_pairs(arrays, pairs).weights(each, each)


def explain(arrays: Arrays, pairs: Pairs) -> list[str]:
    """What each candidate and its closest prior have in common, and how they differ."""
    each = np.arange(len(pairs), dtype=np.int32)
    _, closest, reasons = Judge.of_pairs(arrays, pairs).reasons(each, each)
    several = np.diff(pairs.starts) > 1
    return [
        f"closest to `{pairs.names[prior]}`: {reason}" if more else reason
        for prior, reason, more in zip(closest, reasons, several, strict=True)
    ]


def feature_names() -> list[str]:
    """The columns of `features`."""
    return [f"closest_{name}" for name in NAMES]


def features(arrays: Arrays, pairs: Pairs) -> NDArray[np.float32]:
    """The comparison of each candidate with its closest prior."""
    each = np.arange(len(pairs), dtype=np.int32)
    return Judge.of_pairs(arrays, pairs).strongest(each, each).features[:, : len(NAMES)]
