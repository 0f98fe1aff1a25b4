"""A Deep Sets network: two layers read each comparison of names, and two more weigh a pair from all of them."""

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import vector_kernel
from training.runtime.dense import Matrix, dense

Layers = list[Matrix]  # each layer's last row is its bias
POOLED_LAYER = 2  # the first layer that sees pairs


def activations(layers: Layers, features: Matrix, starts: NDArray[np.int64]) -> list[Matrix]:
    """The input of each layer and then the output, which is each pair's natural log likelihood ratio."""
    found = [features]
    for number, layer in enumerate(layers):
        if number == POOLED_LAYER:
            found.append(np.zeros((len(starts) - 1, 2 * found[-1].shape[1]), np.float32))
            _pool(found[-2], starts, found[-1])
        found.append(dense(found[-1], layer, rectified=number < len(layers) - 1))
    return found


@vector_kernel
def _pool(inputs: Matrix, starts: NDArray[np.int64], out: Matrix) -> None:
    """Each pair's greatest values, then its mean values."""
    width = inputs.shape[1]
    for pair in range(len(out)):
        share = np.float32(1 / (starts[pair + 1] - starts[pair]))
        for row in range(starts[pair], starts[pair + 1]):
            for j in range(width):
                out[pair, j] = max(out[pair, j], inputs[row, j])
                out[pair, width + j] += share * inputs[row, j]
