"""The paper's seven learners, all from scikit-learn. They expect scaled features."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from training.features.matrix import CHUNK
from training.features.spelling import Matrix

USUAL_C = 0.1
TRIED_C = (0.01, 0.03, USUAL_C, 0.3)
VALIDATION_SHARE = 0.25
PAIRS_PER_TREE = 20_000
SPARSE, DENSE = "logistic regression, L1", "logistic regression, L2"
Learner = Any
# scikit-learn 1.10 replaces C by its inverse, alpha, and liblinear by a solver of its own. Python 3.11 stops at 1.9.
TAKES_ALPHA = "alpha" in LogisticRegression().get_params()
L1_SOLVER = "newton-cd-gram" if TAKES_ALPHA else "liblinear"


def fitted_scaler(matrix: Matrix) -> StandardScaler:
    """A scaler that gives each of these columns mean 0 and standard deviation 1, in place."""
    scaler = StandardScaler(copy=False)
    for start in range(0, len(matrix), CHUNK):  # all at once, scikit-learn would copy the matrix in double precision
        scaler.partial_fit(matrix[start : start + CHUNK])
    return scaler


def logistic_regression(c: float = USUAL_C, **settings: Any) -> Learner:
    """Logistic regression with a penalty, L2 by default, of which `c` is the inverse strength."""
    return LogisticRegression(max_iter=2_000, **_penalty(c), **settings)


def _penalty(c: float) -> dict[str, float]:
    return {"alpha": 1 / c} if TAKES_ALPHA else {"C": c}


def small_forest(pairs: int, seed: int) -> Learner:
    """A quick learner that can compare two features.

    Boosting would not start: each value of a feature is as common in true pairs as in false ones, so no split gains.
    """
    return RandomForestClassifier(30, min_samples_leaf=3, max_samples=min(pairs, PAIRS_PER_TREE), random_state=seed)


# The seventh, DENSE, is the paper recipe's own: `tuned_logistic_regression`.
LEARNERS: dict[str, Callable[[int], Learner]] = {
    "naive Bayes": lambda _: GaussianNB(),
    "decision tree": lambda seed: DecisionTreeClassifier(max_depth=12, min_samples_leaf=20, random_state=seed),
    "random forest": lambda seed: RandomForestClassifier(100, max_depth=24, min_samples_leaf=3, random_state=seed),
    "SVM, L1": lambda seed: LinearSVC(penalty="l1", C=0.01, dual=False, tol=1e-3, max_iter=5_000, random_state=seed),
    "SVM, L2": lambda seed: LinearSVC(C=0.01, dual=False, random_state=seed),
    SPARSE: lambda seed: logistic_regression(l1_ratio=1, solver=L1_SOLVER, tol=1e-3, random_state=seed),
}


def tuned_logistic_regression(
    matrix: Matrix, labels: NDArray[np.bool_], identities: NDArray[Any], seed: int
) -> tuple[Learner, float]:
    """Fitted to all these pairs, and its `c`: the one of least log loss on a held-out part of their identities."""
    held_out = among_first(identities, int(len(np.unique(identities)) * VALIDATION_SHARE), seed)
    learner, losses = logistic_regression(warm_start=True), {}
    with threadpool_limits(1):  # more threads would sum in another order, and give another model
        if all(len(np.unique(labels[part])) == 2 for part in (held_out, ~held_out)):
            fitting, validation = matrix[~held_out], matrix[held_out]
            for c in TRIED_C:
                learner.set_params(**_penalty(c)).fit(fitting, labels[~held_out])
                losses[c] = log_loss(labels[held_out], learner.predict_proba(validation)[:, 1])
        best = min(losses, key=losses.__getitem__, default=USUAL_C)
        return learner.set_params(**_penalty(best)).fit(matrix, labels), best


def among_first(identities: ArrayLike, count: int, seed: int) -> NDArray[np.bool_]:
    """Which pairs belong to the first `count` identities, when those are put in a random order."""
    return np.isin(identities, np.random.default_rng(seed).permutation(np.unique(np.asarray(identities)))[:count])
