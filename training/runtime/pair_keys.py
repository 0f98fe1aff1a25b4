"""Pairs of numbers as single integers, which sort and compare quickly."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Keys = NDArray[np.int64]


def pair_keys(first: ArrayLike, second: ArrayLike) -> Keys:
    """One number for each pair, whichever way round it is given."""
    one, other = np.asarray(first), np.asarray(second)
    return np.asarray(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other).astype(np.int64))


def pair_ends(keys: Keys) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The two numbers in each key."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def distinct(keys: Keys) -> Keys:
    """Sorts the keys in place, and gives each once. Several times as quick as `np.unique`, which hashes them first."""
    keys.sort()
    return np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))
