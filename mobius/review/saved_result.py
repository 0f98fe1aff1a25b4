"""A result as it stands on disk, which a spreadsheet may hold open or change at any time."""

import os
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mobius import MobiusError
from mobius.lists.members.roles import FIELDS
from mobius.lists.results import Result, write_result
from mobius.lists.results.result_files import LINK_COLUMNS, SHEETS, result_of
from mobius.tables.atomic import whole_folder
from mobius.tables.cells import arrow_table
from mobius.tables.editing.additions import carry_additions
from mobius.tables.editing.file_cells import FileCells
from mobius.tables.editing.workbook_cells import WorkbookCells
from mobius.tables.ids import id_keys
from mobius.tables.writing import EXTENSIONS

Row = dict[str, Any]


class LockedError(MobiusError):
    """Another program holds the file for now."""


class SavedResult:
    """One reading of a file or folder. A link's key stays the same from one reading to the next."""

    def __init__(self, path: Path) -> None:
        if path.is_file() and path.suffix.lower() not in EXTENSIONS:
            raise MobiusError(f"{path} cannot be written again. Save it as .xlsx or .csv.")
        self.path = path
        self._state = self._state_on_disk()
        cells = WorkbookCells if path.suffix.lower() == ".xlsx" and zipfile.is_zipfile(path) else FileCells
        self._cells = cells(path, {"links": LINK_COLUMNS, **SHEETS}, "links")
        if "left_list" in self._cells.tables.get("links", ()):
            raise MobiusError(f"{path} is only a part of a result of resolve. Give the whole workbook or folder.")
        self.result = result_of(self._cells.tables, str(path))
        self.keys = link_keys(self.result.links)
        self._links = arrow_table(self.result.links.assign(key=self.keys))
        members = self.result.members
        self.accounts = None if members is None else arrow_table(members[["list", "id", *FIELDS]])

    def link(self, row: int) -> Row:
        """The link in this row as it was read, with its `key`."""
        return row_of(self._links, self.keys.index.get_indexer(pd.Index([row]))[0])

    def rows_of(self, keys: Collection[str]) -> pd.Series:
        """These keys, indexed by the rows of their links."""
        return self.keys[self.keys.isin(list(keys))]

    def has_changed(self) -> bool:
        """Whether another program has saved since this one last read or wrote."""
        return self._state_on_disk() != self._state

    def obstacle(self) -> str:
        """Why nothing may be written now, if anything. A spreadsheet would save its older copy over our answers."""
        for file in self._cells.files:
            for mark in (f"~${file.name}", f".~lock.{file.name}#"):
                if file.with_name(mark).exists():
                    return f"{file.name} is open in a spreadsheet. Close it there or, if it is not, delete {mark}."
            if not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
                return f"{file.name} is read-only. Allow writing to it."
        return ""

    def write_verdicts(self, verdicts: Mapping[int, str]) -> bool:
        """Save the verdicts of these rows of the links and nothing else. False if the file must be written whole."""
        self._check()
        sheet = "links" if self.result.members is None else "review"
        changes = {(sheet if row > 0 else "verdicts", abs(row), "verdict"): word for row, word in verdicts.items()}
        written = self._cells.write(changes)
        self._state = self._state_on_disk()
        return written

    def write_whole(self, result: Result) -> None:
        """Replace the file, and keep what the user added to a workbook. It must then be read again."""
        self._check()
        if self.path.is_dir():
            write_result(result, self.path)
            return
        target = self.path.resolve()
        with whole_folder(target.parent) as folder:
            write_result(result, folder / target.name)
            if isinstance(self._cells, WorkbookCells):
                carry_additions(target, folder / target.name, self._cells.sheets.values())
            self._check()

    def _check(self) -> None:
        if self.has_changed():
            raise LockedError(f"{self.path.name} was saved by another program just now.")
        if obstacle := self.obstacle():
            raise LockedError(obstacle)

    def _state_on_disk(self) -> list[tuple[int, int, int]]:
        files = [self.path / f"{name}.csv" for name in SHEETS] if self.path.is_dir() else [self.path]
        states = (file.stat() for file in files if file.exists())
        return [(state.st_ino, state.st_size, state.st_mtime_ns) for state in states]


def row_of(table: pa.Table, position: int) -> Row:
    """Arrow gives one row some ten times faster than pandas, and a reviewer is waiting."""
    return dict(table.slice(position, 1).to_pylist()[0])


def link_keys(links: pd.DataFrame) -> pd.Series:
    """Each link's two members as one text, whichever of them stands on the left."""
    left, right = member_keys(links, "left_"), member_keys(links, "right_")
    return (left + "\x1e" + right).where(left < right, right + "\x1e" + left)


def member_keys(table: pd.DataFrame, prefix: str = "") -> pd.Series:
    """Each row's list and id as one text. In a result of `match`, the side stands for the list."""
    return table.get(f"{prefix}list", prefix) + "\x1f" + id_keys(table[f"{prefix}id"].astype("str"))
