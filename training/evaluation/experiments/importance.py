"""Which features and behaviours matter. They are ranked on the training side, and only then tested."""

import logging

import numpy as np
import pandas as pd

from training.evaluation.experiments.matrices import Matrices
from training.features.catalog import BEHAVIOURS, COLUMNS, NAMES
from training.recipes.learners import Learner, logistic_regression, small_forest
from training.runtime.workers import threads

log = logging.getLogger(__name__)
TOP = 10
FEATURE_COUNTS = (1, 2, 3, 5, TOP, 20, 50, 100, 200, len(NAMES))


def ranked_features(sparse: Learner, dense: Learner) -> pd.DataFrame:
    """The features by the size of their coefficient under the L1 penalty, and under L2 where that leaves a tie.

    The odds ratio is the factor by which one standard deviation more of a feature multiplies the odds of one owner.
    """
    coefficients = sparse.coef_[0].astype(np.float64)
    table = pd.DataFrame({"feature": NAMES, "behaviour": BEHAVIOURS.values(), "coefficient": coefficients})
    table = table.assign(odds_ratio=np.exp(coefficients)).iloc[np.lexsort((-abs(dense.coef_[0]), -abs(coefficients)))]
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="rank")).reset_index()


def by_feature_count(matrices: Matrices, ranked: pd.DataFrame, c: float) -> pd.DataFrame:
    """Accuracy with only the best few features."""
    columns, rows = ranked["feature"].map(COLUMNS).to_numpy(), []
    for count in FEATURE_COUNTS:
        log.info("Fitting to the best %s features", count)
        rows.append({"features": count, **matrices.refitted_accuracy(logistic_regression(c), np.sort(columns[:count]))})
    return pd.DataFrame(rows)


def by_behaviour(matrices: Matrices, ranked: pd.DataFrame, c: float) -> pd.DataFrame:
    """Each behaviour's share of the coefficients, and accuracy with its features alone and with all the others.

    A linear model cannot compare a candidate's value with its priors', so each behaviour alone is also given to trees.
    """
    of_column = np.array(list(BEHAVIOURS.values()))
    sizes = ranked["coefficient"].abs().groupby(ranked["behaviour"]).sum().sort_values(ascending=False, kind="stable")

    def ablation(_: None, behaviour: str) -> dict[str, object]:
        log.info("Fitting with and without %s", behaviour)
        own = of_column == behaviour
        row = {"behaviour": behaviour, "features": own.sum(), "importance": sizes[behaviour] / (sizes.sum() or 1)}
        for setting, learner, columns in (
            ("alone", logistic_regression(c), own),
            ("alone_with_trees", small_forest(len(matrices.train), matrices.seed), own),
            ("without", logistic_regression(c), ~own),
        ):
            found = matrices.refitted_accuracy(learner, columns)
            row |= {name.replace("accuracy", setting): value for name, value in found.items()}
        return row

    return pd.DataFrame(threads(ablation, None, sizes.index))
