"""Reading a table of any format as text, under the row numbers that its owner sees."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mobius import MobiusError
from mobius.tables.cells import Block, cell_text, is_text
from mobius.tables.header import HEAD_ROWS, Wanted, column_key
from mobius.tables.reading.authors import lists_authors, read_authors
from mobius.tables.reading.delimited import read_delimited
from mobius.tables.reading.filler import without_closing, without_filler
from mobius.tables.reading.keyed import read_json, read_parquet
from mobius.tables.reading.markup import read_markup
from mobius.tables.reading.opening import Source, opened
from mobius.tables.reading.workbooks import read_workbook, sheet_cells, sheet_names

Reader = Callable[[Source, Wanted], Iterator[Block]]


def read_table(
    path: Path | str,
    required: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    recognise: Callable[[str], object] | None = None,
    sheet: str | None = None,
    sheet_option: str | None = None,
    keep_types: bool = False,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Every column of a file as text, indexed by row number, without its blank rows.

    The header is found by the `required` and `optional` names, which come back spelled as given, and by the cells
    that `recognise` accepts. `sheet_option` is what a message tells the user to name a sheet with. With
    `keep_types`, the other columns keep their numbers and dates. The path may be a pipe, or `-` for standard input.
    """
    wanted = Wanted(str(path), required, optional, recognise, sheet, sheet_option, keep_types, encoding)
    return frame_of(_read(wanted))


def read_chunks(
    path: Path | str,
    required: Sequence[str] = (),
    *,
    keep_types: bool = False,
    encoding: str | None = None,
    rows: int = 100_000,
) -> Iterator[pd.DataFrame]:
    """`read_table` in chunks of at most `rows`, in memory that does not grow with the file. There is at least one."""
    held: list[Block] = []
    count, names, any_given = 0, None, False
    for table, numbers in _read(Wanted(str(path), required, keep_types=keep_types, encoding=encoding)):
        names = names or table.column_names
        if table.column_names != names:
            late = table.column_names[len(names)]
            raise MobiusError(
                f"{path}: {late!r} first appears after row {numbers[0] - 1}. Give it on the first row too."
            )
        while count + len(table) >= rows:
            cut = rows - count
            yield frame_of([*held, (table[:cut], numbers[:cut])])
            table, numbers, held, count, any_given = table[cut:], numbers[cut:], [], 0, True
        held.append((table, numbers))
        count += len(table)
    if count or not any_given:
        yield frame_of(held)


def read_sheets(path: Path | str, columns: Mapping[str, Sequence[str]]) -> dict[str, pd.DataFrame]:
    """Those of the named sheets that a workbook has, or a folder as CSV files. Each is found by its columns."""
    if Path(path).is_dir():
        files = {name: Path(path, f"{name}.csv") for name in columns}
        return {name: read_table(file, optional=columns[name]) for name, file in files.items() if file.exists()}
    with opened(str(path)) as source:
        present = set(map(column_key, sheet_names(source))) if reader_of(source) is read_workbook else set()
        return {
            name: frame_of(_blocks(source, Wanted(str(path), optional=columns[name], sheet=name), read_workbook))
            for name in columns
            if column_key(name) in present
        }


def read_list(path: Path | str, names: Sequence[str] = (), *, encoding: str | None = None) -> "pd.Series[str]":
    """The column of a table that one of `names` heads, or else each line of a plain list, indexed by row number."""
    wanted = Wanted(str(path), optional=names)
    with opened(str(path), encoding) as source:
        reader, lines = reader_of(source), None
        if reader is read_workbook:
            lines = ["\t".join(map(cell_text, row)).strip() for row in sheet_cells(source, wanted)[1]]
        elif reader in (read_delimited, read_authors):
            with source.text() as file:
                lines = [line.strip().rstrip(",;").strip('" ') for line in file]
        head = [[cell.strip('"') for cell in re.split("[,;\t]", line)] for line in (lines or [])[:HEAD_ROWS]]
        header = next((k for k, row in enumerate(head) if wanted.known_names(row)), -1)
        if lines is None or (header >= 0 and len(head[header]) > 1):
            table = frame_of(_blocks(source, wanted, reader))
            column = table[next((name for name in names if name in table), table.columns[0])].str.strip()
        else:
            column = pd.Series(lines, range(1, len(lines) + 1), "str").iloc[header + 1 :]
    return column[column != ""]


def reader_of(source: Source) -> Reader:
    """The format is told by content, since a pipe has no extension and many a .xls is text."""
    with source.binary() as file:
        magic = file.read(4)
    if magic in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        return read_workbook
    if magic == b"PAR1" or source.suffix == ".parquet":
        return read_parquet
    if magic == b"%PDF":
        raise MobiusError(f"{source} is not a kind of table that can be read. Use .csv, .xlsx, .json or .parquet.")
    with source.text() as text:
        start = text.read(1 << 16)
    if source.suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(?:\[\s*[\[{"]|\{\s*")', start):
        return read_json
    if re.match(r"\s*<(?:\?xml|!doctype|html|head|meta|body|style|div|table)[\s>]", start, re.IGNORECASE):
        return read_markup
    return read_authors if lists_authors(start) else read_delimited


def _read(wanted: Wanted) -> Iterator[Block]:
    with opened(wanted.source, wanted.encoding) as source:
        yield from _blocks(source, wanted, reader_of(source))


def _blocks(source: Source, wanted: Wanted, reader: Reader) -> Iterator[Block]:
    blocks = (without_filler(table, numbers) for table, numbers in reader(source, wanted) if table.num_columns)
    empty = True
    for block in blocks if reader in (read_json, read_parquet, read_authors) else without_closing(blocks, source.name):
        empty = False
        yield block
    if empty:
        raise MobiusError(f"{source} is empty. It needs a header within its first {HEAD_ROWS} rows.")


def frame_of(blocks: Iterable[Block]) -> pd.DataFrame:
    """The blocks as one frame, indexed by row number."""
    blocks = list(blocks)
    table = pa.concat_tables([table for table, _ in blocks], promote_options="permissive")
    columns = {
        name: pd.array(column.fill_null(""), "str") if is_text(column.type) else pd.arrays.ArrowExtensionArray(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns, pd.Index(np.concatenate([numbers for _, numbers in blocks])), copy=False)
