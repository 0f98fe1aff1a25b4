"""The small network that turns the comparisons of two members' fields into one weight."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("combiner.npz")


def combined(features: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each row's weight, in bits."""
    *hidden, last = _layers()
    for layer in hidden:
        features = np.maximum(features @ layer[:-1] + layer[-1], 0)
    return np.asarray(features @ last[:-1, 0] + last[-1, 0], np.float64).round(3)


@cache
def _layers() -> list[NDArray[np.float32]]:
    """Each layer's last row is its bias."""
    with np.load(FILE) as arrays:
        return list(arrays.values())
