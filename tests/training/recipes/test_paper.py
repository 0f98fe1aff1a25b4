import numpy as np
import pandas as pd
import pytest

from db.errors import MobiusError
from tests.training.evaluation.invented_dataset import invented_dataset
from training.evaluation.metrics import card_metrics
from training.evaluation.splits import sides
from training.recipes import paper
from training.text.pair_columns import pairs_of
from training.text.pairs import Pairs


@pytest.fixture(scope="module")
def split():
    return sides(invented_dataset(600))


@pytest.fixture(scope="module")
def arrays(split):
    return paper.fit(split[0], 0)


def test_it_beats_exact_reuse_on_unseen_people(split, arrays):
    found = card_metrics(split[1], paper.weights(arrays, pairs_of(split[1])))
    assert found["accuracy"] > max(0.85, found["exact_reuse_accuracy"] + 0.1)


def test_the_same_pairs_and_seed_give_the_same_model(split, arrays):
    assert all(np.array_equal(array, arrays[name]) for name, array in paper.fit(split[0], 0).items())


def test_the_share_of_false_training_pairs_does_not_shift_the_weights(split, arrays):
    train, test = split
    lopsided = paper.fit(pd.concat([train, *[train[train.label == 0]] * 7]), 0)
    false = pairs_of(test[test.label == 0])
    assert np.median(paper.weights(lopsided, false) - paper.weights(arrays, false)) == pytest.approx(0, abs=1.5)


def test_two_pairs_are_enough_to_fit(split):
    paper.check(paper.fit(split[0].head(2), 0))


def test_features_are_selected_by_name(split, arrays):
    pairs = pairs_of(split[1])
    backwards = arrays | {name: arrays[name][::-1] for name in ("features", "means", "coefficients")}
    assert np.array_equal(paper.weights(backwards, pairs), paper.weights(arrays, pairs))


def test_a_model_uses_its_own_tables(arrays):
    pairs = Pairs.from_lists(["catdog"], ["x"])
    assert paper.weights(arrays | {"dictionary": arrays["dictionary"][:1]}, pairs) != paper.weights(arrays, pairs)


def test_explanations_name_the_shared_text_and_the_behaviours(arrays):
    same, near, far = paper.explain(arrays, Pairs.from_lists(["zor", "isears", "qq"], ["zor", "x|ivan.sears", "zor"]))
    assert same.startswith("the same username; in bits: ")
    assert near.startswith("shares `sears`")
    assert far.startswith("no 3 characters in a row are shared")
    assert "username modification -" in far


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("coefficients", lambda array: array[1:]),
        ("coefficients", lambda array: array * np.nan),
        ("means", lambda array: array + 1e300),
        ("intercept", lambda array: array.astype(str)),
        ("features", lambda array: np.repeat(array[:1], len(array))),
        ("features", lambda array: np.char.add(array, "_v2")),
        ("languages", lambda array: array[:100]),
        ("dictionary", lambda array: array[::-1]),
        ("dictionary", lambda array: array * np.uint16([1, 9, 1])),
        ("dictionary", lambda array: array[0, 0]),
    ],
)
def test_damaged_arrays_are_refused(arrays, name, damage):
    with pytest.raises(MobiusError):
        paper.check(arrays | {name: np.asarray(damage(arrays[name]))})
    with pytest.raises(MobiusError):
        paper.check({other: array for other, array in arrays.items() if other != name})
