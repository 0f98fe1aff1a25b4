"""The default recipe: a small network that weighs what two owners' names share by how rare it is."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from training.recipes import Arrays
from training.recipes.default.evidence import COMPARED
from training.recipes.default.mixture import mixed_weights
from training.recipes.default.scorer import Scorer
from training.recipes.default.storage import STARTER_LAYERS, check, layers
from training.text.letters import NameSets
from training.text.pairs import Pairs

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["check", "explain", "feature_names", "features", "fit", "weights"]


def fit(pairs: "pd.DataFrame", seed: int) -> Arrays:
    """Carry on from the starter with the identities of the training side."""
    from training.recipes.default.learning.fine_tuning import adapted

    return adapted(pairs, seed)


def weights(arrays: Arrays, pairs: Pairs) -> NDArray[np.float64]:
    """Each pair's log2 likelihood ratio."""
    scorer = Scorer.of_pairs(arrays, pairs)
    if STARTER_LAYERS[0] not in arrays:
        return scorer.weights(*_sets(pairs))
    return mixed_weights(scorer, layers(arrays, STARTER_LAYERS), *_sets(pairs))


def explain(arrays: Arrays, pairs: Pairs) -> list[str]:
    """What each candidate and its closest prior have in common, and how they differ."""
    _, closest, reasons = Scorer.of_pairs(arrays, pairs).reasons(*_sets(pairs))
    several = np.diff(pairs.starts) > 1
    return [
        f"closest to `{pairs.names[prior]}`: {reason}" if more else reason
        for prior, reason, more in zip(closest, reasons, several, strict=True)
    ]


def feature_names() -> list[str]:
    """The columns of `features`."""
    return [f"closest_{name}" for name in COMPARED]


def features(arrays: Arrays, pairs: Pairs) -> NDArray[np.float32]:
    """The comparison of each candidate with its closest prior."""
    return Scorer.of_pairs(arrays, pairs).strongest(*_sets(pairs)).features[:, : len(COMPARED)]


def _sets(pairs: Pairs) -> tuple[NameSets, NDArray[np.int32], NDArray[np.int32]]:
    """The candidates and then the sets of priors, with the positions of each."""
    each = np.arange(len(pairs), dtype=np.int32)
    priors = NameSets.of(np.repeat(each, np.diff(pairs.starts)), pairs.priors)
    return NameSets(np.arange(len(pairs) + 1), pairs.candidates).joined(priors), each, each + len(pairs)
