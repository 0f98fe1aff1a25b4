"""Reading the formats that name their own columns: JSON, JSON Lines and Parquet."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from mobius import MobiusError
from mobius.tables.cells import Block, as_text, cell_text, column_of
from mobius.tables.header import HEAD_ROWS, Wanted
from mobius.tables.reading.opening import Source
from mobius.tables.reading.workbooks import MOST_CELLS

DEEPEST = 8
_BLOCK_ROWS = 100_000
_SPACE = re.compile(r"[\s,]*")

Record = dict[str, Any]


def read_json(source: Source, wanted: Wanted) -> Iterator[Block]:
    """The records in blocks. Each block has a column for every key seen so far."""
    records = _unwrapped(_lines(source) if _has_a_record_per_line(source, wanted) else _documents(source, wanted))
    keys: Record = {}
    named: dict[str, str] = {}
    while block := list(islice(records, _BLOCK_ROWS)):
        rows = [record for _, record in block]
        passed_on = wanted.keep_types and wanted.known_names(list(rows[0])) >= len(wanted.required)
        if not passed_on and not {dict, list}.isdisjoint(map(type, chain.from_iterable(map(dict.values, rows)))):
            rows = [_flat(row) for row in rows]
        for row in rows:
            keys.update(row)
        if len(keys) * len(rows) > MOST_CELLS:
            raise MobiusError(f"{source} has {len(keys):,} different keys. Keep only the fields that you need.")
        named = dict(zip(keys, _names(list(keys), wanted), strict=True)) | named
        arrays = [column_of([row.get(key) for row in rows], wanted.keeps_type(name)) for key, name in named.items()]
        yield pa.table(arrays, list(named.values())), np.array([number for number, _ in block])
    if not keys and (wanted.required or wanted.optional) and _is_empty_array(source):
        yield pa.table({name: column_of([]) for name in (*wanted.required, *wanted.optional)}), np.empty(0, np.int64)


def _is_empty_array(source: Source) -> bool:
    with source.text() as file:
        return "".join(file.read(100).split()) == "[]"


def _has_a_record_per_line(source: Source, wanted: Wanted) -> bool:
    """As opposed to a document, or to pages of an API's answer, each on a line."""
    with source.text() as file:
        lines = list(islice((line for line in file if not line.isspace()), 2))
    if source.suffix in (".jsonl", ".ndjson"):
        return not "".join(lines).lstrip().startswith("[")
    try:
        first = json.loads(lines[0]) if len(lines) == 2 else None
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and (_is_wrapped(first) or _is_record(first, wanted))


def _lines(source: Source) -> Iterator[tuple[int, Record]]:
    with source.text() as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                remedy = "Put one whole object on each line."
                raise MobiusError(f"{source}, row {number}: this is not a JSON object. {remedy}")
            yield number, record


