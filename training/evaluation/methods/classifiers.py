"""Models, recipes, scikit-learn estimators and plain functions in one form: fitted to a training side, they score."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from db.errors import MobiusError
from training.evaluation.metrics import ABOVE_ZERO, Floats, Ranking
from training.features.lexicon import installed_lexicon
from training.features.matrix import feature_matrix
from training.recipes.model import Model, fit
from training.scoring.pair_tables import weigh
from training.text.pair_columns import COLUMNS, pairs_of
from training.text.pairs import SEPARATOR

log = logging.getLogger(__name__)
CHUNK = 50_000
ABOVE_HALF = float(np.nextafter(0.5, 1))


@dataclass(frozen=True)
class Classifier:
    """`score` takes a table of pairs. `model` is set if the scores are the weights of one."""

    score: Callable[[pd.DataFrame], Floats]
    threshold: float = ABOVE_ZERO
    model: Model | None = None
    note: str = ""


Method = Callable[[pd.DataFrame, int], Classifier]  # given the training pairs and a seed


def of_model(model: Model) -> Method:
    """A model that is tested as it is."""
    return lambda train, seed: Classifier(partial(weigh, model), model=model)


def of_recipe(recipe: str) -> Method:
    """A recipe that is fitted to each training side."""
    return lambda train, seed: of_model(fit(recipe, train, seed))(train, seed)


def of_object(name: str, given: Any) -> Method:
    """A user's estimator, of which a fresh copy is fitted to each training side, or a function that scores."""
    if inspect.isclass(given):
        raise MobiusError(f"The method {name} is a class. Give an instance, as in {given.__name__}().")
    if hasattr(given, "fit"):
        return partial(_fitted_estimator, name, given)
    if callable(given):
        return partial(_thresholded_function, name, given)
    raise MobiusError(
        f"The method {name} is a {type(given).__name__}. Give an estimator, a function or a DataFrame of scores."
    )


def _fitted_estimator(name: str, given: Any, train: pd.DataFrame, seed: int) -> Classifier:
    def fitted(inputs: Any) -> Any:
        estimator = clone(given, safe=False)
        settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
        if unseeded := [key for key, value in settings.items() if key.endswith("random_state") and value is None]:
            estimator.set_params(**dict.fromkeys(unseeded, seed))
        estimator.fit(inputs, train["label"].to_numpy())
        return estimator

    prepare: Callable[[pd.DataFrame], Any] = pd.DataFrame.copy
    try:
        estimator, note = fitted(train[COLUMNS]), ""
    except ValueError:  # no tag tells whether a pipeline reads text, and one that does not fails at once
        prepare, note = _features, f"{name} does not take text, so it was given the paper's 414 features."
        estimator = fitted(_features(train))

    # A decision function comes first, because probabilities tie at 1.
    choices = {"decision_function": ABOVE_ZERO, "predict_proba": ABOVE_HALF, "predict": ABOVE_HALF}
    if not (call := next((call for call in choices if hasattr(estimator, call)), None)):
        raise MobiusError(f"The method {name} cannot predict. End its pipeline with a classifier.")

    def score(pairs: pd.DataFrame) -> Any:
        scores = getattr(estimator, call)(prepare(pairs))
        return np.asarray(scores)[:, -1] if call == "predict_proba" else scores

    return Classifier(partial(_checked_scores, name, score), choices[call], note=note)


def _features(pairs: pd.DataFrame) -> Any:
    return feature_matrix(installed_lexicon(), pairs_of(pairs))


def _thresholded_function(name: str, function: Callable[..., Any], train: pd.DataFrame, seed: int) -> Classifier:
    def pair_by_pair(pairs: pd.DataFrame) -> list[Any]:
        rows = zip(pairs["candidate"].tolist(), pairs["priors"].tolist(), strict=True)
        return [function(candidate, priors.split(SEPARATOR)) for candidate, priors in rows]

    if not (_takes(function, 1) or _takes(function, 2)):
        raise MobiusError(f"The function {name} must take a candidate and a list of priors, or a DataFrame of pairs.")
    score = partial(_checked_scores, name, function if _takes(function, 1) else pair_by_pair)
    return Classifier(score, Ranking(train["label"], score(train)).best_threshold())


def _takes(function: Callable[..., Any], arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True


def _checked_scores(name: str, score: Callable[[pd.DataFrame], Any], pairs: pd.DataFrame) -> Floats:
    """The user's code sees a chunk at a time, and neither the labels nor the order of the pairs, which tells them."""
    order, scores = np.random.default_rng(0).permutation(len(pairs)), np.empty(len(pairs))
    for start in range(0, len(pairs), CHUNK):
        log.info("Scoring with %s: %s of %s pairs", name, f"{start:,}", f"{len(pairs):,}")
        rows = order[start : start + CHUNK]
        found = np.asarray(score(pairs[COLUMNS].iloc[rows].reset_index(drop=True)))
        if found.shape != rows.shape or found.dtype.kind not in "biuf" or not np.isfinite(found).all():
            raise MobiusError(f"The method {name} must give one finite number for each pair, higher for one owner.")
        scores[rows] = found
    return scores
