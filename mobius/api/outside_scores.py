"""Reading another method's scores from the user's files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.tables import read_table
from mobius.tables.header import listed
from training.evaluation.other_methods import OtherMethod
from training.text.pair_columns import COLUMNS

LINK_COLUMNS = ["left_id", "right_id"]
# After a method's own column come those that `mobius score` and `mobius match` rank by.
PAIR_SCORES, LINK_SCORES = ("score", "weight", "probability"), ("score", "probability", "weight")
MOST_METHODS = 6


def read_scores(paths: Sequence[Path]) -> list[OtherMethod]:
    """The methods in these files. Rows that name no `method` all belong to one, named after the first file."""
    tables = [_read(path, paths[0].stem) for path in paths]
    names = list(dict.fromkeys(name for table in tables for name in table["method"].unique()))
    if len(names) > MOST_METHODS:
        raise MobiusError(f"The scores name {len(names):,} methods, and a report holds {MOST_METHODS}. Give fewer.")

    def rows(name: str, key: str) -> pd.DataFrame:
        parts = [table[table["method"] == name] for table in tables if key in table]
        return pd.concat(parts) if parts else pd.DataFrame()

    return [OtherMethod(name, rows(name, "candidate"), rows(name, "left_id")) for name in names]


def _read(path: Path, method: str) -> pd.DataFrame:
    table = read_table(path, optional=[*COLUMNS, *LINK_COLUMNS, *PAIR_SCORES, "method"])
    keys, choices = (LINK_COLUMNS, LINK_SCORES) if set(LINK_COLUMNS) <= set(table) else (COLUMNS, PAIR_SCORES)
    column = next((name for name in choices if name in table), None)
    if column is None or not set(keys) <= set(table):
        raise MobiusError(
            f"{path} needs the column score, with candidate and priors or with left_id and right_id. "
            f"It has: {listed(list(table.columns))}."
        )
    if table.empty:
        raise MobiusError(f"{path} has no rows. Give a file of scores.")
    scores = pd.to_numeric(table[column].str.strip().str.replace(",", "."), errors="coerce").astype(np.float64)
    if len(faulty := table[column][~np.isfinite(scores)]):
        raise MobiusError(
            f"{path}: Row {faulty.index[0]} has the {column} {faulty.iloc[0][:40]!r}. Give a finite number."
        )
    named = table["method"].str.strip().replace("", method) if "method" in table else method
    return pd.DataFrame({**{key: table[key].str.strip() for key in keys}, "score": scores, "method": named})
