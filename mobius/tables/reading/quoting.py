"""Telling how a delimited file uses quotation marks: doubled, after a backslash, or as ordinary text."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import TYPE_CHECKING, Literal

from mobius.tables.reading.opening import LONGEST_ROW, Source

if TYPE_CHECKING:
    from _csv import Reader


@dataclass(frozen=True)
class Quoting:
    """How lines are cut into cells. In a `padded` file, spaces follow the separator."""

    separator: str
    padded: bool = False
    marks: Literal["doubled", "backslash", "text"] = "doubled"

    @property
    def is_standard(self) -> bool:
        return self.marks == "doubled" and not self.padded

    def reader(self, lines: Iterable[str]) -> "Reader":
        """The cells of each row. A backslash before anything but a quote or a backslash is text."""
        if self.marks == "backslash":
            lines = (re.sub(r'\\(["\\])', lambda found: found[1].replace('"', '""'), line) for line in lines)
        mark = None if self.marks == "text" else '"'
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, quotechar=mark, strict=True)

    def swallows_rows(self, lines: Sequence[str], width: int) -> bool:
        """Whether lines that quotes join into one row are each as full as a row, and no other cell is quoted.

        Text seldom holds tabs, but a line break and a comma are common in an address.
        """
        if re.match(r'"[^"]*"' + re.escape(self.separator), lines[0]):
            return False
        counts = [line.count(self.separator) + 1 for line in lines if line.strip()]
        if self.separator == "\t":
            return width > 1 and counts.count(width) > 1
        return min(width, len(counts)) > 2 and set(counts) == {width}


def quoting_of(source: Source, separator: str, padded: bool, header_lines: int, width: int) -> Quoting:
    """The standard quoting, unless it fails on this file and another cuts every row."""
    standard, others = Quoting(separator, padded), []
    if _holds(source, '\\"'):
        others.append(replace(standard, marks="backslash"))
    if separator == "\t" and _holds(source, '"'):
        others.append(replace(standard, marks="text"))
    fitting = (quoting for quoting in (standard, *others) if _fits(source, quoting, header_lines, width))
    return next(fitting, standard) if others else standard


def _holds(source: Source, text: str) -> bool:
    with source.text() as file:
        blocks = iter(lambda: file.read(LONGEST_ROW) + file.readline(LONGEST_ROW), "")
        return any(text in block for block in blocks)


def _fits(source: Source, quoting: Quoting, header_lines: int, width: int) -> bool:
    """Marks count as text only if each line that has one is a full row, and so not part of a cell."""
    with source.text(skip=header_lines) as file:
        lines, again = tee(source.lines(file))
        reader, done = quoting.reader(lines), 0
        try:
            for cells in reader:
                own = [next(again) for _ in range(reader.line_num - done)]
                done = reader.line_num
                if any(cell.strip() for cell in cells[width:]) or (len(own) > 1 and quoting.swallows_rows(own, width)):
                    return False
                if quoting.marks == "text" and len(cells) < width and '"' in own[0]:
                    return False
        except csv.Error:
            return False
    return True
