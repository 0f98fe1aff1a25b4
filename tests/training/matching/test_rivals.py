import numpy as np
import pytest

from training.matching.calibration import probabilities
from training.matching.rivals import UNSEEN, Contest, link_odds


def simulated(size, partnered, inflation=0.0):
    """Every pair of two lists, with true log ratios: N(+-18, 6) for true and false pairs."""
    rng = np.random.default_rng(0)
    true = np.eye(size, dtype=bool) & (np.arange(size) < partnered)
    ratios = rng.normal(np.where(true, 18, -18), 6)
    rows, columns = (side.astype(np.int32) for side in np.nonzero(ratios > -2))
    return Contest(rows, columns, size, size, False), ratios[rows, columns] + inflation, true[rows, columns]


@pytest.mark.parametrize("partnered", [0, 100, 900])
def test_the_number_of_links_is_estimated(partnered):
    contest, ratios, _ = simulated(1000, partnered)
    assert link_odds(contest, ratios, 40)[1] * (1 - UNSEEN) == pytest.approx(partnered, rel=0.05, abs=3)


def test_equal_rivals_halve_a_link_unless_they_may_share_a_partner():
    contest = Contest(np.array([0, 1], np.int32), np.array([0, 0], np.int32), 9, 9, False)
    assert probabilities(contest, np.full(2, 25.0)) == pytest.approx([0.5, 0.5], abs=0.01)
    assert probabilities(contest._replace(many_to_one=True), np.full(2, 25.0)) == pytest.approx([1, 1], abs=0.01)


def test_inflated_weights_are_corrected_by_the_lists_themselves():
    contest, ratios, true = simulated(3000, 1500, inflation=4)
    odds, _ = link_odds(contest, ratios, 40)
    chances = probabilities(contest, ratios / np.log(2))
    assert (~true[chances > 0.5]).sum() < 0.4 * (~true[odds > 1]).sum()
    assert true[chances > 0.5].sum() > 0.9 * 1500
