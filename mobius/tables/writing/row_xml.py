"""The rows of a worksheet as XML, built a column at a time. XlsxWriter's cell by cell is ten times slower."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobius.tables.cells import TEXT, as_text, is_number

# XML cannot hold control characters, so a workbook spells them _x001F_, and so escapes text that looks like that.
_UNFIT = "[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_SPELLED = "x[0-9A-Fa-f]{4}"


def column_letters(position: int) -> str:
    """A for 0, AA for 26."""
    return (column_letters(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)


def rows_xml(table: pa.Table, first: int, styles: Sequence[str | pa.Array]) -> bytes:
    """The table as rows numbered from `first`. `styles` gives each column's style number, for all rows or for each."""
    numbers = pa.array(np.arange(first, first + len(table))).cast(TEXT)
    parts = ['<row r="', numbers, '">']
    for position, (column, style) in enumerate(zip(table.columns, styles, strict=True)):
        parts += [f'<c r="{column_letters(position)}', numbers, '" s="', style, '"', cell_ends(column)]
    rows = _joined(*parts, "</row>")
    return b"".join(rows.cast(pa.large_binary()).to_pylist())


def cell_ends(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """What follows the reference and the style in each cell's element."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if is_number(column.type):
        filled, ends = pc.is_finite(column).fill_null(False), _joined("><v>", column.cast(TEXT), "</v></c>")
    else:
        text = _escaped(as_text(column))
        filled = pc.not_equal(text, "")
        ends = _joined(' t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")
    return pc.if_else(filled, ends, _text("/>"))


def _escaped(text: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(text, f"[&<>]|{_UNFIT}|_{_SPELLED}")).as_py():
        return text
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        text = pc.replace_substring(text, character, entity)
    odd = pc.match_substring_regex(text, f"{_UNFIT}|_{_SPELLED}")
    spelled = [
        re.sub(f"{_UNFIT}|_(?={_SPELLED})", lambda found: f"_x{ord(found[0]):04X}_", cell)
        for cell in text.filter(odd).to_pylist()
    ]
    return pc.replace_with_mask(text, odd, pa.array(spelled, TEXT))


def _joined(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*(_text(part) if isinstance(part, str) else part for part in (*parts, "")))


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, TEXT)
