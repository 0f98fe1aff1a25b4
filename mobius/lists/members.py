"""A member list, with its rows grouped by owner and its usernames cleaned."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labeling.sites import read_usernames
from mobius import MobiusError
from mobius.lists import columns
from mobius.tables.cells import cell_text
from mobius.tables.ids import ids_in
from training.text.pairs import MAX_PRIORS


@dataclass(frozen=True)
class Members:
    """One side of a match. Owners are numbered from 0, and `row` is always a position in `frame`.

    `ids` and `owners` have an entry per row. `cells` has one per row and username column: its row, owner, the text
    as typed, and the cleaned username or else the reason why there is none.
    """

    side: str
    source: str
    frame: pd.DataFrame
    id_column: str | None
    username_columns: Sequence[str]
    ids: pd.Series
    owners: NDArray[np.int64]
    cells: pd.DataFrame

    @property
    def count(self) -> int:
        return int(self.owners.max()) + 1

    @cached_property
    def best_cells(self) -> NDArray[np.int64]:
        """For each owner, the position of a cell to show: the first usable one, if there is one."""
        usable, written = (self.cells[column].ne("").to_numpy() for column in ("username", "typed"))
        order = np.lexsort((~written, ~usable))
        _, first = np.unique(self.cells["owner"].to_numpy()[order], return_index=True)
        return order[first]


def text_of(column: pd.Series) -> pd.Series:
    """A column of any type as text, blank where a value is missing."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("").astype("str")
    return pd.Series(map(cell_text, column.astype(object).where(column.notna(), None)), column.index, "str")


def members(
    frame: pd.DataFrame, side: str, source: str, id_name: str | None, username_names: Sequence[str], option: str
) -> Members:
    """The members in a table whose index holds its row numbers. `option` is how a message spells "{side} id"."""
    if not len(frame):
        raise MobiusError(f"{source} is an empty list: it has a header but no rows. Check that it is the right one.")
    id_column = columns.named_column(frame, source, id_name) if id_name else None
    username_columns = list(dict.fromkeys(columns.named_column(frame, source, name) for name in username_names))
    if not username_columns:
        username_columns = [columns.username_column(frame, source, option.format(side, "username"), id_column)]
    id_column = id_column or columns.id_column(frame, source, option.format(side, "id"), username_columns)

    with ThreadPoolExecutor(1) as pool:  # Arrow sorts the ids while Python cleans the usernames
        numbering = pool.submit(_owners, frame, id_column, username_columns[0])
        cells = pd.concat([_cells(frame[column]) for column in username_columns], ignore_index=True)
    ids, owners = numbering.result()
    cells["owner"] = owners[cells["row"]]
    sizes = np.bincount(cells["owner"][cells["username"] != ""], minlength=1)
    if sizes.max() > MAX_PRIORS:
        crowded = ids.iloc[int(np.argmax(owners == sizes.argmax()))]
        raise MobiusError(
            f"{source}: the id {cell_text(crowded)!r} has more than {MAX_PRIORS:,} usernames. "
            f"Name a column that tells members apart with {option.format(side, 'id')}."
        )
    return Members(side, source, frame, id_column, username_columns, ids, owners, cells)


def _owners(frame: pd.DataFrame, id_column: str | None, username_column: str) -> tuple[pd.Series, NDArray[np.int64]]:
    """Each row's id and owner. Owners are numbered in sorted order, so that the order of the rows decides no tie.

    A row without an id is an owner of its own, and goes by its row number.
    """
    if id_column is None:
        return pd.Series(frame.index), text_of(frame[username_column]).array.argsort(kind="stable").argsort()
    ids = frame[id_column].reset_index(drop=True)
    keys = ids_in(text_of(ids))
    missing = (keys == "").to_numpy()
    if missing.any():
        by_row = "row " + pd.Series(frame.index).astype("str")
        ids, keys = text_of(ids).mask(missing, by_row), keys.mask(missing, by_row)
    return ids, keys.factorize(sort=True)[0].astype(np.int64)


def _cells(column: pd.Series) -> pd.DataFrame:
    typed = text_of(column).reset_index(drop=True)
    return read_usernames(typed).assign(row=np.arange(len(typed)), typed=typed)
