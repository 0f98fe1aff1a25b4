"""Polynomial hashes of any span of many texts, so that a rule is tried on a whole list without building a string."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

BASE = 0x9E3779B97F4A7C15
INVERSE = pow(BASE, -1, 2**64)


class Hashed(NamedTuple):
    """The hashes of some strings, and BASE to the power of their lengths."""

    value: Hashes
    scale: Hashes

    def then(self, other: "Hashed") -> "Hashed":
        """Each string followed by the other's."""
        return Hashed(self.value + self.scale * other.value, self.scale * other.scale)


class Texts:
    """Lower-case ASCII texts, of which only the letters are hashed, and the digits if asked.

    Text `k` is `raw[starts[k]:stops[k]]`. `rank` turns a position in `raw` into one in `symbols`, which is hashed.
    """

    def __init__(self, texts: Sequence[str], digits: bool) -> None:
        self.raw = np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)
        self.stops = np.flatnonzero(self.raw == 0)
        self.starts = np.concatenate([[0], self.stops + 1])[:-1]
        self.kept = (self.raw - ord("a") < 26) | ((self.raw - ord("0") < 10) & digits)
        self.rank = np.concatenate([[0], np.cumsum(self.kept)])
        self.symbols = self.raw[self.kept]
        self._powers, self._inverses = (_powers(base, len(self.symbols) + 2) for base in (BASE, INVERSE))
        self._sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(self.symbols * self._powers[1:-1])])

    def hashed(self, starts: Positions, stops: Positions) -> Hashed:
        """The hashes of spans of `symbols`."""
        return Hashed((self._sums[stops] - self._sums[starts]) * self._inverses[starts], self._powers[stops - starts])

    def spelled(self, start: int, stop: int) -> str:
        """One span of `symbols`."""
        return self.symbols[start:stop].tobytes().decode()


def outermost(marks: Positions, starts: Positions, stops: Positions) -> tuple[Positions, Positions]:
    """The first and the last of the sorted `marks` that lie strictly inside each span, or its stop if none does."""
    padded = np.append(marks, np.iinfo(np.intp).max)
    first = np.minimum(padded[np.searchsorted(marks, starts, "right")], stops)
    return first, np.where(first < stops, padded[np.searchsorted(marks, stops) - 1], stops)


def _powers(base: int, count: int) -> Hashes:
    factors = np.full(count, base, np.uint64)
    factors[0] = 1
    return np.cumprod(factors)
