"""Sets of features for tables of pairs: the paper's, or those followed by the default recipe's."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from db.errors import MobiusError
from training.features.catalog import NAMES
from training.features.lexicon import Lexicon, installed_lexicon
from training.features.matrix import features, slices
from training.features.spelling import Matrix
from training.recipes import Arrays, model_file
from training.recipes.model import Model
from training.runtime.workers import Workers, threads
from training.scoring.pair_tables import typed_pairs
from training.text.pair_columns import COLUMNS, check_columns
from training.text.pairs import Pairs

log = logging.getLogger(__name__)
SETS = ("paper", "all")


@dataclass(frozen=True)
class FeatureSet:
    """The names of the columns, and every table that computing them needs."""

    names: tuple[str, ...]
    lexicon: Lexicon
    default_arrays: Arrays | None = None

    def fill(self, pairs: Pairs, out: Matrix) -> None:
        """Write the features of a chunk of pairs to `out`, whatever its layout."""
        if out.flags.c_contiguous:
            features(self.lexicon, pairs, out)
        else:
            out[:, : len(NAMES)] = features(self.lexicon, pairs)
        if self.default_arrays is not None:
            from training.recipes import default

            out[:, len(NAMES) :] = default.features(self.default_arrays, pairs)


def feature_set(name: str, model: Model | None = None) -> FeatureSet:
    """A set of features, from the tables of `model` where it has them, else the installed ones and the starter's."""
    if name not in SETS:
        raise MobiusError(f"There is no feature set {name!r}. Choose {' or '.join(SETS)}.")
    lexicon = Lexicon(model.arrays) if model and model.recipe == "paper" else installed_lexicon()
    if name == "paper":
        return FeatureSet(NAMES, lexicon)
    from training.recipes import default

    arrays = (model if model and model.recipe == "default" else model_file.starter()).arrays
    return FeatureSet((*NAMES, *default.feature_names()), lexicon, arrays)


def feature_table(chosen: FeatureSet, pairs: pd.DataFrame) -> pd.DataFrame:
    """The features of each row, under the same index, computed on every core. Errors call a row by its index."""
    check_columns(pairs)
    out = np.empty((len(pairs), len(chosen.names)), np.float32)

    def fill(_: None, rows: slice) -> None:
        chosen.fill(typed_pairs(pairs.iloc[rows], "pairs").names, out[rows])

    for _ in threads(fill, None, slices(len(pairs))):
        pass
    return pd.DataFrame(out, pairs.index, list(chosen.names), copy=False)


def feature_tables(
    chosen: FeatureSet, tables: Iterable[pd.DataFrame], source: str, workers: Workers = threads
) -> Iterator[pd.DataFrame]:
    """The features of each table in turn. Only a few tables are held at a time. Errors name `source`."""
    done = 0
    for table in workers(_by_column, (chosen, source), (table[COLUMNS] for table in tables)):
        done += len(table)
        log.info("Computing features: %s done", f"{done:,}")
        yield table


def _by_column(shared: tuple[FeatureSet, str], pairs: pd.DataFrame) -> pd.DataFrame:
    """Writers read a column at a time, so the workers lay the values out that way."""
    chosen, source = shared
    out = np.empty((len(pairs), len(chosen.names)), np.float32, order="F")
    for rows in slices(len(pairs)):
        chosen.fill(typed_pairs(pairs.iloc[rows], source).names, out[rows])
    return pd.DataFrame(out, columns=list(chosen.names), copy=False)
