"""A Deep Sets network: two layers read each comparison of names, and two more weigh a pair from all of them."""

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import bare_kernel

Matrix = NDArray[np.float32]
Layers = list[Matrix]  # each layer's last row is its bias
POOLED_LAYER = 2  # the first layer that sees pairs


def activations(layers: Layers, features: Matrix, starts: NDArray[np.int64]) -> list[Matrix]:
    """The input of each layer and then the output, which is each pair's natural log likelihood ratio."""
    found = [features]
    for number, layer in enumerate(layers):
        if number == POOLED_LAYER:
            found.append(np.zeros((len(starts) - 1, 2 * found[-1].shape[1]), np.float32))
            _pool(found[-2], starts, found[-1])
        count, inputs = found[-1].shape
        if inputs != len(layer) - 1:
            raise ValueError(f"Layer {number} takes {len(layer) - 1} inputs, not {inputs}.")
        out = np.empty((count + 3, layer.shape[1]), np.float32)
        _dense(found[-1], layer, np.float32(0 if number < len(layers) - 1 else -np.inf), out)
        found.append(out[:count])
    return found


@bare_kernel
def _dense(inputs: Matrix, layer: Matrix, floor: np.float32, out: Matrix) -> None:
    """Unlike BLAS, this stays on the calling thread and gives a row the same result in any batch.

    It works on four rows at a time, so `out` has three to spare, and on four inputs at a time while four remain.
    """
    last, size, width = len(inputs) - 1, len(layer) - 1, layer.shape[1]
    for r in range(0, last + 1, 4):
        a, b, c, d = inputs[r], inputs[min(r + 1, last)], inputs[min(r + 2, last)], inputs[min(r + 3, last)]
        p, q, s, t = out[r], out[r + 1], out[r + 2], out[r + 3]
        for j in range(width):
            p[j] = q[j] = s[j] = t[j] = layer[size, j]
        for k in range(0, size - 3, 4):
            w, x, y, z = layer[k], layer[k + 1], layer[k + 2], layer[k + 3]
            a0, a1, a2, a3, b0, b1, b2, b3 = a[k], a[k + 1], a[k + 2], a[k + 3], b[k], b[k + 1], b[k + 2], b[k + 3]
            c0, c1, c2, c3, d0, d1, d2, d3 = c[k], c[k + 1], c[k + 2], c[k + 3], d[k], d[k + 1], d[k + 2], d[k + 3]
            for j in range(width):
                wj, xj, yj, zj = w[j], x[j], y[j], z[j]
                p[j] += a0 * wj + a1 * xj + a2 * yj + a3 * zj
                q[j] += b0 * wj + b1 * xj + b2 * yj + b3 * zj
                s[j] += c0 * wj + c1 * xj + c2 * yj + c3 * zj
                t[j] += d0 * wj + d1 * xj + d2 * yj + d3 * zj
    for r in range(last + 1):
        p = out[r]
        for k in range(size - size % 4, size):
            w, a0 = layer[k], inputs[r, k]
            for j in range(width):
                p[j] += a0 * w[j]
        for j in range(width):
            p[j] = max(p[j], floor)


@bare_kernel
def _pool(inputs: Matrix, starts: NDArray[np.int64], out: Matrix) -> None:
    """Each pair's greatest values, then its mean values."""
    width = inputs.shape[1]
    for pair in range(len(out)):
        share = np.float32(1 / (starts[pair + 1] - starts[pair]))
        for row in range(starts[pair], starts[pair + 1]):
            for j in range(width):
                out[pair, j] = max(out[pair, j], inputs[row, j])
                out[pair, width + j] += share * inputs[row, j]
