"""Reading other methods' scores from the user's files or DataFrames, and telling which belong to one method."""

import logging
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.tables import read_table
from mobius.tables.header import listed
from training.evaluation.methods.outside import OutsideScores
from training.text.pair_columns import COLUMNS
from training.text.pairs import SEPARATOR

log = logging.getLogger(__name__)
LINK_COLUMNS = ["left_id", "right_id"]
# After a method's own column come those that `mobius score` and `mobius match` rank by.
PAIR_SCORES, LINK_SCORES = ("score", "weight", "probability"), ("score", "probability", "weight")
PART = re.compile(r"(?<=.)[-_. ](pairs|train|test|negatives|links|candidates)$", re.IGNORECASE)
MOST_SHARED = 0.75  # the extra negatives repeat the false test pairs, which are at most half of a table of pairs


def read_scores(paths: Sequence[Path], encoding: str | None = None) -> list[OutsideScores]:
    """The methods in these files. Rows that name no `method` are named after a file.

    Files that each score something else are the parts of one method. If any two score the same, each name is a method,
    and `a-links.csv` goes with `a.csv`.
    """
    columns = [*COLUMNS, *LINK_COLUMNS, *PAIR_SCORES, "method"]
    tables = {path: _scores(read_table(path, optional=columns, encoding=encoding), str(path)) for path in paths}
    unnamed = {path: rows for path, table in tables.items() if len(rows := table[table["method"] == ""])}
    clashes = [(one, other) for one, other in combinations(unnamed, 2) if _overlap(unnamed[one], unnamed[other])]
    names = {path: PART.sub("", path.stem) if clashes else next(iter(unnamed)).stem for path in unnamed}
    if any(names[one] == names[other] for one, other in clashes):
        names = {path: str(path.parent / name) for path, name in names.items()}
    if len(unnamed) > 1 and not clashes:
        log.warning(
            "Reading %s as one method. To part them, give each a column `method`.", ", ".join(map(str, unnamed))
        )
    parts: dict[str, dict[str, pd.DataFrame]] = {}
    for path, table in tables.items():
        for name, rows in table.groupby(table["method"].replace("", names.get(path, "")), sort=False):
            parts.setdefault(str(name), {})[str(path)] = rows
    return [_method(name, found) for name, found in parts.items()]


def scores_in(name: str, frames: Sequence[pd.DataFrame]) -> OutsideScores:
    """One method's scores, from DataFrames like the files. `priors` may be lists."""
    parts = {}
    for number, frame in enumerate(frames, 1):
        if "priors" in frame:
            frame = frame.assign(
                priors=[SEPARATOR.join(p) if pd.api.types.is_list_like(p) else p for p in frame["priors"]]
            )
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool).columns, int))
        source = f"Table {number} of {name}"
        parts[source] = _scores(frame.astype("str").fillna(""), source)
        if parts[source]["method"].nunique() > 1:
            raise MobiusError(f"{source} holds several methods. Give each its own entry, as from groupby('method').")
    return _method(name, parts)


def _method(name: str, parts: dict[str, pd.DataFrame]) -> OutsideScores:
    for one, other in combinations(parts, 2):
        if _overlap(parts[one], parts[other]):
            raise MobiusError(f"{one} and {other} score the same pairs as {name}. Give each method its own name.")

    def rows(key: str) -> pd.DataFrame:
        found = [table for table in parts.values() if key in table]
        return pd.concat(found, ignore_index=True) if found else pd.DataFrame()

    return OutsideScores(name, rows("candidate"), rows("left_id"))


def _overlap(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether two tables answer the same question. Any two of links do."""
    if "left_id" in one or "left_id" in other:
        return "left_id" in one and "left_id" in other
    one, other = (table[COLUMNS].drop_duplicates() for table in (one, other))
    return len(one.merge(other)) > MOST_SHARED * min(len(one), len(other))


def _scores(table: pd.DataFrame, source: str) -> pd.DataFrame:
    of_links, of_pairs = (set(keys) <= set(table) for keys in (LINK_COLUMNS, COLUMNS))
    column = next((name for name in (PAIR_SCORES if of_pairs else LINK_SCORES) if name in table), None)
    if column is None or not (of_links or of_pairs):
        raise MobiusError(
            f"{source} needs the column score, with candidate and priors or with left_id and right_id. "
            f"It has: {listed(list(map(str, table.columns)))}."
        )
    if table.empty:
        raise MobiusError(f"{source} has no rows. Give a table of scores.")
    scores = pd.to_numeric(
        table[column].str.strip().str.replace(",", ".").str.replace("−", "-"), errors="coerce"
    ).astype(np.float64)
    if len(faulty := table[column][~np.isfinite(scores)]):
        raise MobiusError(
            f"{source}: Row {faulty.index[0]} has the {column} {faulty.iloc[0][:40]!r}. Give a finite number."
        )
    keys = {key: table[key].str.strip().str.normalize("NFC") for key in (LINK_COLUMNS if of_links else COLUMNS)}
    return pd.DataFrame({**keys, "score": scores, "method": table["method"].str.strip() if "method" in table else ""})
