"""Fitting the network by gradient descent.

scikit-learn's networks can neither pool over a pair's comparisons nor fit one output at several base rates.
"""

import logging

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from threadpoolctl import threadpool_limits

from training.recipes.default.learning.examples import Examples
from training.recipes.default.network import POOLED_LAYER, Layers, activations
from training.runtime.compiled import kernel
from training.runtime.dense import Matrix

log = logging.getLogger(__name__)
BATCH, WARM_UP, STEPS_PER_MESSAGE = 512, 50, 2_000
TINY = 1e-12  # keeps the moving averages from becoming subnormal numbers, which are slow
# The loss is logistic at even odds, at the odds of a link between the lists, and halfway between. All three are
# least at the true likelihood ratio, and each stresses another part of its range.
BASE_RATES = np.array([0, 0.55, 1.1], np.float32)
LOSS_WEIGHTS = np.array([1, 0.5, 1], np.float32)


def random_layers(inputs: int, widths: tuple[int, int, int], rng: np.random.Generator) -> Layers:
    """Layers to start from."""
    shapes = zip((inputs, widths[0], 2 * widths[1], widths[2]), (*widths, 1), strict=True)
    return [np.vstack([rng.normal(0, n**-0.5, (n, m)), np.zeros(m)]).astype(np.float32) for n, m in shapes]


def fit_network(
    start: Layers,
    examples: Examples,
    rng: np.random.Generator,
    *,
    steps: int,
    learning_rate: float,
    weight_decay: float,
    anchored: bool = False,
) -> Layers:
    """AdamW with a linear schedule, on standardised features. The layers decay to zero, or if anchored to `start`."""
    layers = [layer.copy() for layer in start]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    firsts = np.cumsum(examples.comparisons) - examples.comparisons
    order = np.empty(0, np.int64)
    with threadpool_limits(1):  # more threads would change the sums' order, and are no quicker at this size
        for step in range(1, steps + 1):
            if len(order) < BATCH:
                order = rng.permutation(len(firsts))
            batch, order = order[:BATCH], order[BATCH:]
            starts = np.concatenate([[0], np.cumsum(examples.comparisons[batch])])
            rows = np.repeat(firsts[batch] - starts[:-1], examples.comparisons[batch]) + np.arange(starts[-1])
            found = activations(layers, examples.features[rows], starts)
            rate = learning_rate * min(step / WARM_UP, 1) * (1 - (step - 1) / steps)
            corrected = np.float32(rate / (1 - 0.9**step) * (1 - 0.995**step) ** 0.5)
            for k, gradient in enumerate(gradients(layers, found, starts, _slope(found[-1][:, 0], examples, batch))):
                means[k] += 0.1 * (gradient + TINY - means[k])
                squares[k] += 0.005 * (gradient**2 + TINY - squares[k])
                layers[k] -= corrected * means[k] / (np.sqrt(squares[k]) + 1e-4)
                layers[k] -= np.float32(rate * weight_decay) * (layers[k] - start[k] if anchored else layers[k])
            if step % STEPS_PER_MESSAGE == 0:
                log.info("Fitting the network: step %s of %s", f"{step:,}", f"{steps:,}")
    return layers


def _slope(ratios: Matrix, examples: Examples, batch: NDArray[np.int64]) -> Matrix:
    """The loss's derivative by each pair's output."""
    offsets = examples.log_sizes[batch, None] * BASE_RATES
    chance = expit(ratios[:, None] - offsets)
    slopes = np.where(examples.labels[batch, None], chance - 1, chance * np.exp(offsets))
    return np.asarray(slopes @ LOSS_WEIGHTS * examples.sample_weights[batch], np.float32)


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
                by_pair, back = back, np.empty_like(inputs)
                _unpool(by_pair, pooled, inputs, starts, back)
            back *= inputs > 0
    return result[::-1]


@kernel
def _unpool(back: Matrix, pooled: Matrix, inputs: Matrix, starts: NDArray[np.int64], out: Matrix) -> None:
    width = inputs.shape[1]
    for pair in range(len(pooled)):
        share = np.float32(1 / (starts[pair + 1] - starts[pair]))
        for row in range(starts[pair], starts[pair + 1]):
            for j in range(width):
                out[row, j] = back[pair, j] * (inputs[row, j] == pooled[pair, j]) + share * back[pair, width + j]
