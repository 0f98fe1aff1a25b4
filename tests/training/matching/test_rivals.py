import numpy as np
import pandas as pd
import pytest

from training.matching.calibration import fitted_correction, probabilities
from training.matching.rivals import UNSEEN, Graph, link_odds


def links(log_ratios):
    return pd.DataFrame(
        {"weight": log_ratios / np.log(2), "equal": False, "named": False, "rule": -1, "sample_weight": 1}
    )


def simulated(size, partnered, inflation=0.0):
    """Every pair of two lists, with true log ratios: N(+-18, 6) for true and false pairs."""
    rng = np.random.default_rng(0)
    true = np.eye(size, dtype=bool) & (np.arange(size) < partnered)
    ratios = rng.normal(np.where(true, 18, -18), 6)
    rows, columns = (side.astype(np.int32) for side in np.nonzero(ratios > -2))
    graph = Graph.between(rows, columns + size, np.array([size, size]), 0, False)
    return graph, ratios[rows, columns] + inflation, true[rows, columns]


@pytest.mark.parametrize("partnered", [0, 100, 900])
def test_the_number_of_links_is_estimated(partnered):
    graph, ratios, _ = simulated(1000, partnered)
    assert link_odds(graph, ratios, 40)[1][0] * (1 - UNSEEN) == pytest.approx(partnered, rel=0.05, abs=3)


@pytest.mark.parametrize(("many", "expected"), [(False, 0.5), (True, 1)])
def test_equal_rivals_halve_a_link_unless_they_may_share_a_partner(many, expected):
    graph, ratios = Graph.between(np.int32([0, 1]), np.int32([9, 9]), np.array([9, 9]), 0, many), np.full(2, 17.0)
    assert probabilities(graph, ratios, links(ratios)) == pytest.approx([expected] * 2, abs=0.01)


def test_inflated_weights_are_corrected_by_the_lists_themselves():
    graph, ratios, true = simulated(3000, 1500, inflation=4)
    odds, _ = link_odds(graph, ratios, 40)
    chances = probabilities(graph, fitted_correction(graph, links(ratios)).log_ratios(links(ratios)), links(ratios))
    assert (~true[chances > 0.5]).sum() < 0.4 * (~true[odds > 1]).sum()
    assert true[chances > 0.5].sum() > 0.9 * 1500
