"""Writing one table, whole or not at all."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from mobius import MobiusError
from mobius.tables.atomic import whole_file
from mobius.tables.cells import TEXT, arrow_table, as_text, escaped, is_number, is_text
from mobius.tables.writing import EXTENSIONS
from mobius.tables.writing.xlsx import Sheet, write_workbook

_CELLS_AT_ONCE = 400_000

Choices = Mapping[str, Sequence[str]]


def check_output(path: Path | str, inputs: Iterable[Path | str] = ()) -> None:
    """Raise now if a table could not be written there later, or would replace one of its own inputs."""
    path = Path(path)
    if path.suffix.lower() not in EXTENSIONS:
        raise MobiusError(f"{path} does not end in {', '.join(EXTENSIONS)}. Give it one of these extensions.")
    if not path.parent.is_dir():
        raise MobiusError(f"{path} cannot be written, as the folder {path.parent} does not exist. Create it first.")
    if path.exists() and not path.is_file():
        raise MobiusError(f"{path} is not an ordinary file. Choose another name.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise MobiusError(f"{path} cannot be written (Permission denied). Choose another place.")
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs):
        raise MobiusError(f"{path} is also an input, and would be overwritten. Choose another name.")


def write_table(frame: pd.DataFrame, path: Path | str, *, choices: Choices | None = None) -> None:
    """Write a table whole or not at all. In xlsx, the columns in `choices` get a drop-down list of those values."""
    write_chunks([frame], path, choices=choices)


def write_chunks(frames: Iterable[pd.DataFrame | pa.Table], path: Path | str, *, choices: Choices | None = None) -> int:
    """Write one or more chunks with the same columns as one table, whole or not at all. Returns the number of rows."""
    check_output(path)
    extension, count = Path(path).suffix.lower(), 0

    def tables() -> Iterator[pa.Table]:
        nonlocal count
        for frame in frames:
            count += len(frame)
            yield arrow_table(frame)

    with whole_file(path) as temporary:
        if extension == ".xlsx":
            write_workbook({"Sheet1": Sheet(tables(), choices or {})}, temporary)
        elif extension == ".parquet":
            _write_parquet(tables(), temporary)
        else:
            with temporary.open("wb") as file:
                file.writelines(TEXT_WRITERS[extension](tables()))
    return count


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The table as it would stand in a CSV file."""
    return b"".join(_delimited(iter([arrow_table(frame)])))


def _slices(table: pa.Table) -> list[pa.Table]:
    rows = max(1, _CELLS_AT_ONCE // table.num_columns)
    return [table[start : start + rows] for start in range(0, len(table), rows)]


def _delimited(tables: Iterator[pa.Table], separator: str = ",") -> Iterator[bytes]:
    first, header = next(tables), io.StringIO()
    csv.writer(header, delimiter=separator).writerow(escaped(pa.array(first.column_names, TEXT)).to_pylist())
    yield header.getvalue().removesuffix("\r\n").encode() + b"\n"
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for table in chain([first], tables):
            yield from pool.map(lambda part: _delimited_rows(part, separator), _slices(table))


def _delimited_rows(table: pa.Table, separator: str) -> bytes:
    """Arrow quotes all text or none, so quotes are used only in the slices that need some."""
    columns = [column if is_number(column.type) else escaped(as_text(column)) for column in table.columns]

    def written(quoting: str) -> bytes:
        sink = pa.BufferOutputStream()
        options = arrow_csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=quoting)
        arrow_csv.write_csv(pa.table(columns, table.column_names), sink, options)
        return bytes(sink.getvalue())

    try:
        return written("none")
    except pa.ArrowInvalid:
        return written("needed")


def _json_lines(tables: Iterator[pa.Table]) -> Iterator[bytes]:
    for part in chain.from_iterable(map(_slices, tables)):
        frame = part.to_pandas(integer_object_nulls=True)
        text = frame.to_json(orient="records", lines=True, force_ascii=False, double_precision=15, date_format="iso")
        yield text.encode()


def _json_array(tables: Iterator[pa.Table]) -> Iterator[bytes]:
    before = b"["
    for lines in _json_lines(tables):
        yield before + b"\n" + lines.rstrip(b"\n").replace(b"\n", b",\n")
        before = b","
    yield b"[]\n" if before == b"[" else b"\n]\n"


def _write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    from pyarrow import parquet

    first = next(tables)
    texts = [field.name for field in first.schema if is_text(field.type)]
    with parquet.ParquetWriter(path, first.schema, use_dictionary=texts, write_statistics=False) as writer:
        for table in chain([first], tables):
            try:
                writer.write_table(table if table.schema == first.schema else table.cast(first.schema))
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise MobiusError(f"A column changes its type midway ({error}). Write .csv instead.") from error


TEXT_WRITERS: dict[str, Callable[[Iterator[pa.Table]], Iterator[bytes]]] = {
    ".csv": _delimited,
    ".tsv": partial(_delimited, separator="\t"),
    ".json": _json_array,
    ".jsonl": _json_lines,
}