def _unwrapped(records: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
    """Of a Mattermost export, the users."""
    head = list(islice(records, 1))
    if head and _is_wrapped(head[0][1]):
        return ((number, row["user"]) for number, row in chain(head, records) if isinstance(row.get("user"), dict))
    return chain(head, records)


def _is_wrapped(record: Record) -> bool:
    """Mattermost wraps its version, and each team, user and post, in an object that names the type."""
    kind = record.get("type")
    return kind == "version" or (kind in ("team", "user") and isinstance(record.get(kind), dict))


def _documents(source: Source, wanted: Wanted) -> Iterator[tuple[int, Record]]:
    """The records of one document, or of several in a row, as paging through an API leaves them."""
    with source.text() as file:
        text = file.read()
    arrays: dict[str, list[Any]] = {}
    at = 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            document, at = json.JSONDecoder().raw_decode(text, at)
            alone = isinstance(document, dict) and _is_record(document, wanted)
            for key, items in [("", [document])] if alone else _arrays(document):
                arrays.setdefault(key, []).extend(items)
    except (ValueError, RecursionError) as error:
        fault = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise MobiusError(f"{source} is not valid JSON ({fault}). Export it again.") from error
    keys = wanted.chosen(list(arrays), "array") if wanted.sheet and "" not in arrays else list(arrays)
    tables = {key: _records(arrays[key], key) for key in keys if arrays[key]}
    found = wanted.only_fitting({key: _known(rows, wanted) for key, rows in tables.items()}, "array")
    return enumerate([] if found is None else tables[found], 1)


def _is_record(value: Record, wanted: Wanted) -> bool:
    """Whether an object is itself a row, and not the wrapping around an array of rows."""
    inner = [_known(_records(items, key), wanted) for key, items in _arrays(value) if isinstance(items[0], dict)]
    own = wanted.known_names([key for key, field in value.items() if not isinstance(field, dict)])
    if not inner:
        return own > 0 or not any(isinstance(field, list) for field in value.values())
    return not wanted.sheet and own > max(inner)


def _arrays(value: object, key: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Each array that objects lead to, under its dotted key. Like objects that are keyed by their ids count as one."""
    if isinstance(value, list) and value:
        pages = all(isinstance(page, list) and all(isinstance(item, dict) for item in page) for page in value)
        if items := list(chain.from_iterable(value)) if pages else value:
            yield key, items
    elif isinstance(value, dict) and depth < DEEPEST:
        fields = list(value.values())
        if len(fields) > 1 and all(isinstance(field, dict) and _alike(field, fields[0]) for field in fields):
            yield key, [{"key" if "id" in field else "id": name} | field for name, field in value.items()]
        else:
            for name, field in value.items():
                yield from _arrays(field, f"{key}.{name}" if key else name, depth + 1)


def _alike(one: Record, other: Record) -> bool:
    return any(isinstance(one[key], str) for key in one.keys() & other.keys())


def _records(items: list[Any], key: str) -> list[Record]:
    """An array of arrays starts with its header, and an array of texts is one column."""
    if all(isinstance(item, list) for item in items):
        return [dict(zip(map(cell_text, items[0]), item, strict=False)) for item in items[1:]]
    return [item if isinstance(item, dict) else {key or "value": item} for item in items]


def _known(rows: list[Record], wanted: Wanted) -> int:
    return wanted.known_names([key.rpartition(".")[2] for row in rows[:HEAD_ROWS] for key in _flat(row)])


def _flat(record: Record, prefix: str = "", depth: int = 0) -> Record:
    """Nested fields under dotted names. An array of objects gives each of their fields several values."""
    flat: Record = {}
    for key, value in record.items():
        if depth < DEEPEST and isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.", depth + 1)
        elif depth < DEEPEST and isinstance(value, list) and all(isinstance(item, dict) for item in value) and value:
            for item in value:
                for name, field in _flat(item, f"{prefix}{key}.", depth + 1).items():
                    flat.setdefault(name, []).append(field)
        else:
            flat[prefix + key] = value
    return flat


def _names(keys: Sequence[str], wanted: Wanted) -> list[str]:
    """A nested field goes by its last name if the caller knows that and no other field has it.

    Teams, roles and plans have a name and an id too, so those two keep their path.
    """
    leaves = [key.rpartition(".")[2] for key in keys]
    alone = {leaf for leaf, uses in Counter(leaves).items() if uses == 1 and leaf.lower() not in ("name", "id")}
    return wanted.names(
        [
            leaf if leaf in alone and wanted.known_names([leaf]) and not wanted.known_names([key]) else key
            for key, leaf in zip(keys, leaves, strict=True)
        ]
    )


def read_parquet(source: Source, wanted: Wanted) -> Iterator[Block]:
    """The rows in blocks, numbered from 1."""
    from pyarrow import parquet

    try:
        with source.binary() as raw, parquet.ParquetFile(raw, pre_buffer=False, buffer_size=1 << 20) as file:
            stored = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            first = 1
            batches = file.iter_batches(_BLOCK_ROWS, columns=stored, use_threads=False)
            for batch in batches if file.metadata.num_rows else [file.schema_arrow.empty_table().select(stored)]:
                table = pa.table(batch)
                while not wanted.keep_types and any(map(pa.types.is_struct, table.schema.types)):
                    table = table.flatten()
                names = _names(table.column_names, wanted)
                columns = zip(table.columns, names, strict=True)
                arrays = [column if wanted.keeps_type(name) else as_text(column) for column, name in columns]
                yield pa.table(arrays, names), np.arange(first, first + len(batch))
                first += len(batch)
    except pa.ArrowException as error:
        raise MobiusError(f"{source} is not a readable Parquet file. Export it again.") from error
