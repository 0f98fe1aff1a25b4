"""Reading the formats that name their own columns: JSON Lines and Parquet."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mobius import MobiusError
from mobius.tables.cells import Block, as_text, column_of
from mobius.tables.header import Wanted
from mobius.tables.text_files import open_text

_BLOCK_ROWS = 100_000


def read_json_lines(path: Path, wanted: Wanted) -> Iterator[Block]:
    """One object per line, in blocks. Each block has a column for every key seen so far."""
    keys: dict[str, Any] = {}
    with open_text(path) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if not line.isspace())
        while block := list(islice(lines, _BLOCK_ROWS)):
            records = [_record(path, number, line) for number, line in block]
            for record in records:
                keys.update(record)
            names = wanted.names(list(keys))
            arrays = [
                column_of([record.get(key) for record in records], wanted.keeps_type(name))
                for key, name in zip(keys, names, strict=True)
            ]
            yield pa.table(arrays, names), np.array([number for number, _ in block])


def _record(path: Path, number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise MobiusError(f"{path}, row {number}: this is not a JSON object. Put one whole object on each line.")
    return record


def read_parquet(path: Path, wanted: Wanted) -> Iterator[Block]:
    """The rows in blocks, numbered from 1."""
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20) as file:
            stored = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            names, first = wanted.names(stored), 1
            batches = file.iter_batches(_BLOCK_ROWS, columns=stored)
            for batch in batches if file.metadata.num_rows else [file.schema_arrow.empty_table().select(stored)]:
                columns = zip(batch.columns, names, strict=True)
                arrays = [column if wanted.keeps_type(name) else as_text(column) for column, name in columns]
                yield pa.table(arrays, names), np.arange(first, first + len(batch))
                first += len(batch)
    except pa.ArrowException as error:
        raise MobiusError(f"{path} is not a readable Parquet file. Export it again.") from error
