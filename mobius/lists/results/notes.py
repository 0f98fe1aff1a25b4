"""Keeping a reviewer's work: carrying their notes into the next result, and never overwriting what they wrote."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists.members.contents import text_of
from mobius.lists.members.member_list import Numbers
from mobius.lists.results.list_names import list_columns
from mobius.lists.results.result_files import MEMBER_COLUMNS, SHEETS, read_tables
from mobius.lists.results.verdicts import edited_decisions, written_verdicts
from mobius.tables.ids import id_keys
from mobius.tables.reading.frames import reader_of
from mobius.tables.reading.opening import opened
from mobius.tables.reading.workbooks import read_workbook, sheet_names

Tables = dict[str, pd.DataFrame]


def link_notes(links: pd.DataFrame) -> pd.DataFrame:
    """The columns that a reviewer added to a table of links."""
    ours = (*SHEETS["review"], "first", "second")
    return links[[name for name in links.columns if name not in ours and not name.startswith(("left_", "right_"))]]


def member_notes(members: pd.DataFrame) -> pd.DataFrame:
    """The columns that a reviewer added to the members. Those that --keep copies stand before the verdict."""
    titles = list(members.columns)
    kept = titles[titles.index("email") : titles.index("verdict")] if {"email", "verdict"} <= set(titles) else []
    return members[[name for name in titles if name not in (*MEMBER_COLUMNS, *kept)]]


def people_notes(people: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """The columns that a reviewer added to the people."""
    ours = {title for name in members.get("list", pd.Series()).unique() for title in list_columns(name)}
    return people[[name for name in people.columns if name not in (*SHEETS["people"], *ours)]]


def with_notes(table: pd.DataFrame, notes: pd.DataFrame, rows: Numbers) -> tuple[pd.DataFrame, set[str]]:
    """The table with the notes at `rows` (-1 for none) beside it, and the columns in which some note found no place."""
    notes = notes[[name for name in notes.columns if name not in table]].reset_index(drop=True)
    left_over = notes[~np.isin(notes.index, rows)]
    lost = {name for name in notes.columns if (text_of(left_over[name]) != "").any()}
    return table.join(notes.reindex(rows).set_axis(table.index)), lost


def pair_positions(wanted: pd.DataFrame, among: pd.DataFrame) -> Numbers:
    """Where each pair (first, second) stands among the others, in either direction, or -1."""
    ends = [np.sort(pairs[["first", "second"]].to_numpy(np.int64), axis=1) for pairs in (wanted, among)]
    keys = [pairs[:, 0] << 32 | pairs[:, 1] for pairs in ends]
    distinct, first = np.unique(keys[1], return_index=True)
    return np.asarray(np.append(first, -1)[pd.Index(distinct).get_indexer(pd.Index(keys[0]))])


class Guard:
    """Refuses to write over a verdict or a note that the `earlier` result lacks. `read` has that result's tables."""

    def __init__(self, path: Path, earlier: Path | Tables | None, option: str) -> None:
        self._path, self._option = path, option
        in_place = isinstance(earlier, Path) and earlier.resolve() == path.resolve()
        self._seen = self._state() if in_place else []
        self.read = read_tables(earlier) if isinstance(earlier, Path) else earlier or {}
        self._noted = {column for column, *_ in _entries(self.read)} if in_place else set()
        self.check()

    def _state(self) -> list[tuple[Path, int, int]]:
        files = [self._path / f"{name}.csv" for name in SHEETS] if self._path.is_dir() else [self._path]
        return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]

    def check(self, lost: Collection[str] = ()) -> None:
        """Look again: the reviewer may save while a job runs. The new result lacks notes of the `lost` columns."""
        path, state, at_risk = self._path, self._state(), set[str]()
        if state != self._seen and any(size for _, size, _ in state):
            entries = _entries(self._tables())
            self._seen, self._noted = state, {column for column, *_ in entries}
            at_risk = {column for column, *_ in entries - _entries(self.read)} if entries else set()
        if path.suffix.lower() == ".xlsx" and any(size for _, size, _ in state) and (added := _added_sheets(path)):
            raise MobiusError(f"{path} holds the sheet {added[0]!r}, which would be lost. Write to another file.")
        if "verdict" in at_risk:
            raise MobiusError(
                f"{path} holds verdicts that this run has not read. "
                f"Add {self._option} {path}, or write to another file."
            )
        if at_risk := at_risk | self._noted.intersection(lost):
            raise MobiusError(f"{path} holds notes in {min(at_risk)!r} that would be lost. Write to another file.")

    def _tables(self) -> Tables:
        try:
            tables = read_tables(self._path)
        except MobiusError as error:
            raise MobiusError(
                f"{self._path} exists and cannot be checked for verdicts. Remove it, or choose another name."
            ) from error
        for name, table in tables.items():
            if name != "links" and not {"person", "left_list"} & set(table.columns):
                raise MobiusError(
                    f"{self._path} holds a table {name!r} that is no part of a result. Choose another name."
                )
        return tables


def _added_sheets(path: Path) -> list[str]:
    """The sheets that are no part of a result. That of `match` is the first, under whatever name."""
    with opened(str(path)) as source:
        names = sheet_names(source) if reader_of(source) is read_workbook else []
    return [name for name in names if name not in SHEETS] if "members" in names else names[1:]


def _entries(tables: Tables) -> set[tuple[str, ...]]:
    """Everything that a reviewer wrote, as the column, the text, and the ids of the row."""
    entries = set[tuple[str, ...]]()
    for name, table in tables.items():
        if name == "people":
            notes = people_notes(table, tables.get("members", table))
        elif "verdict" in table:
            notes = member_notes(table) if name == "members" else link_notes(table)
            notes = notes.assign(verdict=written_verdicts(table).mask(edited_decisions(table), "decision"))
        else:
            continue
        keys = [
            key for key in ("person", "list", "id", "left_list", "left_id", "right_list", "right_id") if key in table
        ]
        for column in notes.columns:
            cells = text_of(notes[column])
            rows = [id_keys(text_of(table.loc[cells != "", key])) for key in keys]
            entries.update((column, *entry) for entry in zip(cells[cells != ""], *rows, strict=True))
    return entries
