"""Writing a workbook that is ready to work in: a frozen header, filters and fitted widths.

XlsxWriter lays out each sheet with two empty model rows, and the real rows take their place.
"""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobius import MobiusError
from mobius.tables.cells import arrow_table, as_text, is_number
from mobius.tables.header import MOST_COLUMNS
from mobius.tables.writing.row_xml import column_letters, rows_xml

if TYPE_CHECKING:
    from xlsxwriter import Workbook

MOST_ROWS = 1_048_575
LONGEST_CELL = 32_767
_WIDEST = 75
_CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Sheet:
    """A table, or its chunks, and how a workbook shows it.

    The columns in `choices` are tinted and offer those values in a drop-down list. Those in `percent` show 0.5 as 50%.
    Neighbouring rows with one label in `groups` form a band. The sheet opens at the position `first_row`.
    """

    table: pd.DataFrame | Iterable[pa.Table]
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    percent: Sequence[str] = ()
    groups: Any = None
    first_row: int = 0

    def chunks(self) -> Iterator[pa.Table]:
        return iter([arrow_table(self.table)] if isinstance(self.table, pd.DataFrame | pa.Table) else self.table)


def write_workbook(sheets: Mapping[str, Sheet], path: Path, opens_on: str | None = None) -> None:
    """Write the sheets in their order."""
    from xlsxwriter import Workbook

    outline = io.BytesIO()
    with tempfile.TemporaryFile(dir=path.parent) as aside:
        parts = {}
        with Workbook(outline, {"in_memory": True}) as book:
            for number, (name, sheet) in enumerate(sheets.items(), 1):
                sizes, rows, sample = _set_aside(sheet.chunks(), aside)
                _lay_out(book, name, sheet, sample, rows, is_active=name == opens_on)
                parts[f"xl/worksheets/sheet{number}.xml"] = sheet, sizes, rows
        aside.seek(0)
        with zipfile.ZipFile(outline) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
            for member in sorted(old.namelist(), key=lambda name: list(parts).index(name) if name in parts else -1):
                if member not in parts:
                    new.writestr(member, old.read(member))
                    continue
                sheet, sizes, rows = parts[member]
                tables = (pa.ipc.open_stream(aside.read(size)).read_all() for size in sizes)
                with new.open(member, "w", force_zip64=sum(sizes) > 100 << 20) as file:
                    file.writelines(_filled(old.read(member), tables, rows, sheet.groups))


def _set_aside(tables: Iterable[pa.Table], file: IO[bytes]) -> tuple[list[int], int, pa.Table]:
    """Keep the tables in a file until all are known to fit. Returns their sizes there, their rows and the first."""
    sizes, rows, first = list[int](), 0, None
    for table in tables:
        first = table if first is None else first
        if rows + len(table) > MOST_ROWS:
            raise MobiusError(f"An xlsx sheet holds at most {MOST_ROWS:,} rows. Write CSV or Parquet instead.")
        if table.num_columns > MOST_COLUMNS:
            raise MobiusError(f"An xlsx sheet holds at most {MOST_COLUMNS:,} columns. Write CSV or Parquet instead.")
        _check_lengths(pa.array(table.column_names), [1] * table.num_columns)
        for column in table.columns:
            if not is_number(column.type):
                _check_lengths(as_text(column), range(rows + 2, MOST_ROWS + 2))
        rows += len(table)
        for batch in table.to_batches(max(1, _CELLS_AT_ONCE // table.num_columns)):
            stream = pa.BufferOutputStream()
            with pa.ipc.new_stream(stream, batch.schema) as writer:
                writer.write_batch(batch)
            sizes.append(file.write(stream.getvalue()))
    return sizes, rows, first


def _check_lengths(cells: pa.Array, rows: Sequence[int]) -> None:
    at = pc.index(pc.greater(pc.utf8_length(cells), LONGEST_CELL), True).as_py()
    if at >= 0:
        fault = f"a cell of over {LONGEST_CELL:,} characters, too long for xlsx"
        raise MobiusError(f"Row {rows[at]} has {fault}. Write CSV instead.")


def _lay_out(book: "Workbook", name: str, sheet: Sheet, table: pa.Table, rows: int, is_active: bool) -> None:
    page = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bg_color": "#E7ECF2", "bottom": 1})
    for position, (title, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        style, width = _column_style(column, max(len(title) + 4, 9), title in sheet.percent)
        plain, shaded = {}, {"bg_color": "#EEF2F7"}
        if title in sheet.choices:
            plain, shaded = {"bg_color": "#FFF8DC"}, {"bg_color": "#FBEFC0"}
            rule = {"validate": "list", "source": list(sheet.choices[title]), "show_error": False}
            page.data_validation(1, position, max(rows, 1), position, rule)
        page.set_column(position, position, width, book.add_format(style))
        if title.startswith("<r>"):  # XlsxWriter would take this for its own markup, and write it unescaped
            page.write_rich_string(0, position, title[0], title[1], title[2:], heading)
        else:
            page.write_string(0, position, title, heading)
        page.write_blank(1, position, None, book.add_format(style | plain))
        page.write_blank(2, position, None, book.add_format(style | shaded))
    top = min(sheet.first_row, max(rows - 1, 0)) + 1
    answered_in = table.column_names.index(next(iter(sheet.choices), table.column_names[0]))
    page.freeze_panes(1, 0, top, 0)
    page.set_selection(top, answered_in, top, answered_in)
    page.autofilter(0, 0, rows, table.num_columns - 1)
    page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    if is_active:
        page.activate()


def _column_style(column: pa.ChunkedArray, narrowest: int, percent: bool) -> tuple[dict[str, object], int]:
    """A format and a width. Text is not wrapped, since LibreOffice does not fit the rows of a long sheet to it."""
    if is_number(column.type):
        digits = "0.0%" if percent else "0.000" if pa.types.is_floating(column.type) else "0"
        return {"num_format": digits, "align": "right", "indent": 1}, narrowest + 2
    lengths = sorted(map(len, as_text(column[:: max(1, len(column) // 1000)]).to_pylist())) or [0]
    return {"num_format": "@"}, min(max(lengths[len(lengths) * 98 // 100] + 2, narrowest), _WIDEST)


def _filled(outline: bytes, tables: Iterable[pa.Table], rows: int, groups: Any) -> Iterator[bytes]:
    """The sheet's XML with the tables in place of its two model rows, whose styles they take."""
    start, end = outline.index(b'<row r="2"'), outline.index(b"</sheetData>")
    styles = pa.array(re.findall(rb' s="(\d+)"', outline[start:end]), pa.large_string())
    width = len(styles) // 2
    corner = f'<dimension ref="A1:{column_letters(width - 1)}{rows + 1}"/>'
    yield re.sub(rb"<dimension [^>]*>", corner.encode(), outline[:start])
    labels = np.zeros(rows) if groups is None else np.asarray(groups)
    shaded = np.cumsum(np.concatenate([[0], labels[1:] != labels[:-1]])) % 2
    done = 0
    for table in tables:
        band = shaded[done : done + len(table)] * width
        yield rows_xml(table, done + 2, [styles.take(band + position) for position in range(width)])
        done += len(table)
    yield outline[end:]
