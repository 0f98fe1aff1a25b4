"""Reading one sheet of a workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mobius import MobiusError
from mobius.tables.cells import Block, cell_text, column_of
from mobius.tables.header import FIRST_ROWS, HEAD_ROWS, Wanted, column_key, find_header, listed, refuse_late_header

LARGEST_UNPACKED = 1 << 30
MOST_CELLS = 50_000_000

Grid = list[list[Any]]


def read_workbook(path: Path, wanted: Wanted) -> Iterator[Block]:
    """The rows under the header, with their row numbers. A sheet is held whole."""
    grid = sheet_cells(path, wanted)
    first_rows = _texts(grid[:FIRST_ROWS])
    refuse_late_header(first_rows, wanted)
    at = find_header(first_rows, wanted)
    if at is None:
        return
    columns = list(zip(*grid[at:], strict=True))
    positions = [position for position, column in enumerate(columns) if any(cell != "" for cell in column)]
    names = wanted.names([cell_text(cell) for cell in grid[at]], positions)
    arrays = [column_of(columns[k][1:], wanted.keeps_type(name)) for k, name in zip(positions, names, strict=True)]
    yield pa.table(arrays, names), np.arange(at + 2, len(grid) + 1)


def sheet_cells(path: Path, wanted: Wanted) -> Grid:
    """The cells of the named sheet, or else of the only one that looks like the wanted table."""
    try:
        _check_unpacked_size(path)
        with CalamineWorkbook.from_path(path) as book:
            grids = {name: _grid(book, name, path) for name in _sheet_names(book, wanted)}
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit exceeded" in str(error):
            raise _too_many_cells(path) from error
        raise MobiusError(f"{path} is not a readable workbook ({error}). Save it again, without a password.") from error
    known = {name: max(map(wanted.known_names, _texts(grid[:HEAD_ROWS]))) for name, grid in grids.items() if grid}
    enough = min(max(known.values(), default=0), max(len(wanted.required), 2))
    fitting = [name for name, count in known.items() if count >= enough]
    if len(fitting) > 1:
        remedy = f"Choose one with {wanted.sheet_option}" if wanted.sheet_option else "Save the right one on its own"
        raise MobiusError(f"{path} has several sheets that could be the table: {listed(fitting)}. {remedy}.")
    return _with_leading_zeros(grids[fitting[0]], fitting[0], path) if fitting else []


def _grid(book: CalamineWorkbook, name: str, path: Path) -> Grid:
    """A cell that is merged down several rows, as an id often is, holds for each of them."""
    has_merges = path.suffix.lower() != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_CELLS:
        raise _too_many_cells(path)
    grid: Grid = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges if has_merges and grid else None
    for (top, left), (bottom, right) in merged or []:
        if left == right < len(grid[0]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _with_leading_zeros(grid: Grid, name: str, path: Path) -> Grid:
    """The number 7 in the format 000 is the id 007. Only openpyxl sees formats; being slow, it runs only for these."""
    if not zipfile.is_zipfile(path):
        return grid
    with zipfile.ZipFile(path) as archive:
        if "xl/styles.xml" not in archive.namelist() or not re.search(
            rb'formatCode="00+"', archive.read("xl/styles.xml")
        ):
            return grid
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        book[name].reset_dimensions()
        for cell in chain.from_iterable(book[name].iter_rows()):
            if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                grid[cell.row - 1][cell.column - 1] = str(cell.value).zfill(len(cell.number_format))
    return grid


def _texts(grid: Grid) -> list[list[str]]:
    return [[cell_text(cell) for cell in row] for row in grid]


def _sheet_names(book: CalamineWorkbook, wanted: Wanted) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted.sheet is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = [sheet.name for sheet in sheets]
    if found := [name for name in names if column_key(name) == column_key(wanted.sheet)]:
        return [wanted.sheet] if wanted.sheet in found else found
    raise MobiusError(f"{wanted.source} has no sheet {wanted.sheet!r}. Choose one of {listed(names)}.")


def _check_unpacked_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
                raise MobiusError(f"{path} unpacks to more than {LARGEST_UNPACKED >> 30} GB. Save it as CSV.")


def _too_many_cells(path: Path) -> MobiusError:
    """Every cell up to the last value takes memory, so one stray value can ask for gigabytes."""
    return MobiusError(
        f"{path} has a sheet of more than {MOST_CELLS:,} cells, counted from A1 to its last value. "
        "Delete any stray value far from the table, or save it as CSV."
    )
