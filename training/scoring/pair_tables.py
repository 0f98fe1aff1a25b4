"""Applying a model to tables of pairs."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.recipes.model import Model, check_prior, probability
from training.runtime.workers import Workers, spans, threads
from training.scoring.typed_pairs import TypedPairs
from training.text.pair_columns import COLUMNS, check_columns, numbered_pairs, pairs_of
from training.text.value_columns import unusual, value_table

log = logging.getLogger(__name__)
CHUNK = 65_536


def weigh(model: Model, pairs: pd.DataFrame, workers: Workers = threads) -> NDArray[np.float64]:
    """The model's own weight for each row of a dataset's pairs. Errors call a row by its index."""
    return np.concatenate(list(workers(_dataset_weights, model, _chunks(pairs))))


def typed_pairs(table: pd.DataFrame, source: str) -> TypedPairs:
    """The pairs of a user's table. Errors name `source`, and call a row by its index."""
    pairs, texts = numbered_pairs(table)
    positions = np.flatnonzero(unusual(texts))
    parts = value_table(texts.take(positions))
    columns = {field: parts[field].to_numpy() for field in parts.column_names}
    return TypedPairs.of(pairs, positions, columns, f"{source}: Row", table.index)


def score_tables(
    model: Model,
    tables: Iterable[pd.DataFrame],
    prior: float,
    workers: Workers = threads,
    source: str = "pairs",
    explain: bool = False,
) -> Iterator[pd.DataFrame]:
    """Each table with the columns `weight` and `probability`, and with `explain` also `why`.

    Only a few tables are held at a time. Errors name `source`, and call a row by its index.
    """
    check_prior(prior)
    waiting: deque[pd.DataFrame] = deque()

    def chunks() -> Iterator[pd.DataFrame]:
        for table in tables:
            waiting.append(table)
            yield from _chunks(table)

    parts, done, renamed = [], 0, None
    for part in workers(partial(_scores, prior=prior, source=source, explain=explain), model, chunks()):
        parts.append(part)
        if sum(map(len, parts)) == len(waiting[0]):
            table, scores, parts = waiting.popleft(), pd.concat(parts), []
            done += len(table)
            log.info("Scoring pairs: %s done", f"{done:,}")
            renamed = _set_aside(table, scores, source) if renamed is None else renamed
            yield table.rename(columns=renamed).assign(**{name: scores[name].array for name in scores.columns})


def _chunks(pairs: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """At least one chunk, so that an empty table gets an answer too."""
    check_columns(pairs)
    pairs = pairs[COLUMNS]
    return (pairs.iloc[start:stop] for start, stop in spans(max(len(pairs), 1), CHUNK))


def _dataset_weights(model: Model, table: pd.DataFrame) -> NDArray[np.float64]:
    return model.weights(pairs_of(table, table.index, "pairs")) if len(table) else np.empty(0)


def _scores(model: Model, table: pd.DataFrame, prior: float, source: str, explain: bool) -> pd.DataFrame:
    pairs = typed_pairs(table, source)
    weights = pairs.weights(model)
    scores = pd.DataFrame({"weight": weights, "probability": probability(weights, prior)})
    return scores.assign(why=pd.array(pairs.explain(model), dtype="str")) if explain else scores


def _set_aside(table: pd.DataFrame, scores: pd.DataFrame, source: str) -> dict[str, str]:
    """New headings for the user's own columns that the scores would overwrite. Earlier scores are replaced."""
    replaced = ["weight", "probability"] if _is_scored(table, scores) else []
    renamed = {}
    for name in scores.columns.intersection(table.columns).difference(replaced, sort=False):
        if not np.array_equal(table[name].astype(object).fillna(""), scores[name]):
            headings = (f"input_{name}" + f"_{number}" * (number > 1) for number in count(1))
            renamed[name] = next(heading for heading in headings if heading not in table.columns)
            log.warning("%s has a column %s of its own, which is kept as %s.", source, name, renamed[name])
    return renamed


def _is_scored(table: pd.DataFrame, scores: pd.DataFrame) -> bool:
    """Whether each probability in a table follows from its weight by one prior, as a user's own numbers would not."""
    if sorted(name for name in table.columns if name in ("probability", "weight")) != ["probability", "weight"]:
        return False
    old = table[["weight", "probability"]].replace("", None).reset_index(drop=True).dropna(how="all")  # not added rows
    weights, chances = old.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan).T
    if np.isnan(weights + chances).any() or ((chances < 0) | (chances > 1)).any():
        return False
    if not len(old):
        return True
    middle = np.abs(chances - 0.5).argmin()
    chance = chances[middle].clip(1e-15, 1 - 1e-15)
    follow = np.allclose(probability(weights - weights[middle], chance), chances, atol=1e-4)
    are_informative = len(np.unique(chances[(chances > 0) & (chances < 1)])) > 1
    return follow and (are_informative or np.allclose(weights, scores["weight"].to_numpy()[old.index], atol=1e-3))
