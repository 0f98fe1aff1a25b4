"""Fitting the network by gradient descent.

scikit-learn's networks can neither pool over a pair's comparisons nor judge one output at several base rates.
"""

import logging

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from threadpoolctl import threadpool_limits

from training.recipes.default.learning.examples import Examples
from training.recipes.default.network import POOLED_LAYER, Layers, Matrix, activations
from training.runtime.compiled import kernel

log = logging.getLogger(__name__)
BATCH = 512
# The loss is logistic at even odds, at the odds of a link between the lists, and halfway between. All three are
# least at the true likelihood ratio, and each attends to another part of its range.
BASE_RATES = np.array([0, 0.55, 1.1], np.float32)
ATTENTION = np.array([1, 0.5, 1], np.float32)


def random_layers(inputs: int, widths: tuple[int, int, int], rng: np.random.Generator) -> Layers:
    """Layers to start from."""
    shapes = zip((inputs, widths[0], 2 * widths[1], widths[2]), (*widths, 1), strict=True)
    return [np.vstack([rng.normal(0, n**-0.5, (n, m)), np.zeros(m)]).astype(np.float32) for n, m in shapes]


def descend(
    start: Layers,
    examples: Examples,
    steps: int,
    rate: float,
    pull: float,
    anchor: Layers | None,
    rng: np.random.Generator,
) -> Layers:
    """Adam with a falling rate, on standardised features. Each step also pulls the layers towards `anchor`, or zero."""
    layers = [layer.copy() for layer in start]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    firsts = np.cumsum(examples.comparisons) - examples.comparisons
    order = np.empty(0, np.int64)
    with threadpool_limits(1):  # more threads would change the sums' order, and are no quicker at this size
        for step in range(steps):
            if len(order) < BATCH:
                log.info("Fitting the network: %d%%", 100 * step // steps)
                order = rng.permutation(len(firsts))
            batch, order = order[:BATCH], order[BATCH:]
            starts = np.concatenate([[0], np.cumsum(examples.comparisons[batch])])
            rows = np.repeat(firsts[batch] - starts[:-1], examples.comparisons[batch]) + np.arange(starts[-1])
            found = activations(layers, examples.features[rows], starts)
            slope = _slope(found[-1][:, 0], examples.labels[batch], examples.mass[batch], examples.rivals[batch])
            pace = rate * min((step + 1) / 50, 1) * (1 - step / steps)
            for k, gradient in enumerate(gradients(layers, found, starts, slope)):
                _adam(
                    layers[k],
                    gradient,
                    means[k],
                    squares[k],
                    pace / (1 - 0.9 ** (step + 1)) * (1 - 0.995 ** (step + 1)) ** 0.5,
                )
                layers[k] -= np.float32(pace * pull) * (layers[k] - anchor[k] if anchor else layers[k])
    return layers


def _slope(ratios: Matrix, labels: NDArray[np.bool_], mass: Matrix, rivals: Matrix) -> Matrix:
    """The loss's derivative by each pair's output."""
    offsets = rivals[:, None] * BASE_RATES
    chance = expit(ratios[:, None] - offsets)
    return np.asarray(np.where(labels[:, None], chance - 1, chance * np.exp(offsets)) @ ATTENTION * mass, np.float32)


def gradients(layers: Layers, found: list[Matrix], starts: NDArray[np.int64], slope: Matrix) -> Layers:
    """The loss's derivative by each layer, from the activations and the derivative by the output."""
    found, back, result = found[:-1], slope[:, None], []
    for number in reversed(range(len(layers))):
        inputs = found.pop()
        result.append(np.vstack([inputs.T @ back, back.sum(axis=0)]))
        if number:
            back = back @ layers[number][:-1].T
            if number == POOLED_LAYER:
                pooled, inputs = inputs, found.pop()
                back = _unpooled(back, pooled, inputs, starts)
            back *= inputs > 0
    return result[::-1]


@kernel
def _unpooled(back: Matrix, pooled: Matrix, inputs: Matrix, starts: NDArray[np.int64]) -> Matrix:
    out, width = np.empty_like(inputs), inputs.shape[1]
    for pair in range(len(pooled)):
        share = np.float32(1 / (starts[pair + 1] - starts[pair]))
        for row in range(starts[pair], starts[pair + 1]):
            for j in range(width):
                out[row, j] = back[pair, j] * (inputs[row, j] == pooled[pair, j]) + share * back[pair, width + j]
    return out


@kernel
def _adam(layer: Matrix, gradient: Matrix, mean: Matrix, square: Matrix, pace: float) -> None:
    for i in range(layer.shape[0]):
        for j in range(layer.shape[1]):
            mean[i, j] += np.float32(0.1) * (
                gradient[i, j] + np.float32(1e-12) - mean[i, j]
            )  # never a subnormal number
            square[i, j] += np.float32(0.005) * (gradient[i, j] ** 2 + np.float32(1e-12) - square[i, j])
            layer[i, j] -= np.float32(pace) * mean[i, j] / (np.sqrt(square[i, j]) + np.float32(1e-4))
