"""Writing a workbook that is ready to work in: a frozen header, filters and fitted widths."""

import math
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from pyarrow import feather
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.worksheet import Worksheet

from mobius import MobiusError
from mobius.tables.cells import as_text
from mobius.tables.header import MOST_COLUMNS

MOST_ROWS = 1_048_575
LONGEST_CELL = 32_767
_WIDEST = 75


def write_workbook(tables: Iterable[pa.Table], path: Path, choices: Mapping[str, Sequence[str]]) -> None:
    """Write the rows to one sheet. The columns in `choices` are tinted, and offer those values in a drop-down list."""
    with tempfile.TemporaryDirectory(prefix=".", suffix=".part", dir=path.parent) as scratch:
        tables = map(feather.read_table, _set_aside(tables, Path(scratch)))
        first = next(tables)
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet = book.add_worksheet()
        try:
            _lay_out(book, sheet, first, choices)
            last = 0
            for table in chain([first], tables):
                _write_rows(sheet, table, last + 1)
                last += len(table)
        except BaseException:
            sheet.row_data_fh.close()
            raise
        sheet.autofilter(0, 0, last, first.num_columns - 1)
        for name, values in choices.items():
            position = first.column_names.index(name)
            rule = {"validate": "list", "source": list(values), "show_error": False}
            sheet.data_validation(1, position, max(last, 1), position, rule)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error


def _set_aside(tables: Iterable[pa.Table], folder: Path) -> list[Path]:
    """The tables in files, once they are known to fit. Filling a sheet only to refuse its last row takes minutes."""
    files, rows = list[Path](), 0
    for table in tables:
        for name, column in zip(table.column_names, table.columns, strict=True):
            _check_lengths(pa.array([name]), first_row=1)
            if not _is_number(column):
                _check_lengths(as_text(column), first_row=rows + 2)
        rows += len(table)
        if rows > MOST_ROWS:
            raise MobiusError(f"An xlsx sheet holds at most {MOST_ROWS:,} rows. Write .csv or .parquet instead.")
        if table.num_columns > MOST_COLUMNS:
            raise MobiusError(f"An xlsx sheet holds at most {MOST_COLUMNS:,} columns. Write .csv or .parquet instead.")
        files.append(folder / f"{len(files)}.arrow")
        feather.write_feather(table, files[-1])
    return files


def _check_lengths(cells: pa.Array, first_row: int) -> None:
    at = pc.index(pc.greater(pc.utf8_length(cells), LONGEST_CELL), True).as_py()
    if at >= 0:
        raise MobiusError(
            f"Row {first_row + at} has a cell of over {LONGEST_CELL:,} characters, too long for xlsx. Write .csv."
        )


def _is_number(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_floating(column.type) or pa.types.is_integer(column.type))


def _lay_out(
    book: xlsxwriter.Workbook, sheet: Worksheet, table: pa.Table, choices: Mapping[str, Sequence[str]]
) -> None:
    heading = book.add_format({"bold": True, "bg_color": "#E7ECF2", "bottom": 1})
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        style, width = _column_style(column, narrowest=max(len(name) + 4, 9))
        tint = {"bg_color": "#FFF8DC"} if name in choices else {}
        sheet.set_column(position, position, width, book.add_format(style | tint))
        _write_text(sheet, 0, position, name, heading)
    sheet.freeze_panes(1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _column_style(column: pa.ChunkedArray, narrowest: int) -> tuple[dict[str, object], int]:
    """A format and a width. Text is not wrapped, since LibreOffice does not fit the rows of a long sheet to it."""
    if _is_number(column):
        digits = "0.000" if pa.types.is_floating(column.type) else "0"
        return {"num_format": digits, "align": "right", "indent": 1}, narrowest + 2
    lengths = sorted(map(len, as_text(column[:: max(1, len(column) // 1000)]).to_pylist())) or [0]
    return {"num_format": "@"}, min(max(lengths[len(lengths) * 98 // 100] + 2, narrowest), _WIDEST)


def _write_rows(sheet: Worksheet, table: pa.Table, first: int) -> None:
    for batch in table.to_batches(max(1, 100_000 // table.num_columns)):
        columns = [(column if _is_number(column) else as_text(column)).to_pylist() for column in batch.columns]
        for row, cells in enumerate(zip(*columns, strict=True), first):
            for position, cell in enumerate(cells):
                if isinstance(cell, str):
                    _write_text(sheet, row, position, cell)
                elif cell is not None and math.isfinite(cell):
                    sheet.write_number(row, position, cell)
        first += len(batch)


def _write_text(sheet: Worksheet, row: int, position: int, text: str, *style: object) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and write it unescaped.
        sheet.write_rich_string(row, position, text[0], text[1], text[2:], *style)
    elif text:
        sheet.write_string(row, position, text, *style)
