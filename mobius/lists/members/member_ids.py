"""Finding a list's id column, and which of its rows are one member."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mobius import MobiusError
from mobius.lists.members.contents import BLANK, SAMPLE, fits, text_of
from mobius.lists.members.headings import Standing, read_heading
from mobius.tables.header import listed
from mobius.tables.ids import ids_in

Cells = list[tuple[str, pd.Series]]
BY_ROW = "row "


def find_id_column(frame: pd.DataFrame, source: str, option: str, cells: Cells) -> str | None:
    """The obvious id column, if there is one. "Team ID" may group strangers, so such a column must not repeat."""
    ranks, lost = {}, None
    for title in frame.columns:
        kind, standing, term = read_heading(title)
        if kind not in ("id", "number") or standing < (Standing.UNKNOWN if kind == "id" else Standing.OWN):
            continue
        if (ids_in(text_of(frame[title].iloc[:: 1 + len(frame) // SAMPLE])) == "").mean() > 0.9:
            lost = lost or (title if standing > Standing.UNKNOWN else None)
        elif standing > Standing.UNKNOWN:
            ranks[title] = 0 if (term, standing) == ("id", Standing.BARE) else 1 if kind == "id" else 2
        elif frame[title].is_unique and not _repeats_accounts(frame, cells):
            ranks[title] = 3
    if len(ranks) < 2:
        return next(iter(ranks), lost)
    # In a row per membership, `id` may be the membership's and `user_id` the member's.
    groups = {title: text_of(frame[title]).factorize()[0] for title in sorted(ranks, key=ranks.__getitem__)}
    accounts = cells[0][1].factorize()[0]
    first, *others = [title for title in groups if ranks[title] < 2 and (groups[title] == accounts).all()] or groups
    if rivals := [title for title in others if ranks[title] == ranks[first] and (groups[title] != groups[first]).any()]:
        raise MobiusError(
            f"{source} has several columns that could be the id: {listed([first, *rivals])}. Name one with {option}."
        )
    return str(first)


def numbered(
    frame: pd.DataFrame, id_column: str | None, cells: Cells, repeats_are_one: bool
) -> tuple[str | None, pd.Series, NDArray[np.int64]]:
    """The id column if it holds any id, each row's id, and each row's member.

    Members are numbered in sorted order, so that the order of the rows decides no tie. A row without an id goes by
    its row number.
    """
    numbers = pd.Series(frame.index)
    ids = numbers if id_column is None else frame[id_column].reset_index(drop=True)
    if id_column is None or (missing := (keys := ids_in(text_of(ids))) == "").all():
        members = _by_content(frame, cells, repeats_are_one)
        first_rows = np.unique(members, return_index=True)[1]
        numbers = numbers.take(first_rows[members]).reset_index(drop=True)
        return None, numbers if id_column is None else BY_ROW + text_of(numbers), members
    if missing.any():
        by_row = BY_ROW + text_of(numbers)
        ids, keys = text_of(ids).mask(missing, by_row), keys.mask(missing, by_row)
    return id_column, ids, keys.factorize(sort=True)[0].astype(np.int64)


def _repeats_accounts(frame: pd.DataFrame, cells: Cells) -> bool:
    """Whether many rows are about an account that another row has too, as in a row per order or per ticket."""
    return bool(_by_content(frame, cells, repeats_are_one=True).max() + 1 < 0.9 * len(frame))


def _by_content(frame: pd.DataFrame, cells: Cells, repeats_are_one: bool) -> NDArray[np.int64]:
    """Rows that agree in every field are one member, if they name an account. Two people may share a name."""
    keys = in_one([column for _, column in cells])
    members = keys.factorize(sort=True)[0].astype(np.int64)
    repeated = np.flatnonzero(np.bincount(members)[members] > 1)
    for field, column in cells if repeats_are_one else ():
        if field != "name" and len(repeated):
            repeated = repeated[fits(column.take(repeated).str.strip(), BLANK)]
    if not len(repeated):
        return members
    whole_rows = in_one([text_of(column.take(repeated)) for _, column in frame.items()])
    places = np.zeros(len(members), np.int64)
    places[repeated] = 1 + whole_rows.array.argsort(kind="stable").argsort()
    return np.unique(members * (len(members) + 1) + places, return_inverse=True)[1]


def in_one(columns: list[pd.Series]) -> pd.Series:
    """The cells of each row as one text."""
    return sum(("\t" + column for column in columns[1:]), columns[0])
