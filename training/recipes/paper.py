"""The paper's recipe: its 414 features, scaled, under regularised logistic regression."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from db.errors import MobiusError
from training.features.catalog import BEHAVIOURS, COLUMNS, NAMES
from training.features.lexicon import Lexicon, holds_lexicon, installed_lexicon
from training.features.matrix import CHUNK, feature_matrix, features
from training.features.spelling import Matrix
from training.recipes import Arrays
from training.text.pairs import Pairs

if TYPE_CHECKING:
    import pandas as pd

PER_FEATURE = ("means", "coefficients")
LARGEST = 1e12  # no fitted number comes near this, and below it no weight can overflow
SHORTEST_SHARED = 3
NOTABLE_BITS = 0.5


def fit(pairs: "pd.DataFrame", seed: int) -> dict[str, NDArray[Any]]:
    """The weight is `intercept` plus the sum of `coefficients` times each feature's distance from its mean, in bits."""
    from training.recipes.learners import fitted_scaler, tuned_logistic_regression  # scoring needs no scikit-learn
    from training.text.pair_columns import pairs_of  # nor pandas

    lexicon = installed_lexicon()
    matrix = feature_matrix(lexicon, pairs_of(pairs))
    scaler = fitted_scaler(matrix)
    labels, identities = pairs["label"].to_numpy(bool), pairs["identity"].to_numpy()
    learner, _ = tuned_logistic_regression(scaler.transform(matrix), labels, identities, seed)
    base_odds = labels.sum() / (~labels).sum()
    return {
        **lexicon.arrays,
        "features": np.array(NAMES),
        "means": scaler.mean_,
        "coefficients": learner.coef_[0] / scaler.scale_ / math.log(2),
        "intercept": (learner.intercept_.astype(np.float64) - math.log(base_odds)) / math.log(2),
    }


def weights(arrays: Arrays, pairs: Pairs) -> NDArray[np.float64]:
    """Each pair's log2 likelihood ratio."""
    means, coefficients = _in_catalog_order(arrays)
    sums = [np.einsum("pf,f->p", matrix, coefficients) for _, matrix in _matrices(arrays, pairs)]
    return np.asarray(np.concatenate([np.empty(0), *sums]) + (arrays["intercept"][0] - (means * coefficients).sum()))


def explain(arrays: Arrays, pairs: Pairs) -> list[str]:
    """What the names share, and the behaviours that move each weight furthest from that of an average training pair."""
    means, coefficients = _in_catalog_order(arrays)
    behaviours, of_feature = np.unique(list(BEHAVIOURS.values()), return_inverse=True)
    by_behaviour = np.eye(len(behaviours))[of_feature] * coefficients[:, None]
    lines = []
    for chunk, matrix in _matrices(arrays, pairs):
        for row, bits in enumerate(((matrix - means) @ by_behaviour).tolist()):
            shared = _shared(*chunk.usernames(row), int(matrix[row, COLUMNS["common_substring_max"]]))
            strongest = sorted(zip(bits, behaviours, strict=True), key=lambda entry: -abs(entry[0]))[:3]
            moves = ", ".join(f"{name} {value:+.1f}" for value, name in strongest if abs(value) >= NOTABLE_BITS)
            lines.append(f"{shared}; in bits: {moves}" if moves else shared)
    return lines


def check(arrays: Arrays) -> None:
    """Raise MobiusError unless the arrays are a model that this version can apply."""
    names = arrays.get("features", np.empty(0))
    shapes = {"intercept": (1,), **dict.fromkeys(PER_FEATURE, names.shape)}
    named = names.dtype.kind == "U" and names.ndim == 1 and len(set(names)) == len(names)
    if not (named and holds_lexicon(arrays) and all(_is_sound(arrays.get(k), shape) for k, shape in shapes.items())):
        raise MobiusError("its arrays are not those of the paper recipe. Export or train the model again.")
    if unknown := [name for name in names.tolist() if name not in COLUMNS]:
        raise MobiusError(f"it needs the feature {unknown[0][:80]!r}, which this version lacks. Upgrade mobius.")


def _is_sound(numbers: NDArray[Any] | None, shape: tuple[int, ...]) -> bool:
    if numbers is None or numbers.dtype != np.float64 or numbers.shape != shape:
        return False
    return bool((abs(numbers) < LARGEST).all())


def _in_catalog_order(arrays: Arrays) -> NDArray[np.float64]:
    ordered = np.zeros((len(PER_FEATURE), len(NAMES)))
    ordered[:, [COLUMNS[name] for name in arrays["features"].tolist()]] = [arrays[name] for name in PER_FEATURE]
    return ordered


def _matrices(arrays: Arrays, pairs: Pairs) -> Iterator[tuple[Pairs, Matrix]]:
    lexicon = Lexicon(arrays)
    return ((chunk, features(lexicon, chunk)) for chunk in pairs.chunks(CHUNK))


def _shared(candidate: str, priors: list[str], length: int) -> str:
    if candidate in priors:
        return "the same username"
    if length < SHORTEST_SHARED:
        return f"no {SHORTEST_SHARED} characters in a row are shared"
    substrings = (candidate[start : start + length] for start in range(len(candidate)))
    return f"shares `{next(text for text in substrings if any(text in prior for prior in priors))}`"
