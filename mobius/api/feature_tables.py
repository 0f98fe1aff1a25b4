"""Features of pairs, for a DataFrame or a file."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from training.scoring.feature_sets import FeatureSet, feature_set, feature_table, feature_tables
from training.text.pair_columns import COLUMNS

if TYPE_CHECKING:
    from mobius.api.loaded_model import Model

ROWS_AT_A_TIME = 32_768


def featurize(pairs: pd.DataFrame, set: str = "paper", model: "Model | None" = None) -> pd.DataFrame:
    """A float32 column for each feature of each pair, under the index of `pairs`.

    `pairs` has the columns `candidate` and `priors`, which are a list or joined by `|`. The set `paper` is the paper's
    414 features. `all` adds those of the default recipe, as `model` computes them, or else the starter.

    >>> featurize(pd.DataFrame({"candidate": ["isears"], "priors": ["ivan.sears"]})).shape
    (1, 414)
    """
    return feature_table(feature_set(set, model.fitted if model else None), pairs)


def featurize_file(
    chosen: FeatureSet, pairs: Path, out: Path, scheduler: str | None = None, encoding: str | None = None
) -> int:
    """Write the features of a table of pairs, in flat memory. Returns the number of rows."""
    from mobius.tables import read_chunks, write_chunks
    from training.runtime import cluster

    with cluster.workers(scheduler) as workers:
        tables = read_chunks(pairs, COLUMNS, rows=ROWS_AT_A_TIME, encoding=encoding)
        return write_chunks(feature_tables(chosen, tables, str(pairs), workers), out)
