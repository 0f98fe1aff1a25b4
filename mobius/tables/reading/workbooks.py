"""Reading one sheet of a workbook."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mobius import MobiusError
from mobius.tables.cells import TEXT, Block, cell_text, column_of, rounded_text
from mobius.tables.header import FIRST_ROWS, HEAD_ROWS, Wanted, find_header, refuse_late_header
from mobius.tables.reading.opening import Source

log = logging.getLogger(__name__)

LARGEST_UNPACKED = 1 << 30
MOST_CELLS = 50_000_000

Grid = list[list[Any]]


def read_workbook(source: Source, wanted: Wanted) -> Iterator[Block]:
    """The rows under the header, with their row numbers. A sheet is held whole."""
    return read_grid(sheet_cells(source, wanted)[1], wanted)


def read_grid(grid: Grid, wanted: Wanted) -> Iterator[Block]:
    """The table in rows of equal length."""
    if layout := grid_layout(grid, wanted):
        at, names = layout
        arrays = [_column([row[k] for row in grid[at + 1 :]], name, wanted) for k, name in names.items()]
        yield pa.table(arrays, list(names.values())), np.arange(at + 2, len(grid) + 1)


def grid_layout(grid: Grid, wanted: Wanted) -> tuple[int, dict[int, str]] | None:
    """The position of the header, and the name of each column that holds anything."""
    first_rows = _texts(grid[:FIRST_ROWS])
    refuse_late_header(first_rows, wanted)
    at = find_header(first_rows, wanted)
    if at is None:
        return None
    positions = [k for k in range(len(grid[at])) if any(row[k] != "" for row in islice(grid, at, None))]
    return at, dict(zip(positions, wanted.names(first_rows[at], positions), strict=True))


def fitting_sheet(grids: Mapping[str, Grid], wanted: Wanted) -> str | None:
    """The only sheet that looks like the wanted table."""
    known = {name: max(map(wanted.known_names, _texts(grid[:HEAD_ROWS]))) for name, grid in grids.items() if grid}
    return wanted.only_fitting(known, "sheet")


def sheet_cells(source: Source, wanted: Wanted) -> tuple[str, Grid]:
    """The name and cells of the named sheet, or else of the only one that looks like the wanted table."""
    with _book(source) as book:
        shown = _worksheets(book)
        names = wanted.chosen(list(shown), "sheet") if wanted.sheet else [name for name in shown if shown[name]]
        grids = {name: _grid(book, name, source) for name in names}
    name = fitting_sheet(grids, wanted)
    return ("", []) if name is None else (name, _with_leading_zeros(grids[name], name, source))


def sheet_names(source: Source) -> list[str]:
    """The worksheets, in their order."""
    with _book(source) as book:
        return list(_worksheets(book))


def _worksheets(book: CalamineWorkbook) -> dict[str, bool]:
    """Whether each is visible."""
    sheets = (sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


@contextmanager
def _book(source: Source) -> Iterator[CalamineWorkbook]:
    try:
        with source.binary() as file:
            if sum(_members(source).values()) > LARGEST_UNPACKED:
                raise MobiusError(f"{source} unpacks to more than {LARGEST_UNPACKED >> 30} GB. Save it as CSV.")
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield book
    except (CalamineError, zipfile.BadZipFile) as error:
        if "Cell limit exceeded" in str(error):
            raise too_many_cells(source) from error
        remedy = "Unpack it" if source.suffix == ".zip" else "Save it again, without a password"
        raise MobiusError(f"{source} is not a readable workbook ({error}). {remedy}.") from error


def _members(source: Source) -> dict[str, int]:
    """The unpacked size of each part of a workbook that is a zip file."""
    with source.binary() as file:
        if not zipfile.is_zipfile(file):
            return {}
        with zipfile.ZipFile(file) as archive:
            return {member.filename: member.file_size for member in archive.infolist()}


def _column(cells: Sequence[Any], name: str, wanted: Wanted) -> pa.Array:
    """A spreadsheet keeps 15 digits of a number, so a longer one that ends in a zero was rounded."""
    if wanted.keeps_type(name):
        return column_of(cells, keep_type=True)
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return pa.array(cells, TEXT)
    if kinds <= {int, float} and np.abs(numbers := np.array(cells, float)).max() < 1e15:
        distinct, codes = np.unique(numbers, return_inverse=True)
        return column_of(distinct.tolist()).take(codes)
    long = {cell for cell in cells if type(cell) in (int, float) and abs(cell) >= 1e15}
    if long and all(cell % 10 == 0 or abs(cell) >= 2**53 for cell in long):
        remedy = "Export the list again as CSV, or with that column as text."
        log.warning("%s: the long numbers in %r were rounded, and are no ids. %s", wanted.source, name, remedy)
        cells = [rounded_text(float(cell)) if cell in long else cell for cell in cells]
    return column_of(cells)


def _grid(book: CalamineWorkbook, name: str, source: Source) -> Grid:
    """A cell that is merged down several rows, as an id often is, holds for each of them."""
    has_merges = "content.xml" not in _members(source)
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MOST_CELLS:
        raise too_many_cells(source)
    grid: Grid = sheet.to_python(skip_empty_area=False)
    merged = sheet.merged_cell_ranges if has_merges and grid else None
    for (top, left), (bottom, right) in merged or []:
        if left == right < len(grid[0]):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _with_leading_zeros(grid: Grid, name: str, source: Source) -> Grid:
    """The number 7 in the format 000 is the id 007. Only openpyxl sees formats; being slow, it runs only for these."""
    if "xl/styles.xml" not in _members(source):
        return grid
    with source.binary() as file, zipfile.ZipFile(file) as archive:
        if not re.search(rb'formatCode="00+"', archive.read("xl/styles.xml")):
            return grid
    import openpyxl

    with (
        warnings.catch_warnings(action="ignore"),
        source.binary() as file,
        closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
    ):
        book[name].reset_dimensions()
        for cell in chain.from_iterable(book[name].iter_rows()):
            if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                grid[cell.row - 1][cell.column - 1] = str(cell.value).zfill(len(cell.number_format))
    return grid


def _texts(grid: Grid) -> list[list[str]]:
    return [[cell_text(cell) for cell in row] for row in grid]


def too_many_cells(source: Source) -> MobiusError:
    """Every cell up to the last value takes memory, so one stray value can ask for gigabytes."""
    return MobiusError(
        f"{source} has a sheet of more than {MOST_CELLS:,} cells, counted from A1 to its last value. "
        "Delete any stray value far from the table, or save it as CSV."
    )
