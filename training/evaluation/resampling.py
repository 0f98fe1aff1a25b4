"""Bootstrap intervals. The pairs of one identity are not independent, so identities are what is resampled."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

DRAWS = 200
Measure = Callable[[NDArray[np.float64]], Mapping[str, float]]  # metrics, given how often each pair counts
Samples = Mapping[str, Sequence[pd.DataFrame]]  # for each method, what `bootstrap` gave on each fold


def resamples(identities: ArrayLike, seed: int, draws: int = DRAWS) -> Iterator[NDArray[np.float64]]:
    """For each draw of identities with replacement, how often every pair counts."""
    distinct, numbers = np.unique(np.asarray(identities), return_inverse=True)
    random = np.random.default_rng(seed)
    for _ in range(draws):
        drawn = random.integers(len(distinct), size=len(distinct))
        yield np.bincount(drawn, minlength=len(distinct)).astype(np.float64)[numbers]


def interval(values: ArrayLike, level: float = 0.95) -> tuple[float, float]:
    """The range that holds the middle `level` of a metric's values over the draws."""
    low, high = np.quantile(np.asarray(values, np.float64), [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def bootstrap(measure: Measure, identities: ArrayLike, seed: int) -> pd.DataFrame:
    """A column for each metric. In the first row every pair counts once, and each other row is a resample."""
    return pd.DataFrame([measure(np.ones(np.shape(identities))), *map(measure, resamples(identities, seed))])


def estimates(folds: Sequence[pd.DataFrame]) -> dict[str, float]:
    """Each metric's mean over the folds with a 95% interval, `_low` to `_high`, and if there are several its `_sd`."""
    row = {}
    for name in folds[0].columns:
        values = np.array([fold[name] for fold in folds], np.float64)
        row[name] = float(values[:, 0].mean())
        row[f"{name}_low"], row[f"{name}_high"] = interval(values[:, 1:].mean(axis=0))
        if len(folds) > 1:
            row[f"{name}_sd"] = float(values[:, 0].std(ddof=1))
    return row


def by_method(samples: Samples) -> pd.DataFrame:
    """A row of estimates for each method."""
    return pd.DataFrame({"method": method, **estimates(folds)} for method, folds in samples.items())


def by_fold(samples: Samples) -> pd.DataFrame:
    """The value of each method's metrics on each fold."""
    return pd.DataFrame(
        {"metric": metric, "method": method, "fold": number, "value": value}
        for method, folds in samples.items()
        for number, fold in enumerate(folds, 1)
        for metric, value in fold.iloc[0].items()
    )


def paired_differences(samples: Samples, baselines: Collection[str]) -> pd.DataFrame:
    """Each method less each later one, on the same folds and resamples. Baselines are not set against each other."""
    rows = []
    for method, versus in combinations(samples, 2):
        if method not in baselines or versus not in baselines:
            gaps = [own - other for own, other in zip(samples[method], samples[versus], strict=True)]
            for metric in gaps[0].columns:
                gap = estimates([fold[metric].to_frame("difference") for fold in gaps])
                rows.append({"metric": metric, "method": method, "versus": versus, **gap})
    return pd.DataFrame(rows)
