"""Applying a model to many pairs."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.model import Model
from training.pairs import Pairs
from training.workers import Workers, spans, threads

CHUNK = 16_384


def weigh(model: Model, pairs: pd.DataFrame, workers: Workers = threads) -> NDArray[np.float64]:
    """The weight of each row of a table of pairs."""
    pairs = pairs[["candidate", "priors"]]
    chunks = (pairs.iloc[start:stop] for start, stop in spans(len(pairs), CHUNK))
    return np.concatenate([np.empty(0), *workers(_weights, model, chunks)])


def _weights(model: Model, pairs: pd.DataFrame) -> NDArray[np.float64]:
    return model.weights(Pairs.from_frame(pairs))
