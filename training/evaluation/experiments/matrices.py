"""A dataset's two sides as scaled matrices, on which learners are fitted and tested."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.evaluation.pairwise.balanced import accuracy
from training.features.lexicon import installed_lexicon
from training.features.matrix import feature_matrix
from training.features.spelling import Matrix
from training.recipes.learners import Learner, fitted_scaler
from training.text.pair_columns import pairs_of

Selection = slice | NDArray[Any]
EVERYTHING = slice(None)


@dataclass(frozen=True)
class Matrices:
    """The scaling, like all else that is fitted, comes from the training side."""

    train: pd.DataFrame
    test: pd.DataFrame
    train_matrix: Matrix
    test_matrix: Matrix
    seed: int

    @classmethod
    def of(cls, train: pd.DataFrame, test: pd.DataFrame, seed: int) -> "Matrices":
        """The matrices of these training and test pairs."""
        fitting, testing = (feature_matrix(installed_lexicon(), pairs_of(side)) for side in (train, test))
        scaler = fitted_scaler(fitting)
        return cls(train, test, scaler.transform(fitting), scaler.transform(testing), seed)

    def trained_on(self, rows: NDArray[np.bool_]) -> "Matrices":
        """The same with only these training pairs, which the scaling then comes from too."""
        scaler = fitted_scaler(fitting := self.train_matrix[rows])
        testing = scaler.transform(self.test_matrix, copy=True)
        return Matrices(self.train[rows], self.test, scaler.transform(fitting), testing, self.seed)

    @property
    def labels(self) -> NDArray[np.bool_]:
        """The labels of the training pairs."""
        return self.train["label"].to_numpy(bool)

    def accuracy(self, learner: Learner, columns: Selection = EVERYTHING) -> dict[str, float]:
        """The test accuracy, with its interval, of a learner that was fitted to these columns."""
        return accuracy(learner.predict(self.test_matrix[:, columns]), self.test, self.seed)

    def refitted_accuracy(self, learner: Learner, columns: Selection = EVERYTHING) -> dict[str, float]:
        """The test accuracy of a learner once it is fitted to these columns."""
        return self.accuracy(learner.fit(self.train_matrix[:, columns], self.labels), columns)
