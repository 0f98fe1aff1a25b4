"""Cells as text, and text that a spreadsheet will not run."""

import datetime
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labeling.datasets import SEPARATOR

TEXT = pa.large_string()
# What every reader yields: some rows, and the number of each.
Block = tuple[pa.Table, NDArray[np.int64]]

_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"


def cell_text(value: object) -> str:
    """A cell as its owner sees it: 7 and not 7.0, a date without midnight, a list joined by bars."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 2**53 else rounded_text(value)
    if isinstance(value, list | tuple):
        return SEPARATOR.join(map(cell_text, value))
    if isinstance(value, bool | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def rounded_text(value: float) -> str:
    """A number that has lost its last digits, written so that nobody takes it for an id: 8.12345678901234E+17."""
    return np.format_float_scientific(value, 14, trim="-").upper()


def column_of(values: Sequence[Any], keep_type: bool = False) -> pa.Array:
    """Cells as a column of text or, if asked, of the one type that they all have."""
    kinds = {type(value) for value in values if value is not None and value != ""} if keep_type else set()
    if kinds and (kinds <= {int, float} or kinds in ({bool}, {datetime.date}, {datetime.datetime})):
        try:
            return pa.array([None if value == "" else value for value in values])
        except (OverflowError, pa.ArrowInvalid):
            pass
    texts = [value if type(value) is str else cell_text(value) for value in values]
    try:
        return pa.array(texts, TEXT)
    except UnicodeEncodeError:  # JSON can spell half of an emoji, where a service has cut a name short
        return pa.array([text.encode(errors="replace").decode() for text in texts], TEXT)


def arrow_table(frame: pd.DataFrame | pa.Table) -> pa.Table:
    """A frame as Arrow holds it, with text for any column of mixed types."""
    if isinstance(frame, pa.Table):
        return frame
    arrays = []
    for _, column in frame.items():
        try:
            arrays.append(pa.array(column, from_pandas=column.hasnans))  # Arrow's own search for NaN is slow
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
            arrays.append(column_of(column.tolist()))
    return pa.table(arrays, [str(name) for name in frame.columns])


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind))


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def as_text(column: pa.Array) -> pa.Array:
    """A column of any type as text without nulls."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return as_text(column.cast(kind.value_type))
    if (pa.types.is_list(kind) or pa.types.is_large_list(kind)) and is_text(kind.value_type):
        column = pc.binary_join(column.cast(pa.large_list(TEXT)), pa.scalar(SEPARATOR, TEXT))
    elif not (is_text(kind) or pa.types.is_integer(kind) or pa.types.is_binary(kind)):
        return column_of(column.to_pylist())
    return column.cast(TEXT).fill_null("")


def escaped(column: pa.Array) -> pa.Array:
    """Text with an apostrophe before whatever would open as a formula, or be taken for such an escape."""
    risky = pc.match_substring_regex(column, _FORMULA)
    if not pc.any(risky).as_py():
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def unescaped(column: pa.Array) -> pa.Array:
    """The inverse of `escaped`."""
    quoted = pc.starts_with(column, "'")
    if not pc.any(quoted).as_py():
        return column
    quoted = pc.and_(quoted, pc.match_substring_regex(column, _FORMULA))
    return pc.if_else(quoted, pc.utf8_slice_codeunits(column, 1), column)
