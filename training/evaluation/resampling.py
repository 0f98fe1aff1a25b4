"""Intervals from resampling identities. The pairs of one identity are not independent, so they are drawn together."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

DRAWS = 200


def resamples(identities: ArrayLike, seed: int, draws: int = DRAWS) -> Iterator[NDArray[np.float64]]:
    """For each draw of identities with replacement, how often every pair counts."""
    distinct, owners = np.unique(np.asarray(identities), return_inverse=True)
    random = np.random.default_rng(seed)
    for _ in range(draws):
        drawn = random.integers(len(distinct), size=len(distinct))
        yield np.bincount(drawn, minlength=len(distinct)).astype(np.float64)[owners]


def interval(values: ArrayLike, level: float = 0.95) -> tuple[float, float]:
    """The range that holds the middle `level` of a figure's values over the draws."""
    low, high = np.quantile(np.asarray(values, np.float64), [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def estimates(
    measure: Callable[[NDArray[np.float64]], Mapping[str, float]], identities: ArrayLike, seed: int
) -> dict[str, float]:
    """The figures that `measure` gives when every pair counts once, each with a 95% interval as `_low` and `_high`."""
    draws = [measure(counts) for counts in resamples(identities, seed)]
    row = {}
    for name, value in measure(np.ones(np.shape(identities))).items():
        row[name] = float(value)
        row[f"{name}_low"], row[f"{name}_high"] = interval([draw[name] for draw in draws])
    return row
