"""The small network that turns the comparisons of two members' fields into one weight."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from training.matching.evidence import alignment
from training.matching.evidence.agreement import Comparison, Floats, shared
from training.matching.evidence.members import Evidence
from training.matching.fields import Numbers
from training.runtime.dense import dense

FILE = Path(__file__).with_name("combiner.npz")


def inputs(evidence: Evidence, first: Numbers, second: Numbers, compared: Comparison) -> NDArray[np.float32]:
    """A row for each pair. The member whose name is found better comes first, so the order of a pair is moot."""
    sides = []
    for k, members in enumerate((first, second)):
        found = _scaled(compared.in_name[k]), _scaled(compared.in_handles[k])
        sides.append(np.column_stack([*_weight_columns(compared.crossed[k]), *found, evidence.held.own_fit[members]]))
    swap = (sides[0].sum(axis=1) < sides[1].sum(axis=1))[:, None]
    domain = shared(evidence.held.addresses, first, second, evidence.domain_bits, evidence.domains)
    both = [*_weight_columns(compared.handles), *_weight_columns(compared.names), domain / 8]
    return np.column_stack([*both, np.where(swap, sides[1], sides[0]), np.where(swap, *sides)]).astype(np.float32)


def combined(features: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each row's weight, in bits."""
    *hidden, last = _layers()
    for layer in hidden:
        features = dense(features, layer, rectified=True)
    return dense(features, last, rectified=False)[:, 0].astype(np.float64).round(3)


def _weight_columns(weights: Floats) -> tuple[Floats, Floats]:
    return ~np.isnan(weights) * 1.0, np.nan_to_num(weights).clip(-6, 40) / 10


def _scaled(found: NDArray[np.float32]) -> NDArray[np.float32]:
    bits, rest = np.minimum(found[:, : alignment.MISSING_NAME], 45) / 15, found[:, alignment.MISSING_NAME :]
    levels = found[:, [alignment.FIRST_WORD, alignment.LAST_WORD]]
    return np.column_stack([bits, rest[:, 0], levels / 4, levels == 0, np.sqrt(rest[:, -2:]) / 2])


@cache
def _layers() -> list[NDArray[np.float32]]:
    """Each layer's last row is its bias."""
    with np.load(FILE) as arrays:
        return list(arrays.values())
