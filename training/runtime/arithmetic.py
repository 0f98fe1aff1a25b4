"""Small steps on bits and logarithms that kernels share."""

import math
from typing import Any

import numpy as np
from numba.extending import intrinsic

from training.runtime.compiled import inline


@intrinsic  # type: ignore[untyped-decorator]
def ones(_: Any, mask: Any) -> Any:
    """The number of bits that are set."""
    return mask(mask), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inline
def lowest(mask: int) -> int:
    """The position of the lowest bit that is set."""
    return int(ones((mask & -mask) - 1))


@inline
def bit_range(start: int, stop: int) -> int:
    """The mask of the positions from `start` up to `stop`."""
    return (1 << stop) - (1 << start)


@inline
def root(count: int) -> float:
    """The square root, in single precision."""
    return float(math.sqrt(np.float32(count)))


@inline
def log2(value: float) -> float:
    """The logarithm to within 0.002, read from the bits of a positive number. Several times quicker than libm's."""
    bits = np.float64(value).view(np.int64)
    rest = (bits & ((1 << 52) - 1)) * 2.0**-52
    return float((bits >> 52) - 1023 + rest * (1.4235 + rest * (-0.5878 + rest * 0.1643)))
