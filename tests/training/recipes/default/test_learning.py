import numpy as np
import pytest

from training.recipes.default.learning.examples import Examples
from training.recipes.default.learning.optimiser import fit_network, gradients, random_layers
from training.recipes.default.network import activations


def plain_network(layers, features, starts):
    def dense(x, layer):
        return x @ layer[:-1].astype(float) + layer[-1]

    read = dense(dense(features, layers[0]).clip(0), layers[1]).clip(0)
    pooled = np.array([[*part.max(axis=0), *part.mean(axis=0)] for part in np.split(read, starts[1:-1])])
    return dense(dense(pooled, layers[2]).clip(0), layers[3])[:, 0]


@pytest.mark.parametrize(("inputs", "widths"), [(8, (12, 8, 8)), (7, (13, 6, 3)), (1, (5, 9, 10))])
def test_outputs_and_gradients_agree_with_a_plain_network_of_any_width(inputs, widths):
    rng = np.random.default_rng(0)
    layers, starts = random_layers(inputs, widths, rng), np.array([0, 1, 4, 6, 7, 9])
    features, slope = rng.normal(size=(9, inputs)).astype(np.float32), rng.normal(size=5).astype(np.float32)
    found, expected = activations(layers, features, starts), plain_network(layers, features, starts)
    assert found[-1][:, 0] == pytest.approx(expected, abs=1e-5)
    for k, gradient in enumerate(gradients(layers, found, starts, slope)):
        nudge = rng.normal(size=gradient.shape) * 1e-7
        nudged = plain_network([*layers[:k], layers[k] + nudge, *layers[k + 1 :]], features, starts)
        assert (gradient * nudge).sum() == pytest.approx((nudged - expected) @ slope, rel=1e-3)


def test_the_fitted_output_is_the_log_likelihood_ratio(caplog):
    """True pairs are N(1, 1) and false ones N(-1, 1), so the log ratio at x is 2x."""
    caplog.set_level("INFO", "training.recipes")
    rng, count = np.random.default_rng(0), 40_000
    labels, features = np.arange(count) % 2 == 0, np.zeros((count, 4), np.float32)
    features[:, 0] = rng.normal(np.where(labels, 1, -1))
    examples = Examples(features, np.ones(count, np.int64), labels, *np.full((2, count), [[1], [3]], np.float32))
    layers = fit_network(random_layers(4, (8, 8, 8), rng), examples, rng, steps=600, learning_rate=0.01, weight_decay=0)
    probes = np.array([[x, 0, 0, 0] for x in (-1, 0, 1, 2)], np.float32)
    assert activations(layers, probes, np.arange(5))[-1][:, 0] == pytest.approx([-2, 0, 2, 4], abs=0.3)
    assert "Fitting" not in caplog.text, "a short fit has no progress to report"
