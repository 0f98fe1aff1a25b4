"""Pairs as the arrays that kernels read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Pairs:
    """Pair `k` has the candidate `names[candidates[k]]` and the priors `names[priors[starts[k]:starts[k + 1]]]`.

    Names are in canonical form and never empty, and every pair has at least one prior.
    """

    names: Sequence[str]
    candidates: NDArray[np.int32]
    starts: NDArray[np.int64]
    priors: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.candidates)
