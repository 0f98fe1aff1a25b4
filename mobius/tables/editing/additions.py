"""Keeping what a user added to a workbook, their own sheets and their comments, when it is written anew."""

import logging
import re
import shutil
import warnings
import zipfile
from collections.abc import Collection, Iterator
from copy import copy
from itertools import count
from pathlib import Path
from typing import Any

from mobius.tables.reading.opening import opened
from mobius.tables.reading.workbooks import sheet_names

log = logging.getLogger(__name__)

_NOT_CARRIED = re.compile(r"xl/(?:charts|media|pivotTables)/")
_STYLES = ("font", "fill", "border", "alignment", "number_format")
_KEY_COLUMNS = ("list", "id", "left_list", "right_list", "left_id", "right_id")


def carry_additions(old: Path, new: Path, ours: Collection[str]) -> None:
    """Copy into `new` the sheets of `old` but `ours`, and the comments on those. Only then does slow openpyxl run."""
    with opened(str(old)) as source, zipfile.ZipFile(old) as archive:
        theirs = [name for name in sheet_names(source) if name not in ours]
        members = archive.namelist()
    if any(map(_NOT_CARRIED.match, members)):
        names = (f"{old.stem} (before review{f' {k}' * (k > 1)}).xlsx" for k in count(1))
        kept = shutil.copy(old, next(path for path in map(old.with_name, names) if not path.exists()))
        log.warning("Charts, pictures and pivot tables cannot be carried over. They are still in %s.", kept)
    if not theirs and not any("comments" in member for member in members):
        return
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        before, after = openpyxl.load_workbook(old), openpyxl.load_workbook(new)
    comments = {key: cell.comment for key, cell in _cells(before[name] for name in ours) if cell.comment}
    for key, cell in _cells(after):
        if key in comments:
            cell.comment = copy(comments[key])
    for name in theirs:
        _copy_sheet(before[name], after.create_sheet(name))
    after.save(new)


def _cells(sheets: Any) -> Iterator[tuple[tuple[object, ...], Any]]:
    """Each cell under its heading and the ids of its row, which stay when rows move."""
    for sheet in sheets:
        headings = [cell.value for cell in sheet[1]]
        keys = [k for k, heading in enumerate(headings) if heading in _KEY_COLUMNS] or [0]
        for row in sheet.iter_rows():
            for heading, cell in zip(headings, row, strict=True):
                yield (heading, *(row[k].value for k in keys)), cell


def _copy_sheet(old: Any, new: Any) -> None:
    for row in old.iter_rows():
        for cell in row:
            twin = new.cell(cell.row, cell.column, cell.value)
            twin.data_type, twin.comment = cell.data_type, copy(cell.comment)
            for style in _STYLES if cell.has_style else ():
                setattr(twin, style, copy(getattr(cell, style)))
    for letters, column in old.column_dimensions.items():
        new.column_dimensions[letters].width = column.width
    for cells in old.merged_cells.ranges:
        new.merge_cells(str(cells))
    new.sheet_state = old.sheet_state
