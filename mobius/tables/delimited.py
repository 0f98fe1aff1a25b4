"""Reading CSV and TSV, whatever the separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from mobius import MobiusError
from mobius.tables.cells import TEXT, Block, unescaped
from mobius.tables.header import FIRST_ROWS, Wanted, find_header, refuse_late_header, used_positions
from mobius.tables.text_files import encoding_of, open_text

LONGEST_ROW = 1_000_000
csv.field_size_limit(max(csv.field_size_limit(), 4 * LONGEST_ROW))


@dataclass(frozen=True)
class _Layout:
    """The file's first rows from the header down, as one separator cuts them."""

    separator: str
    rows: list[list[str]]
    header_row: int
    header_end_line: int

    def merit(self, wanted: Wanted) -> tuple[int, int]:
        header = self.rows[0]
        return wanted.known_names(header), sum(len(row) == len(header) > 1 for row in self.rows)


def read_delimited(path: Path, wanted: Wanted) -> Iterator[Block]:
    """The rows under the header, in blocks, each with its row numbers."""
    encoding = encoding_of(path)
    layout = _layout(path, encoding, wanted)
    if layout is None:
        return
    positions = used_positions([row[: len(layout.rows[0])] for row in layout.rows])
    names = wanted.names(unescaped(pa.array(layout.rows[0], TEXT)).to_pylist(), positions)
    yield pa.table({name: pa.array([], TEXT) for name in names}), np.empty(0, np.int64)

    for table, numbers in _blocks(path, encoding, layout, width=positions[-1] + 1):
        for position in set(range(table.num_columns)).difference(positions):
            row = pc.index(pc.not_equal(pc.utf8_trim_whitespace(table[position]), ""), True).as_py()
            if row >= 0:
                raise _stray_cell(path, numbers[row], layout)
        yield pa.table([unescaped(table[position]) for position in positions], names), numbers


def _layout(path: Path, encoding: str, wanted: Wanted) -> _Layout | None:
    with open_text(path, encoding) as file:
        lines = list(islice(iter(lambda: _rest_of_line(file, path), ""), FIRST_ROWS))
    separators = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    if lines and (stated := re.match(r'"?sep=([\t -~])', lines[0], re.IGNORECASE)):
        separators, lines[0] = stated[1], "\n"
    if not "".join(lines).strip(separators + " \r\n"):
        return None
    layouts, cuts = [], []
    for separator in separators:
        reader = csv.reader(lines, delimiter=separator)
        records = [(row, reader.line_num) for row in reader]
        rows = [row for row, _ in records]
        cuts.append(rows)
        if (at := find_header(rows, wanted)) is not None:
            layouts.append(_Layout(separator, rows[at:], at + 1, records[at][1]))
    if not any(wanted.known_names(layout.rows[0]) for layout in layouts):
        for rows in cuts:
            refuse_late_header(rows, wanted)
    return max(layouts, key=lambda layout: layout.merit(wanted), default=None)


def _rest_of_line(file: TextIO, path: Path, begun: int = 0) -> str:
    """The rest of a line of which `begun` characters have been read."""
    rest = file.readline(LONGEST_ROW + len("\r\n"))
    if begun + len(rest.rstrip("\r\n")) > LONGEST_ROW:
        raise _long_row(path)
    return rest


def _blocks(path: Path, encoding: str, layout: _Layout, width: int) -> Iterator[Block]:
    """The file is cut here: Arrow's own streaming would hold Python objects on threads that outlive the interpreter."""
    width = max(width, Counter(map(len, layout.rows)).most_common(1)[0][0])
    first = layout.header_row + 1
    with open_text(path, encoding) as file:
        for _ in range(layout.header_end_line):
            file.readline()
        while text := file.read(LONGEST_ROW):
            text += _rest_of_line(file, path, begun=len(text) - 1 - max(text.rfind("\n"), text.rfind("\r")))
            table = _even_rows(text, layout.separator, width)
            if table is None:
                table = _uneven_rows(text, file, path, layout, width, first)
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


def _uneven_rows(text: str, file: TextIO, path: Path, layout: _Layout, width: int, first: int) -> pa.Table:
    """The rows evened out to `width` cells. A quoted cell may run on from `text` into the rest of `file`."""
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(
        chain(lines, iter(lambda: _rest_of_line(file, path), "")), delimiter=layout.separator, strict=True
    )
    rows: list[list[str]] = []
    try:
        while reader.line_num < len(lines):
            cells = next(reader)
            if sum(map(len, cells)) > LONGEST_ROW:
                raise _long_row(path)
            if any(cell.strip() for cell in cells[width:]):
                raise _stray_cell(path, first + len(rows), layout)
            rows.append(cells[:width] + [""] * (width - len(cells)))
    except csv.Error as error:
        where = f"within {LONGEST_ROW:,} characters" if "field limit" in str(error) else "where its cell ends"
        raise MobiusError(
            f"{path}, row {first + len(rows)}: a quotation mark is not closed {where}. Close or remove it."
        ) from error
    return pa.table({str(position): pa.array(cells, TEXT) for position, cells in enumerate(zip(*rows, strict=True))})


def _stray_cell(path: Path, number: int, layout: _Layout) -> MobiusError:
    remedy = f"Name the column, or put quotes around a value that holds {layout.separator!r}."
    return MobiusError(f"{path}, row {number}: there are more cells than the header names. {remedy}")


def _long_row(path: Path) -> MobiusError:
    return MobiusError(
        f"{path} has a row of more than {LONGEST_ROW:,} characters. Check that it is a table, and shorten it."
    )
