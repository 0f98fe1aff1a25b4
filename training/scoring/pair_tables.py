"""Applying a model to tables of pairs."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.recipes.model import Model, check_prior, probability
from training.runtime.workers import Workers, spans, threads
from training.text.pair_columns import COLUMNS, check_columns, pairs_of

log = logging.getLogger(__name__)
CHUNK = 16_384


def weigh(model: Model, pairs: pd.DataFrame, workers: Workers = threads) -> NDArray[np.float64]:
    """The weight of each row of a table of pairs. Errors call a row by its index."""
    return np.concatenate(list(workers(_weights, model, _chunks(pairs))))


def score_tables(
    model: Model, tables: Iterable[pd.DataFrame], prior: float, workers: Workers = threads, source: str = "pairs"
) -> Iterator[pd.DataFrame]:
    """Each table with the columns `weight` and `probability`. Only a few tables are held at a time.

    Errors name `source`, and call a row by its index.
    """
    check_prior(prior)
    waiting: deque[pd.DataFrame] = deque()

    def chunks() -> Iterator[pd.DataFrame]:
        for table in tables:
            waiting.append(table)
            yield from _chunks(table)

    parts, done = [], 0
    for part in workers(partial(_weights, source=source), model, chunks()):
        parts.append(part)
        if sum(map(len, parts)) == len(waiting[0]):
            weights, parts = np.concatenate(parts), []
            done += len(weights)
            log.info("Scoring pairs: %s done", f"{done:,}")
            yield waiting.popleft().assign(weight=weights, probability=probability(weights, prior))


def _chunks(pairs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """At least one chunk, so that an empty table gets an answer too."""
    check_columns(pairs)
    pairs = pairs[COLUMNS]
    return (pairs.iloc[start:stop] for start, stop in spans(max(len(pairs), 1), CHUNK))


def _weights(model: Model, table: pd.DataFrame, source: str = "pairs") -> NDArray[np.float64]:
    pairs = pairs_of(table, table.index, source)
    return model.weights(pairs) if len(pairs) else np.empty(0)
