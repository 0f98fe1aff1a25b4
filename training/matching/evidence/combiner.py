"""The small network that turns the comparisons of two members' fields into one weight."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from training.runtime.dense import dense

FILE = Path(__file__).with_name("combiner.npz")


def combined(features: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each row's weight, in bits."""
    *hidden, last = _layers()
    for layer in hidden:
        features = dense(features, layer, rectified=True)
    return dense(features, last, rectified=False)[:, 0].astype(np.float64).round(3)


@cache
def _layers() -> list[NDArray[np.float32]]:
    """Each layer's last row is its bias."""
    with np.load(FILE) as arrays:
        return list(arrays.values())
