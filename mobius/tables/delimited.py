"""Reading CSV and TSV, whatever the separator."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from db.errors import MobiusError
from mobius.tables.cells import TEXT, unescaped
from mobius.tables.header import HEAD_ROWS, Wanted, find_header, used_positions
from mobius.tables.text_files import encoding_of, open_text

LONGEST_ROW = 1 << 20
csv.field_size_limit(max(csv.field_size_limit(), 4 * LONGEST_ROW))

Block = tuple[pa.Table, NDArray[np.int64]]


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

    quotes_checked = False
    for table, numbers in _blocks(path, encoding, layout, width=positions[-1] + 1):
        if not quotes_checked and any(map(_has_line_break, table.columns)):
            _check_quotes(path, encoding, layout)
            quotes_checked = True
        for position in set(range(table.num_columns)).difference(positions):
            row = pc.index(pc.not_equal(pc.utf8_trim_whitespace(table[position]), ""), True).as_py()
            if row >= 0:
                raise _stray_cell(path, numbers[row], layout)
        yield pa.table([unescaped(table[position]) for position in positions], names), numbers


def _layout(path: Path, encoding: str, wanted: Wanted) -> _Layout | None:
    with open_text(path, encoding) as file:
        lines = list(islice(iter(lambda: file.readline(LONGEST_ROW + 1), ""), 4 * HEAD_ROWS))
    if any(len(line) > LONGEST_ROW for line in lines):
        raise _long_row(path)
    separators = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    if lines and (stated := re.match(r'"?sep=([\t -~])', lines[0], re.IGNORECASE)):
        separators, lines[0] = stated[1], "\n"
    if not "".join(lines).strip(separators + " \r\n"):
        return None
    layouts = []
    for separator in separators:
        reader = csv.reader(lines, delimiter=separator)
        records = [(row, reader.line_num) for row in reader]
        rows = [row for row, _ in records]
        if (at := find_header(rows[:HEAD_ROWS], wanted)) is not None:
            layouts.append(_Layout(separator, rows[at:], at + 1, records[at][1]))
    return max(layouts, key=lambda layout: layout.merit(wanted), default=None)


def _blocks(path: Path, encoding: str, layout: _Layout, width: int) -> Iterator[Block]:
    """Arrow sets aside the rows that have too few or too many cells. They are evened out and put back in place."""
    width = max(width, Counter(map(len, layout.rows)).most_common(1)[0][0])
    columns = [str(position) for position in range(width)]
    shift = layout.header_row - layout.header_end_line
    uneven: deque[tuple[int, str]] = deque()

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven.append((row.number + shift, row.text))
        return "skip"

    def evened(last: float) -> Block:
        numbers, rows = [], []
        while uneven and uneven[0][0] <= last:
            number, text = uneven.popleft()
            cells = next(csv.reader([text], delimiter=layout.separator), [])
            if any(cell.strip() for cell in cells[width:]):
                raise _stray_cell(path, number, layout)
            numbers.append(number)
            rows.append(cells + [""] * width)
        arrays = [pa.array([row[position] for row in rows], TEXT) for position in range(width)]
        return pa.table(arrays, columns), np.array(numbers, np.int64)

    if len(layout.rows) == 1:
        return
    read = arrow_csv.ReadOptions(
        use_threads=False,
        block_size=LONGEST_ROW,
        skip_rows=layout.header_end_line,
        column_names=columns,
        encoding="utf8" if encoding == "utf_8_sig" else encoding,
    )
    parse = arrow_csv.ParseOptions(
        delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
    )
    convert = arrow_csv.ConvertOptions(column_types=dict.fromkeys(columns, TEXT))
    first = layout.header_row + 1
    try:
        with arrow_csv.open_csv(path, read, parse, convert) as batches:
            for batch in filter(len, batches):
                aside = [number for number, _ in list(uneven)]
                numbers = np.setdiff1d(np.arange(first, first + len(batch) + len(aside)), aside, assume_unique=True)
                numbers = numbers[: len(batch)]
                first = int(numbers[-1]) + 1
                yield _in_order((pa.Table.from_batches([batch]), numbers), evened(first - 1))
    except pa.ArrowInvalid as error:
        if "UTF8" in str(error):
            raise UnicodeError from error
        _check_quotes(path, encoding, layout)
        raise _long_row(path) from error
    yield evened(np.inf)


def _in_order(block: Block, others: Block) -> Block:
    if not len(others[1]):
        return block
    numbers = np.concatenate([block[1], others[1]])
    order = numbers.argsort()
    return pa.concat_tables([block[0], others[0]]).take(order), numbers[order]


def _has_line_break(column: pa.ChunkedArray) -> bool:
    texts = (bytes(chunk.buffers()[2] or b"") for chunk in column.chunks)
    return any(b"\n" in text or b"\r" in text for text in texts)


def _check_quotes(path: Path, encoding: str, layout: _Layout) -> None:
    """A quote that is never closed swallows the rows after it, and Arrow does not object."""
    number = layout.header_row
    with open_text(path, encoding) as file:
        try:
            for _ in csv.reader(islice(file, layout.header_end_line, None), delimiter=layout.separator, strict=True):
                number += 1
        except csv.Error as error:
            raise MobiusError(
                f"{path}, row {number + 1}: a quotation mark is not closed. Close or remove it."
            ) from error


def _stray_cell(path: Path, number: int, layout: _Layout) -> MobiusError:
    return MobiusError(
        f"{path}, row {number}: there are more cells than the header names. "
        f"Name the column, or put quotes around a value that holds {layout.separator!r}."
    )


def _long_row(path: Path) -> MobiusError:
    return MobiusError(
        f"{path} has a row of more than {LONGEST_ROW >> 20} MB. Check that it is a table, and shorten it."
    )
