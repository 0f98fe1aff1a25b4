import pandas as pd
import pytest

from db.errors import MobiusError
from tests.training.evaluation.invented_dataset import invented_dataset
from training.evaluation.splits import sides, site_pair, splits


@pytest.mark.parametrize("sites", [None, ("github", "twitter")])
def test_folds_test_each_identity_once_and_never_train_on_it(sites):
    tested = []
    for split in splits(invented_dataset(600), sites, folds=4):
        train, test = sides(split)
        assert not {*train.identity, *train.candidate_identity} & {*test.identity, *test.candidate_identity}
        assert test.label.mean() == 0.5
        tested.append(set(test.identity))
    assert sum(map(len, tested)) == len(set().union(*tested))
    assert set().union(*tested) == {*train.identity, *test.identity}


def test_the_seed_decides_the_folds():
    first, again, other = (splits(invented_dataset(200), folds=3, seed=seed)[0].pairs for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not first.equals(other)


def test_between_two_sites_the_known_name_is_on_the_first_and_the_sides_stay():
    dataset = invented_dataset(600)
    (split,) = splits(dataset, site_pair(dataset, "GitHub, X"))
    train, test = sides(split)
    assert test.account.str.startswith("twitter:").all()
    assert test.prior_accounts.str.fullmatch(r"github:[^|]+").all()
    assert set(train.site) == {"github", "twitter"}
    assert set(test.identity) <= set(sides(dataset)[1].identity)


@pytest.mark.parametrize(
    ("sites", "folds", "fault"),
    [
        ("github", None, "two different ones"),
        ("github,GitHub", None, "two different ones"),
        ("github,nowhere", None, "no site 'nowhere'"),
        (None, 1, "from 2 to 20"),
        ("github,twitter", 20, "each fold needs 10"),
    ],
)
def test_impossible_splits_are_refused(sites, folds, fault):
    dataset = invented_dataset(200)
    with pytest.raises(MobiusError, match=fault):
        splits(dataset, site_pair(dataset, sites), folds)
