"""Writing a table in the format that its file's extension names."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from mobius import MobiusError
from mobius.tables.atomic import whole_file
from mobius.tables.cells import TEXT, as_text, column_of, escaped, is_text

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet")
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
            yield _arrow(frame)

    with whole_file(path) as temporary:
        if extension == ".xlsx":
            from mobius.tables.sheets import write_workbook

            write_workbook(tables(), temporary, choices or {})
        elif extension == ".parquet":
            _write_parquet(tables(), temporary)
        else:
            separator = "\t" if extension == ".tsv" else ","
            with temporary.open("wb") as file:
                file.writelines(_json_lines(tables()) if extension == ".jsonl" else _delimited(tables(), separator))
    return count


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The table as it would stand in a CSV file."""
    return b"".join(_delimited(iter([_arrow(frame)]), ","))


def _arrow(frame: pd.DataFrame | pa.Table) -> pa.Table:
    if isinstance(frame, pa.Table):
        return frame
    arrays = []
    for _, column in frame.items():
        try:
            arrays.append(pa.array(column, from_pandas=column.hasnans))  # Arrow's own search for NaN is slow
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
            arrays.append(column_of(column.tolist()))
    return pa.table(arrays, [str(name) for name in frame.columns])


def _slices(table: pa.Table) -> list[pa.Table]:
    rows = max(1, _CELLS_AT_ONCE // table.num_columns)
    return [table[start : start + rows] for start in range(0, len(table), rows)]


def _delimited(tables: Iterator[pa.Table], separator: str) -> Iterator[bytes]:
    first, header = next(tables), io.StringIO()
    csv.writer(header, delimiter=separator).writerow(escaped(pa.array(first.column_names, TEXT)).to_pylist())
    yield header.getvalue().removesuffix("\r\n").encode() + b"\n"
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for table in chain([first], tables):
            yield from pool.map(lambda part: _delimited_rows(part, separator), _slices(table))


def _delimited_rows(table: pa.Table, separator: str) -> bytes:
    """Arrow quotes all text or none, so quotes are used only in the stretches that need some."""
    is_number = (pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in table.schema.types)
    columns = [c if number else escaped(as_text(c)) for c, number in zip(table.columns, is_number, strict=True)]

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
