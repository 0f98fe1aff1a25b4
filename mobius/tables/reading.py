"""Reading a table of any format as text, under the row numbers that its owner sees."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mobius import MobiusError
from mobius.tables.cells import TEXT, Block, cell_text, is_text
from mobius.tables.delimited import read_delimited
from mobius.tables.header import HEAD_ROWS, Wanted
from mobius.tables.records import read_json_lines, read_parquet
from mobius.tables.text_files import open_text, unreadable_text
from mobius.tables.workbooks import read_workbook, sheet_cells

_READERS: dict[str, Callable[[Path, Wanted], Iterator[Block]]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    ".parquet": read_parquet,
}


def read_table(
    path: Path | str,
    required: Sequence[str] = (),
    *,
    optional: Sequence[str] = (),
    recognise: Callable[[str], object] | None = None,
    sheet: str | None = None,
    sheet_option: str | None = None,
    keep_types: bool = False,
) -> pd.DataFrame:
    """Every column of a file as text, indexed by row number, without its blank rows.

    The header is found by the `required` and `optional` names, which come back spelled as given, and by the cells
    that `recognise` accepts. `sheet_option` is what a message tells the user to name a sheet with. With
    `keep_types`, the other columns keep their numbers and dates.
    """
    wanted = Wanted(str(path), required, optional, recognise, sheet, sheet_option, keep_types)
    return _frame(list(_blocks(Path(path), wanted)))


def read_chunks(
    path: Path | str,
    required: Sequence[str] = (),
    *,
    keep_types: bool = False,
    rows: int = 100_000,
) -> Iterator[pd.DataFrame]:
    """`read_table` in chunks of at most `rows`, in memory that does not grow with the file. There is at least one."""
    held: list[Block] = []
    count, names, any_given = 0, None, False
    for table, numbers in _blocks(Path(path), Wanted(str(path), required, keep_types=keep_types)):
        names = names or table.column_names
        if table.column_names != names:
            late = table.column_names[len(names)]
            raise MobiusError(
                f"{path}: {late!r} first appears after row {numbers[0] - 1}. Give it on the first row too."
            )
        while count + len(table) >= rows:
            cut = rows - count
            yield _frame([*held, (table[:cut], numbers[:cut])])
            table, numbers, held, count, any_given = table[cut:], numbers[cut:], [], 0, True
        held.append((table, numbers))
        count += len(table)
    if count or not any_given:
        yield _frame(held)


def read_list(path: Path | str, names: Sequence[str] = ()) -> "pd.Series[str]":
    """The column of a table that one of `names` heads, or else each line of a plain list, indexed by row number."""
    path = Path(path)
    reader = _READERS.get(path.suffix.lower(), read_delimited)
    wanted = Wanted(str(path), optional=names)
    with _faults(path):
        if reader is read_workbook:
            lines = ["\t".join(map(cell_text, row)).strip() for row in sheet_cells(path, wanted)]
        elif reader is read_delimited:
            with open_text(path) as file:
                lines = [line.strip().rstrip(",;").strip('" ') for line in file]
        else:
            lines = []
    head = [[cell.strip('"') for cell in re.split("[,;\t]", line)] for line in lines[:HEAD_ROWS]]
    header = next((k for k, row in enumerate(head) if wanted.known_names(row)), -1)
    if reader in (read_json_lines, read_parquet) or (header >= 0 and len(head[header]) > 1):
        table = _frame(list(_blocks(path, wanted, reader)))
        column = table[next((name for name in names if name in table), table.columns[0])].str.strip()
    else:
        column = pd.Series(lines, range(1, len(lines) + 1), "str").iloc[header + 1 :]
    return column[column != ""]


@contextmanager
def _faults(path: Path) -> Iterator[None]:
    if not path.is_file():
        fault = "is not a file" if path.exists() else "does not exist"
        raise MobiusError(f"{path} {fault}. Check its name and folder.")
    try:
        yield
    except UnicodeError as error:
        raise unreadable_text(path) from error
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "it is damaged"
        raise MobiusError(f"{path} cannot be read ({cause}). Check the file and its permissions.") from error


def _blocks(
    path: Path, wanted: Wanted, reader: Callable[[Path, Wanted], Iterator[Block]] | None = None
) -> Iterator[Block]:
    with _faults(path):
        reader = reader or _READERS.get(path.suffix.lower())
        if not reader:
            raise MobiusError(
                f"{path} is not a kind of table that can be read. Use .csv, .tsv, .xlsx, .jsonl or .parquet."
            )
        empty = True
        for table, numbers in reader(path, wanted) if path.stat().st_size else ():
            if table.num_columns:
                empty = False
                yield _without_filler(table, numbers)
    if empty:
        raise MobiusError(f"{path} is empty. It needs a header within its first {HEAD_ROWS} rows.")


def _without_filler(table: pa.Table, numbers: np.ndarray) -> Block:
    """Leaves out blank rows, and the header where it comes again, as in exports pasted one under another."""
    blank = np.arange(len(table))
    repeats = blank if table.num_columns > 1 else blank[:0]
    for name, column in zip(table.column_names, table.columns, strict=True):
        if len(blank):
            cells = column if len(blank) == len(table) else column.take(blank)
            empty = pc.equal(pc.utf8_trim_whitespace(cells), "") if is_text(cells.type) else cells.is_null()
            blank = blank[empty.fill_null(True).to_numpy()]
        if len(repeats):
            cells = column if len(repeats) == len(table) else column.take(repeats)
            same = pc.equal(pc.ascii_lower(cells), name.lower()) if cells.type == TEXT else None
            repeats = repeats[:0] if same is None else repeats[same.fill_null(False).to_numpy()]
    if not len(blank) and not len(repeats):
        return table, numbers
    kept = np.delete(np.arange(len(table)), np.concatenate([blank, repeats]))
    return table.take(kept), numbers[kept]


def _frame(blocks: list[Block]) -> pd.DataFrame:
    table = pa.concat_tables([table for table, _ in blocks], promote_options="permissive")
    columns = {
        name: pd.array(column.fill_null(""), "str") if is_text(column.type) else pd.arrays.ArrowExtensionArray(column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pd.DataFrame(columns, pd.Index(np.concatenate([numbers for _, numbers in blocks])), copy=False)
