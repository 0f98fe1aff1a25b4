"""Member lists from files and from DataFrames."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists.members.contents import SAMPLE, contents_of, shapes_of, text_of
from mobius.lists.members.headings import Standing, looks_like_a_heading, read_heading
from mobius.lists.members.member_list import Hints, MemberList, member_list
from mobius.lists.members.roles import FIELDS
from mobius.tables import read_table
from mobius.tables.header import column_key, listed

log = logging.getLogger(__name__)
Columns = str | int | Sequence[str | int] | None
MANY_NAMESAKES, MEMBERS_PER_NAMESAKE = 10, 500  # a long list has many true namesakes


@dataclass(frozen=True)
class ListFile:
    """A member list on disk, and what the user said about it."""

    name: str
    path: Path
    hints: Hints
    sheet: str | None = None
    encoding: str | None = None


def several(names: Columns) -> list[str]:
    """Column names as a list of text, since a DataFrame that was made without names numbers its columns."""
    return [] if names is None else [str(name) for name in ([names] if isinstance(names, str | int) else names)]


def hints_of(
    option: str,
    ids: Columns,
    usernames: Columns,
    names: Columns,
    emails: Columns,
    usernames_only: bool,
    repeats_are_one: bool = True,
) -> Hints:
    """The hints for one list, from the options of a command or a call."""
    columns = dict(zip(("id", *FIELDS), map(several, (ids, usernames, names, emails)), strict=True))
    return Hints(option, columns, usernames_only, repeats_are_one)


def list_in_frame(frame: pd.DataFrame, name: str, hints: Hints) -> MemberList:
    """The members in a DataFrame. Without an id column they go by its index."""
    if not isinstance(frame, pd.DataFrame) or not frame.columns.is_unique:
        raise MobiusError(f"The {name} list is not a DataFrame with distinct columns. Give it id and username.")
    frame = frame.rename(columns=str)
    frame = frame if frame.index.is_unique and frame.index.nlevels == 1 else frame.reset_index(drop=True)
    return member_list(frame, name, f"the {name} list", hints)


def list_in_file(file: ListFile, other_columns: Sequence[str] = ()) -> MemberList:
    """The members in a file. `other_columns` are further headings that the user named."""
    log.info("Reading %s", file.path)
    titles = [title for titles in file.hints.columns.values() for title in titles]
    named = {column_key(title) for title in (*titles, *other_columns) if title}
    frame = read_table(
        file.path,
        recognise=lambda cell: column_key(cell) in named or looks_like_a_heading(cell),
        sheet=file.sheet,
        sheet_option=file.hints.option.format("sheet"),
        encoding=file.encoding,
    )
    if not any(column_key(title) in named or _is_known(title) for title in frame.columns):
        frame = _under_unknown_headings(frame, file)
    return member_list(frame, file.name, str(file.path), file.hints)


def _is_known(title: str) -> bool:
    heading = read_heading(title)
    return "@" not in title and (heading.standing != Standing.UNKNOWN or bool(heading.kind))


def _under_unknown_headings(frame: pd.DataFrame, file: ListFile) -> pd.DataFrame:
    """The table, with its first row among the members if that cannot be a header."""
    shapes = dict(zip(frame.columns, shapes_of(pd.Series(frame.columns, dtype="str")), strict=True))
    if {"address", "url", "figure"} & set(shapes.values()) or any(title[0] == "@" for title in shapes):
        cells = ["" if title == f"column {k}" else title for k, title in enumerate(shapes, 1)]
        first = pd.DataFrame([cells], [frame.index[0] - 1 if len(frame) else 1], frame.columns, "str")
        return pd.concat([first, frame]).set_axis([f"column {k + 1}" for k in range(len(cells))], axis=1)
    below = contents_of(frame) if len(frame) else {}
    for title, contents in below.items():
        alike = ("word", "handle") if shapes[title] in ("word", "handle") else (shapes[title],)
        if contents.full and contents.share(*alike) < 0.05:
            return frame
    raise MobiusError(
        f"{file.path} begins with {listed(list(shapes))}, which may be a heading or a member. If it is a heading, "
        f"name it with {file.hints.option.format('username')}; if not, add a header row that says username."
    )


def list_summary(members: MemberList) -> dict[str, Any]:
    """How a list was read: the role of each column in use, with an example of its values."""
    columns = {f"{name}_columns": members.roles.columns(name) for name in FIELDS}
    titles = [title for title in (members.id_column, *chain(*columns.values())) if title]
    heads = {title: text_of(members.frame[title].iloc[:SAMPLE]).str.strip() for title in titles}
    examples = {title: next(filter(None, cells), "")[:100] for title, cells in heads.items()}
    sizes = {"rows": len(members.frame), "members": members.count}
    return {"file": members.source, "id_column": members.id_column, **columns, "examples": examples, **sizes}


def warn_of_odd_usernames(lists: Sequence[MemberList], faults: pd.Series) -> None:
    """The wrong column, or a remark such as "ask her" in place of a username, would otherwise pass unseen."""
    usable = (faults == "").to_numpy(bool)
    for each in lists:
        rows, usable = np.flatnonzero(usable[: len(each.values)]), usable[len(each.values) :]
        step = 1 + each.count // 20_000
        values, many = each.values.take(rows[::step]), max(MANY_NAMESAKES, each.count // MEMBERS_PER_NAMESAKE)
        uses = values.loc[values["field"] == "username", "value"].str.lower().value_counts(sort=False) * step
        if values.empty:
            titles = [title for name in FIELDS for title in each.roles.columns(name)]
            log.warning("%s has nothing usable in %s.", each.source, listed(titles))
        elif shared := uses[uses >= many].sort_values(ascending=False).index.tolist():
            remedy = "Blank the cells that hold a remark and no username."
            log.warning("%s: %s or more members share %s. %s", each.source, many, listed(shared, 5), remedy)
