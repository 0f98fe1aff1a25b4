"""A member list, with its rows grouped into members and its values ready for the engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mobius import MobiusError
from mobius.lists.members.contents import ADDRESS, text_of
from mobius.lists.members.headings import read_heading
from mobius.lists.members.member_ids import find_id_column, numbered
from mobius.lists.members.roles import FIELDS, Roles, find_column, find_roles, named_column
from mobius.tables.cells import cell_text
from mobius.tables.header import listed
from training.matching import Records
from training.text.pairs import MAX_PRIORS

Numbers = NDArray[np.int64]
BAR = " | "


@dataclass(frozen=True)
class Hints:
    """What the user said about a list. `columns` maps "id" or a field to column names, of which "" means none.

    `option` is how a message spells the option for a role, such as "--left-{}".
    """

    option: str
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    usernames_only: bool = False
    repeats_are_one: bool = True


@dataclass(frozen=True)
class MemberList:
    """One list. Its members are numbered from 0, in an order that does not depend on that of the rows.

    `members` has each row's member, and `ids` each row's id. `values` has the columns member, field, value and row,
    which is a position in `frame`, and is in the order of the fields.
    """

    name: str
    source: str
    frame: pd.DataFrame
    id_column: str | None
    roles: Roles
    members: Numbers
    ids: pd.Series
    values: pd.DataFrame

    @cached_property
    def first_rows(self) -> Numbers:
        rows = np.empty(self.members.max() + 1, np.int64)
        rows[self.members[::-1]] = np.arange(len(self.members))[::-1]
        return rows

    @property
    def count(self) -> int:
        return len(self.first_rows)

    @property
    def fields(self) -> list[str]:
        return [name for name in FIELDS if self.roles.columns(name)]

    @cached_property
    def shown(self) -> pd.DataFrame:
        """Each member's id and fields, as a result shows them."""
        columns = {"id": self.ids.array.take(self.first_rows)}
        for name in FIELDS:
            start, stop = np.searchsorted(self.values["field"].cat.codes, FIELDS.index(name) + np.arange(2))
            values = self.values[start:stop]
            columns[name] = joined(values["value"], values["member"].to_numpy(), self.count).array
        return pd.DataFrame(columns)


def text_at(column: pd.Series, rows: Numbers) -> pd.Series:
    """The cells at these positions as text, blank for -1."""
    return pd.Series(text_of(column).array.take(rows, allow_fill=True, fill_value=""))


def joined(texts: pd.Series, groups: Numbers, count: int, separator: str = BAR) -> pd.Series:
    """For each of `count` groups, its texts in one cell."""
    sizes = np.bincount(groups, minlength=count)
    if sizes.max(initial=0) <= 1:
        places = np.full(count, -1)
        places[groups] = np.arange(len(groups))
        return text_at(texts, places)
    offsets = np.concatenate([[0], sizes.cumsum()])
    column = pa.table({"text": texts.array})["text"].cast(pa.large_string())
    ordered = column.combine_chunks().take(np.argsort(groups, kind="stable"))
    cells = pc.binary_join(pa.LargeListArray.from_arrays(offsets, ordered), pa.scalar(separator, pa.large_string()))
    return pd.Series(pd.array(cells, "str"))


def records_of(lists: Sequence[MemberList]) -> Records:
    """The lists as the engine takes them, with the members numbered on from one list to the next."""
    counts = [each.count for each in lists]
    starts = np.cumsum([0, *counts])
    values = [each.values.assign(member=each.values["member"] + starts[k]) for k, each in enumerate(lists)]
    table = pd.concat(values, ignore_index=True)[["member", "field", "value"]]
    return Records(np.repeat(np.arange(len(lists)), counts), table)


def check_kept(keep: Sequence[str], lists: Sequence[MemberList]) -> None:
    """Raise unless each column to keep is in at least one list."""
    for name in keep:
        if all(find_column(each.frame, name) is None for each in lists):
            choices = listed(list(dict.fromkeys(title for each in lists for title in each.frame.columns)), 24)
            raise MobiusError(f"No list has a column {name!r} to keep. Choose from {choices}.")


