"""Numbering the usernames in a table of pairs. Arrow does the work, so other threads keep running."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from db.errors import MobiusError
from training.text.pairs import SEPARATOR, SPACED_BAR, STAND_IN, Pairs, canonical, check_pairs
from training.text.strings import Strings

if TYPE_CHECKING:
    from training.text.pairs import RowNames

COLUMNS = ["candidate", "priors"]
ASCII_SPACE = "".join(character for character in map(chr, range(128)) if character.isspace())


def check_columns(frame: pd.DataFrame) -> None:
    """Refuse a table that lacks a column of pairs, or has it twice."""
    if not isinstance(frame, pd.DataFrame):
        raise MobiusError(f"The pairs are a {type(frame).__name__}. Give a DataFrame with candidate and priors.")
    for column in COLUMNS:
        if list(frame.columns).count(column) != 1:
            found = ", ".join(map(str, frame.columns[:10])) or "none"
            raise MobiusError(f"Pairs need one column named {column}, and the columns are: {found}. Rename one.")


def pairs_of(frame: pd.DataFrame, rows: "RowNames | None" = None, source: str = "") -> Pairs:
    """Pairs from the columns `candidate` and `priors`, which hold canonical usernames, as a dataset's do.

    Errors begin with `source` if it is given, and call the rows by `rows`, or else count them from 1.
    """
    pairs, _ = numbered_pairs(frame)
    check_pairs(pairs, f"{source}: Row" if source else "Row", range(1, len(pairs) + 1) if rows is None else rows)
    return pairs


def numbered_pairs(frame: pd.DataFrame) -> tuple[Pairs, pa.Array]:
    """The pairs, unchecked, and their distinct texts once more for Arrow."""
    check_columns(frame)
    candidates = _texts(frame["candidate"]).fill_null("")
    barred = pc.match_substring(candidates, SPACED_BAR)
    lists = _lists(frame["priors"], barred)
    priors = _canonical(pc.list_flatten(lists))
    present = pc.binary_length(priors).to_numpy() > 0
    starts = np.concatenate([[0], np.cumsum(present)])[lists.offsets.to_numpy()]
    encoded = pa.concat_arrays([_canonical(_unbarred(candidates, barred)), priors.filter(present)]).dictionary_encode()
    firsts, others = np.split(encoded.indices.to_numpy(zero_copy_only=False, writable=True), [len(frame)])
    return Pairs(Strings.from_arrow(encoded.dictionary), firsts, starts, others), encoded.dictionary


def _unbarred(texts: pa.Array, barred: pa.Array) -> pa.Array:
    return pc.if_else(barred, pc.replace_substring(texts, SPACED_BAR, STAND_IN), texts) if barred.true_count else texts


def _texts(column: "pd.Series[Any]") -> pa.Array:
    if pd.api.types.is_float_dtype(column):  # how pandas reads all-digit usernames beside an empty cell
        column = column.convert_dtypes()
    texts = pa.array(column.array if isinstance(column.dtype, pd.StringDtype) else column.astype("str"))
    return (texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts).cast(pa.large_string())


def _lists(column: "pd.Series[Any]", barred: pa.Array) -> pa.Array:
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.StringDtype):
        return pc.split_pattern(_unbarred(_texts(column), barred), SEPARATOR)
    return pa.array(list(map(_names, column, barred.to_pylist())), pa.list_(pa.large_string()))


def _names(cell: Any, barred: bool) -> list[str]:
    if isinstance(cell, str):
        return (cell.replace(SPACED_BAR, STAND_IN) if barred else cell).split(SEPARATOR)
    names = cell if pd.api.types.is_list_like(cell) else [cell]
    return [str(name) for name in names if isinstance(name, str) or not pd.isna(name)]


def _canonical(texts: pa.Array) -> pa.Array:
    """Arrow and Python disagree on the case of a few letters, so Arrow is given only the ASCII names."""
    texts = pc.ascii_lower(pc.ascii_trim(texts.fill_null(""), ASCII_SPACE))
    other = pc.invert(pc.string_is_ascii(texts))
    names = [canonical(name) for name in texts.filter(other).to_pylist()]
    return pc.replace_with_mask(texts, other, pa.array(names, texts.type)) if names else texts
