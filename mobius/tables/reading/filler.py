"""Leaving out the rows of a table that are not records: blank ones, a repeated header, a closing total or fence."""

import logging
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mobius.tables.cells import TEXT, Block, cell_text, is_text

log = logging.getLogger(__name__)

_TOTAL = re.compile(
    r"(?:(?:grand|overall) )?(?:totals?|totaal|totale|totalt|sum|summe|gesamt(?:summe|ergebnis)?|razem|celkem|итого"
    r"|всего|合計|合计|总计)(?: (?:general|général|count|members|users|rows|records|accounts))?"
    r"(?P<rest>\s*:?(?:\s+\(?\d[\d.,]*(?: \w+)?\)?)?)",
    re.IGNORECASE,
)
FENCE = "```"
_AMOUNT = re.compile(r"[\W\d]*|\d[\d.,]* \w+")


def without_closing(blocks: Iterator[Block], source: str) -> Iterator[Block]:
    """The blocks without a last row that says "Total" and holds nothing else but amounts, or closes a code block."""
    held = next(blocks, None)
    if held is None:
        return
    for block in blocks:
        if len(block[0]):
            yield held
            held = block
    table, numbers = held
    last = [cell_text(column[-1].as_py()).strip() for column in table.columns] if len(table) else []
    if "".join(last) == FENCE:
        held = table[:-1], numbers[:-1]
    elif _is_total(last):
        log.warning("%s, row %s is a total, and was left out.", source, numbers[-1])
        held = table[:-1], numbers[:-1]
    yield held


def _is_total(row: list[str]) -> bool:
    """`total` may also be a username, so it takes a capital, a colon or a count, and more than the word alone."""
    label, *others = [cell for cell in row if cell] or [""]
    found = _TOTAL.fullmatch(label)
    if not found or not all(map(_AMOUNT.fullmatch, others)):
        return False
    return bool(found["rest"]) or (len(row) > 1 and (not label.islower() or len(others) < len(row) - 1))


def without_filler(table: pa.Table, numbers: np.ndarray) -> Block:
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