def member_list(frame: pd.DataFrame, name: str, source: str, hints: Hints) -> MemberList:
    """The members in a table whose index holds its row numbers."""
    if frame.empty:
        raise MobiusError(f"{source} is an empty list: it has a header but no rows. Check that it is the right one.")
    named = {
        role: list(dict.fromkeys(named_column(frame, source, title) for title in titles if title))
        for role, titles in hints.columns.items()
        if titles
    }
    id_column = next(iter(named.get("id", ())), None)
    roles = find_roles(frame, named, id_column if id_column and read_heading(id_column).kind == "id" else None)
    cells = _cells(frame, roles)
    if not cells:
        raise MobiusError(
            f"{source} has no usernames, names or addresses among {listed(list(frame.columns))}. "
            f"Name a column with {hints.option.format('username')} or {hints.option.format('name')}."
        )
    if "id" not in named:
        id_column = find_id_column(frame, source, hints.option.format("id"), cells)
    id_column, ids, members = numbered(frame, id_column, cells, hints.repeats_are_one)
    if hints.usernames_only:
        roles = _usernames_only(roles, source, hints.option)
        cells = _cells(frame, roles)
    values = _values(cells, members)
    sizes = np.bincount(values["member"][values["field"] == cells[0][0]], minlength=1)
    if sizes.max() > MAX_PRIORS:
        crowded = ids.iloc[int(np.argmax(members == sizes.argmax()))]
        raise MobiusError(
            f"{source}: the id {cell_text(crowded)!r} has more than {MAX_PRIORS:,} {cells[0][0]}s. "
            f"Name a column that tells members apart with {hints.option.format('id')}."
        )
    return MemberList(name, source, frame, id_column, roles, members, ids, values)


def _usernames_only(roles: Roles, source: str, option: str) -> Roles:
    headed = [title for title in (*roles.name, *roles.email) if read_heading(title).kind == "username"]
    if not (roles.username or headed):
        raise MobiusError(f"{source} has no obvious username column. Name one with {option.format('username')}.")
    return Roles(roles.username or headed)


def _cells(frame: pd.DataFrame, roles: Roles) -> list[tuple[str, pd.Series]]:
    """Each column in use as text, with its field."""

    def text(title: str) -> pd.Series:
        return text_of(frame[title]).reset_index(drop=True)

    cells = [(name, text(title)) for name in FIELDS for title in getattr(roles, name)]
    for title in set(roles.name) & set(roles.email):
        signed = text(title).str.replace(r"<.*|^[^ ]*@.*", "", regex=True).str.strip(' "')
        cells[len(roles.username) + list(roles.name).index(title)] = "name", signed
    if roles.name_parts:
        whole, *rest = (text(title).str.strip().replace(["-", ".", "N/A", "n/a"], "") for title in roles.name_parts)
        for part in rest:
            whole = (whole + " " + part).str.strip()
        cells.insert(len(roles.username), ("name", whole))
    return cells


def _values(cells: list[tuple[str, pd.Series]], members: Numbers) -> pd.DataFrame:
    """Each member's distinct values. A cell may hold several addresses."""
    parts = []
    for name in dict(cells):
        columns = [column for kind, column in cells if kind == name]
        texts = pd.concat([column[column.str.strip() != ""] for column in columns])
        if name == "email" and (several := texts.str.contains("@.*@|<.*@")).any():
            texts = pd.concat([texts[~several], texts[several].str.findall(ADDRESS).explode().dropna().astype("str")])
        rows = texts.index.to_numpy(np.int64)
        part = pd.DataFrame({"member": members[rows], "value": texts.array, "row": rows})
        if np.bincount(part["member"], minlength=1).max() > 1:
            if members.max() + 1 < len(members):
                part = part.sort_values("value", kind="stable")
            part = part.drop_duplicates(["member", "value"])
        parts.append(
            part.assign(field=pd.Categorical.from_codes(np.full(len(part), FIELDS.index(name)), pd.Index(FIELDS)))
        )
    return pd.concat(parts, ignore_index=True)
