import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

from training.evaluation.metrics import Ranking, card_metrics
from training.evaluation.pairwise import balanced
from training.evaluation.pairwise.balanced import Scored
from training.evaluation.pairwise.base_rates import precision_by_base_rate, recall_by_false_positive_rate
from training.evaluation.resampling import bootstrap, estimates, paired_differences, resamples


@given(st.lists(st.tuples(st.booleans(), st.integers(-3, 3), st.integers(1, 3)), min_size=2, max_size=30))
def test_ranking_agrees_with_scikit_learn_ties_and_counts_included(rows):
    labels, scores, counts = map(np.array, zip(*rows, strict=True))
    assume(labels.any() and not labels.all())
    ranking = Ranking(labels, scores)
    assert ranking.roc_auc(counts) == pytest.approx(metrics.roc_auc_score(labels, scores, sample_weight=counts))
    expected = metrics.average_precision_score(labels, scores, sample_weight=counts)
    assert ranking.average_precision(counts) == pytest.approx(expected)


def test_the_best_threshold_is_the_lowest_score_worth_accepting():
    assert Ranking([1, 1, 0, 1, 0, 0], [9, 7, 2, 5, 3, 1]).best_threshold() == 5


def test_metrics_of_four_pairs():
    test = pd.DataFrame(
        {"candidate": list("abcd"), "priors": ["x|a", "x", "x", "x"], "label": [1, 1, 0, 0], "identity": [4, 5, 4, 5]}
    )
    assert card_metrics(test, np.array([2.0, 1, 0, -1])) == pytest.approx(
        {
            "pairs": 4,
            "identities": 2,
            "accuracy": 1,
            "exact_reuse_accuracy": 3 / 4,
            "average_precision": 1,
            "roc_auc": 1,
            "log_loss": -np.log([4 / 5, 2 / 3, 1 / 2, 2 / 3]).mean(),
        }
    )


def test_the_pairs_of_an_identity_are_drawn_together():
    for counts in resamples([7, 7, 2, 9, 2], seed=0, draws=20):
        assert (counts[0], counts[2]) == (counts[1], counts[4])
        assert counts[1:4].sum() == 3


def mean_of(values, identities):
    return bootstrap(lambda counts: {"a": np.average(values, weights=counts)}, identities, 0)


def test_a_paired_difference_shows_a_lead_that_the_two_intervals_hide():
    worse = np.arange(400) % 2
    samples = {"better": [mean_of(worse | (np.arange(400) < 20), range(400))], "worse": [mean_of(worse, range(400))]}
    assert estimates(samples["better"])["a_low"] < estimates(samples["worse"])["a_high"]
    (gap,) = paired_differences(samples, baselines=["worse"]).itertuples()
    assert 0 < gap.difference_low < gap.difference == pytest.approx(10 / 400)


def test_recall_at_a_false_positive_rate_never_accepts_more_than_that_rate():
    method = Scored("m", np.array([300.0, 297, 296, 280]), negatives=np.arange(300.0))
    found = recall_by_false_positive_rate([method], pd.DataFrame({"label": [1] * 4}))
    assert dict(zip(found.one_false_pair_in, found.recall, strict=True)) == {10: 1, 30: 3 / 4, 100: 2 / 4}


def test_repeating_each_identitys_pairs_does_not_narrow_an_interval():
    def width(repeats):
        right = np.repeat(np.arange(400) % 2, repeats)
        found = estimates([mean_of(right, np.repeat(range(400), repeats))])
        return found["a_high"] - found["a_low"]

    assert width(10) == pytest.approx(width(1))
    assert width(1) == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.2)


def test_accepting_everything_is_chance_in_a_lopsided_group():
    test = pd.DataFrame({"label": [1] * 9 + [0], "identity": 0})
    assert balanced.accuracy(np.ones(10, bool), test, 0)["accuracy"] == 0.5


def test_small_groups_are_pooled_and_no_pair_is_lost():
    test = pd.DataFrame({"label": [1, 0] * 30, "identity": range(60), "site": [f"s{k // 4}" for k in range(60)]})
    groups = balanced.by_group([Scored("m", np.ones(60))], test, test.site, 0)
    assert (len(groups), groups.site.iloc[-1], groups.pairs.sum()) == (13, "(3 more)", 60)


def test_true_likelihood_ratios_are_calibrated_and_doubled_ones_are_not():
    test = pd.DataFrame({"label": [1, 0] * 10_000, "identity": np.arange(20_000) // 200})
    weights = 2 * np.random.default_rng(0).normal(2 * test.label - 1) / np.log(2)
    honest, bold = (balanced.calibration(Scored("m", factor * weights), test, 0) for factor in (1, 2))
    assert (honest.predicted - honest.observed).abs().max() < 0.03 < 0.08 < (bold.predicted - bold.observed).abs().max()


def test_precision_follows_the_base_rate_until_negatives_run_out():
    method = Scored("m", np.array([9.0, 8, 1, -1]), negatives=np.repeat([1.0, -1], [1_000, 99_000]))
    rates = precision_by_base_rate([method], pd.DataFrame({"label": [1] * 4})).set_index(["setting", "false_per_true"])
    assert rates.precision["usual", 100] == pytest.approx(0.75 / (0.75 + 100 * 0.01))
    strict = precision_by_base_rate(
        [Scored("m", np.array([9.0, 8, 1]), negatives=method.negatives)], pd.DataFrame({"label": [1] * 3})
    )
    strict = strict[strict.setting == "strict"]
    assert strict.enough_negatives.tolist() == [True, True, True, True, False, False]
    assert strict.precision.isna().tolist() == [False, False, False, False, True, True]
