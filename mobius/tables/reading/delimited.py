"""Reading CSV and TSV, whatever the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mobius import MobiusError
from mobius.tables.cells import TEXT, Block, unescaped
from mobius.tables.header import FIRST_ROWS, Wanted, find_header, refuse_late_header, used_positions
from mobius.tables.reading.opening import LONGEST_ROW, Source
from mobius.tables.reading.quoting import Quoting, quoting_of

csv.field_size_limit(max(csv.field_size_limit(), 4 * LONGEST_ROW))


@dataclass(frozen=True)
class Layout:
    """The file's first rows from the header down, as one separator cuts them."""

    separator: str
    padded: bool
    rows: list[list[str]]
    header_row: int
    header_end_line: int

    def merit(self, wanted: Wanted) -> tuple[int, int]:
        header = self.rows[0]
        return wanted.known_names(header), sum(len(row) == len(header) > 1 for row in self.rows)


def read_delimited(source: Source, wanted: Wanted) -> Iterator[Block]:
    """The rows under the header, in blocks, each with its row numbers."""
    layout = layout_of(source, wanted)
    if layout is None:
        return
    positions = used_positions([row[: len(layout.rows[0])] for row in layout.rows])
    names = wanted.names(unescaped(pa.array(layout.rows[0], TEXT)).to_pylist(), positions)
    yield pa.table({name: pa.array([], TEXT) for name in names}), np.empty(0, np.int64)

    for table, numbers in _blocks(source, layout, width=positions[-1] + 1):
        for position in set(range(table.num_columns)).difference(positions):
            row = pc.index(pc.not_equal(pc.utf8_trim_whitespace(table[position]), ""), True).as_py()
            if row >= 0:
                raise _stray_cell(source, numbers[row], layout.separator)
        yield pa.table([unescaped(table[position]) for position in positions], names), numbers


def layout_of(source: Source, wanted: Wanted) -> Layout | None:
    """The separator and the header that fit the first rows best, or None if they are blank."""
    with source.text() as file:
        lines = list(islice(source.lines(file), FIRST_ROWS))
    separators = "\t,;|" if source.suffix == ".tsv" else ",;\t|"
    if lines and (stated := re.match(r'"?sep=([\t -~])', lines[0], re.IGNORECASE)):
        separators, lines[0] = stated[1], "\n"
    if not "".join(lines).strip(separators + " \r\n"):
        return None
    layouts, cuts = [], []
    for separator in separators:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
        records = [(row, reader.line_num) for row in reader]
        rows = [row for row, _ in records]
        cuts.append(rows)
        if (at := find_header(rows, wanted)) is not None:
            end = records[at][1]
            padded = _is_padded(lines[end - 1], separator) or any(
                _is_padded(line, separator) and f'{separator} "' in line for line in lines[end : end + 1]
            )
            layouts.append(Layout(separator, padded, rows[at:], at + 1, end))
    if not any(wanted.known_names(layout.rows[0]) for layout in layouts):
        for rows in cuts:
            refuse_late_header(rows, wanted)
    return max(layouts, key=lambda layout: layout.merit(wanted), default=None)


def _is_padded(line: str, separator: str) -> bool:
    """Whether a space follows every separator."""
    bare = re.sub(r'"[^"]*"', '"', line)
    return bare.count(separator + " ") == bare.count(separator) > 0


def _blocks(source: Source, layout: Layout, width: int) -> Iterator[Block]:
    """The file is cut here: Arrow's own streaming would hold Python objects on threads that outlive the interpreter."""
    quoting = quoting_of(source, layout.separator, layout.padded, layout.header_end_line, len(layout.rows[0]))
    if quoting.is_standard:
        width = max(width, Counter(map(len, layout.rows)).most_common(1)[0][0])
    first = layout.header_row + 1
    with source.text(skip=layout.header_end_line) as file:
        while text := file.read(LONGEST_ROW):
            text += source.rest_of_line(file, begun=len(text) - 1 - max(text.rfind("\n"), text.rfind("\r")))
            table = _even_rows(text, layout.separator, width) if quoting.is_standard else None
            if table is None:
                table = _uneven_rows(text, file, source, quoting, width, first)
            yield table, np.arange(first, first + len(table))
            first += len(table)


def _even_rows(text: str, separator: str, width: int) -> pa.Table | None:
    """The rows, if each is one line of `width` cells. Arrow is quick, but lets an unclosed quote swallow other rows."""
    content = pa.BufferOutputStream()
    content.write((text if text.endswith(("\n", "\r")) else text + "\n").encode())
    names = [str(position) for position in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(content.getvalue()),
            arrow_csv.ReadOptions(use_threads=False, block_size=16 * LONGEST_ROW, column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        )
    except pa.ArrowInvalid:
        return None
    cells = (bytes(chunk.buffers()[2] or b"") for column in table.columns for chunk in column.chunks)
    return None if '"' in text and any(b"\n" in each or b"\r" in each for each in cells) else table


def _uneven_rows(text: str, file: TextIO, source: Source, quoting: Quoting, width: int, first: int) -> pa.Table:
    """The rows evened out to `width` cells. A quoted cell may run on from `text` into the rest of `file`."""
    lines = io.StringIO(text, newline="").readlines()
    reader = quoting.reader(chain(lines, source.lines(file)))
    rows: list[list[str]] = []
    try:
        while reader.line_num < len(lines):
            begun, cells = reader.line_num, next(reader)
            if sum(map(len, cells)) > LONGEST_ROW:
                raise source.long_row()
            if any(cell.strip() for cell in cells[width:]):
                raise _stray_cell(source, first + len(rows), quoting.separator)
            if reader.line_num > begun + 1 and quoting.swallows_rows(lines[begun : reader.line_num], width):
                raise MobiusError(
                    f"{source}, row {first + len(rows)}: a quotation mark makes one cell of the next "
                    f"{reader.line_num - begun - 1} lines, which look like rows. Remove it, or save the table as xlsx."
                )
            rows.append(cells[:width] + [""] * (width - len(cells)))
    except csv.Error as error:
        where = f"within {LONGEST_ROW:,} characters" if "field limit" in str(error) else "where its cell ends"
        raise MobiusError(
            f"{source}, row {first + len(rows)}: a quotation mark is not closed {where}. Close or remove it."
        ) from error
    return pa.table({str(position): pa.array(cells, TEXT) for position, cells in enumerate(zip(*rows, strict=True))})


def _stray_cell(source: Source, number: int, separator: str) -> MobiusError:
    remedy = f"Name the column, or put quotes around a value that holds {separator!r}."
    return MobiusError(f"{source}, row {number}: there are more cells than the header names. {remedy}")
