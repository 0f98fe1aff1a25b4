from dataclasses import replace

import pandas as pd
import pytest

from tests.training.evaluation.invented_dataset import invented_dataset
from training.evaluation.experiments import reproduce as experiments
from training.evaluation.experiments.reproduce import reproduce


@pytest.fixture(scope="module")
def results():
    return reproduce(invented_dataset(200))


@pytest.fixture
def without_ablation(monkeypatch):
    """It is half of the time."""
    monkeypatch.setattr(experiments.importance, "by_behaviour", lambda *_: pd.DataFrame())


def test_seven_learners_learn(results):
    assert len(results.tables["learners"]) == 7
    assert results.tables["learners"].accuracy.min() > 0.75


def test_trees_use_a_behaviour_that_a_linear_model_cannot(results):
    letters = results.tables["behaviours"].set_index("behaviour").loc["personal information"]
    assert letters.alone < 0.55 < 0.65 < letters.alone_with_trees


def test_with_shuffled_labels_every_learner_falls_to_chance(without_ablation):
    control = reproduce(invented_dataset(200), shuffle_labels=True)
    for table in ("learners", "summary", "by_feature_count"):
        assert control.tables[table].accuracy.between(0.4, 0.6).all()


def test_nothing_is_fitted_or_selected_on_the_test_side(results, without_ablation):
    dataset = invented_dataset(200)
    pairs, tested = dataset.pairs, dataset.pairs.side == "test"
    changed = pairs.assign(
        label=pairs.label.mask(tested, 1 - pairs.label), candidate=pairs.candidate.mask(tested, pairs.candidate + "99")
    )
    other = reproduce(replace(dataset, pairs=changed))
    assert other.tables["features"].equals(results.tables["features"])
    assert other.tables["summary"].threshold.equals(results.tables["summary"].threshold)
    assert other.tables["learners"].accuracy.max() < 0.4


def test_a_large_training_side_is_sampled_and_says_so(monkeypatch, results, without_ablation):
    assert results.about["notes"] == []
    monkeypatch.setattr(experiments, "MOST_PAIRS", 100)
    about = reproduce(invented_dataset(200)).about
    assert max(about["train"]["pairs"], about["test"]["pairs"]) < 150
    assert "training side is large" in about["notes"][0]
