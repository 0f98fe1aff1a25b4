import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mobius import MobiusError, UsernameFeatures, featurize

PAIRS = pd.DataFrame({"candidate": ["isears", "zorblat"], "priors": ["ivan.sears|ivansears", "quux"]}, index=[7, 3])


@parametrize_with_checks([UsernameFeatures()])
def test_it_keeps_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "pairs",
    [
        PAIRS.assign(label=[1, 0])[["label", "priors", "candidate"]],
        PAIRS.to_numpy(),
        [("isears", ["ivan.sears", "ivansears"]), ("zorblat", ["quux"])],
        [["isears", "ivan.sears", "ivansears"], ["zorblat", "quux", None]],
    ],
)
def test_every_form_of_pairs_gives_the_values_of_featurize(pairs):
    assert (UsernameFeatures().fit_transform(pairs) == featurize(PAIRS).to_numpy()).all()


def test_named_columns_are_never_guessed():
    with pytest.raises(MobiusError, match="one column named candidate"):
        UsernameFeatures().fit(PAIRS.rename(columns={"candidate": "id"}))


def test_it_names_its_columns_inside_other_estimators():
    both = make_column_transformer((UsernameFeatures(), ["candidate", "priors"]), remainder="passthrough")
    table = both.set_output(transform="pandas").fit_transform(PAIRS.assign(age=[1, 2]))
    assert table["usernamefeatures__priors_count"].to_dict() == {7: 2, 3: 1}


def test_a_saved_pipeline_predicts():
    pipeline = make_pipeline(UsernameFeatures(), StandardScaler(copy=False), LogisticRegression()).fit(PAIRS, [1, 0])
    assert np.array_equal(pickle.loads(pickle.dumps(pipeline)).predict(PAIRS), [1, 0])
