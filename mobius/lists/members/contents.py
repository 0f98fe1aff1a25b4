"""What the cells of each column look like, judged on a sample of the rows."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from anyascii import anyascii
from numpy.typing import NDArray

from labeling.sites.handles import PLACEHOLDER
from mobius.tables.cells import cell_text

SAMPLE, _MOST_CELLS = 600, 200_000
BLANK = f"(?i:{PLACEHOLDER.pattern})"
ADDRESS = r"[^\s@<>,;|:\"()\[\]]+@[^\s@<>,;|\"\[\]]+"
_LETTER = r"[^\x00-@\[-`{-\x7f]"
_SMALL = r"[^\x00-`{-\x7f]"
_CAPITAL = r"[^\x00-@\[-\x7fß-ÿа-я]"  # or a letter of a script without capitals
# A cell has the first shape that fits it.
_SHAPES = {
    "blank": BLANK,
    "figure": r"(?i:true|false|never|[\d\s.,:/+%()|tz-]+(?:utc|gmt|[ap]m)?|.*\b\d\d?\b.* (?:19|20)\d\d\b.*|.* ago)",
    "url": r"(?:https?://|www\.)\S+",
    "address": rf"(?:[^@]*[<\s:\[\"])?{ADDRESS}\.\w.*",
    "code": r"[0-9a-fA-F-]{16,}|[A-Z_-]*\d[A-Z\d_-]*|(?i:user|id)[ _-]?\d+",
    "words": rf"{_LETTER}(?:{_LETTER}|[.,'-])*(?:[ \x{{3000}}]+\S+){{1,5}}",
    "word": rf"{_CAPITAL}(?:[A-Z]+|(?:{_SMALL}{{0,2}}[A-Z])?{_SMALL}*)(?:['-]{_LETTER}+)?",
    "handle": r"\S{1,100}",
}


@dataclass(frozen=True)
class Contents:
    """A column's sampled `cells`, and shares of them. `shapes` are shares of its distinct values.

    `distinct` is relative to the most varied column, since rows may repeat a member.
    """

    cells: list[str]
    full: float
    distinct: float
    shapes: dict[str, float]

    def share(self, *shapes: str) -> float:
        return sum(self.shapes[shape] for shape in shapes)

    def echoed_in(self, others: "list[Contents]") -> float:
        """The share of filled cells with a word whose start recurs in the same row of the other columns."""
        rows = (anyascii(" ".join(row)).lower() for row in zip(*(other.cells for other in others), strict=True))
        echoes = [
            any(word[:4] in row for word in re.findall("[a-z]{3,}", anyascii(cell).lower()))
            for cell, row in zip(self.cells, rows, strict=False)
            if cell
        ]
        return sum(echoes) / max(len(echoes), 1)


def text_of(column: pd.Series) -> pd.Series:
    """A column of any type as text, blank where a value is missing."""
    if isinstance(column.dtype, pd.StringDtype) or (column.dtype.kind in "iu" and not column.hasnans):
        return column.astype("str").fillna("")
    return pd.Series(map(cell_text, column.astype(object).where(column.notna(), None)), column.index, "str")


def fits(texts: pd.Series, pattern: str) -> NDArray[np.bool_]:
    """Whether each whole text matches. Arrow does it, since pandas leaves many patterns to Python, cell by cell."""
    return np.asarray(pc.match_substring_regex(pa.array(texts, pa.large_string()), f"(?s)^(?:{pattern})$"), bool)


def shapes_of(cells: pd.Series) -> np.ndarray:
    """The name of each cell's shape: blank, figure, url, address, code, words, word, handle or prose."""
    return np.select([fits(cells, pattern) for pattern in _SHAPES.values()], list(_SHAPES), "prose")


def _sampled_rows(frame: pd.DataFrame) -> NDArray[np.int64]:
    """Rows from all over the table, and one for each column that is too sparse to show in those."""
    rows = np.linspace(0, len(frame) - 1, min(SAMPLE, _MOST_CELLS // max(frame.shape[1], 1))).astype(np.int64)
    columns = [column for _, column in frame.items() if len(frame) > len(rows) and not _filled(column.take(rows)).any()]
    return np.union1d(rows, np.array([_filled(column).argmax() for column in columns], np.int64))


def _filled(column: pd.Series) -> NDArray[np.bool_]:
    return np.asarray((column.notna() & (column != "")).to_numpy(bool, na_value=False))


def contents_of(frame: pd.DataFrame) -> dict[str, Contents]:
    """The contents of each column."""
    sample = frame.take(_sampled_rows(frame))
    cells = (
        pd.concat([text_of(column) for _, column in sample.items()]).str.replace("\u00a0", " ").str.strip().str[:300]
    )
    shapes = shapes_of(cells).reshape(-1, len(sample))
    texts = np.where(shapes == "blank", "", cells.to_numpy(object).reshape(shapes.shape)).tolist()
    filled = (shapes != "blank").sum(axis=1)
    variety = np.array([len(set(column) - {""}) for column in texts]) / np.maximum(filled, 1)
    textual = (filled > len(sample) / 2) & (np.isin(shapes, ("figure", "code")).mean(axis=1) < 0.5)
    most = variety[textual].max() if textual.any() else 1
    counted = (shapes != "blank") & ~np.array([pd.Index(column).duplicated() for column in texts])
    shares = {
        s: (counted & (shapes == s)).sum(axis=1) / np.maximum(counted.sum(axis=1), 1) for s in (*_SHAPES, "prose")
    }
    return {
        name: Contents(texts[k], filled[k] / len(sample), variety[k] / most, {s: shares[s][k] for s in shares})
        for k, name in enumerate(frame.columns)
    }
