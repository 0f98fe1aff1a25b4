"""The features as a step of a scikit-learn pipeline."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from training.scoring.feature_sets import feature_set, feature_table
from training.text.pair_columns import COLUMNS, check_columns


class UsernameFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns pairs into a float32 matrix with a column for each feature.

    `X` is a DataFrame with the columns `candidate` and `priors`, or an array of those two. An array may also give each
    prior a column of its own. Fitting learns nothing from `X`. It fixes the tables behind the features, so that a
    saved pipeline keeps giving the same values.

    Parameters
    ----------
    set : {"paper", "all"}, default="paper"
        The paper's 414 features, or those followed by the starter model's.

    Examples
    --------
    >>> UsernameFeatures().fit_transform([["isears", "ivan.sears|ivansears"]]).shape
    (1, 414)
    """

    def __init__(self, set: str = "paper") -> None:
        self.set = set

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803
        """Check `X`, and load the tables. `y` is ignored."""
        self._pairs(X, reset=True)
        self.features_ = feature_set(self.set)
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:  # noqa: N803
        """The features of each pair, of shape (pairs, features)."""
        check_is_fitted(self)
        matrix = feature_table(self.features_, self._pairs(X, reset=False)).to_numpy()
        matrix.setflags(write=True)  # pandas guards a view of a table that nothing else holds
        return matrix

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The name of each column. They do not depend on `input_features`."""
        check_is_fitted(self)
        return np.array(self.features_.names, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _pairs(self, table: Any, reset: bool) -> pd.DataFrame:
        if isinstance(table, pd.DataFrame) and any(isinstance(column, str) for column in table.columns):
            check_columns(table)
            validate_data(self, table[COLUMNS], reset=reset, skip_check_array=True)
            return table
        if isinstance(table, list) and table and isinstance(table[0], list | tuple):
            table = pd.DataFrame(table, dtype=object)  # NumPy would refuse rows that hold lists
        least = 2 if reset else 1  # after fitting, scikit-learn's own message about the count of columns is clearer
        cells = validate_data(self, table, reset=reset, dtype=None, ensure_min_features=least)
        return pd.DataFrame(
            {"candidate": cells[:, 0], "priors": cells[:, 1] if cells.shape[1] == 2 else list(cells[:, 1:])}
        )
