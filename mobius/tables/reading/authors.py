"""Reading lines of `Name <address>`, as git and mail programs write them."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from mobius.tables.cells import TEXT, Block
from mobius.tables.header import Wanted
from mobius.tables.reading.opening import Source

_COUNT = re.compile(r'[ "]*(\d+)(?:[ "]*[\t,;]"?| {2,})')
_LABEL = re.compile(r"(?:[-*] |(?:Author|Commit|From|To|Cc|[\w-]+-[Bb]y):)")
_AUTHOR = re.compile(r"([^<>]*)<([^<>]*)>[\s,;]*")
_ADDRESS = re.compile(r'[^\s@,;|"<>/:]+@[^\s@,;|"<>/]+\.\w+')
_LINE = re.compile(rf"(?:{_COUNT.pattern})?(?:[^<>\t]*<[^<>]*>[\s,;\x22]*)+(?:\(.*\))?|\s*{_ADDRESS.pattern}[,;]?")


def lists_authors(start: str) -> bool:
    """Whether a file that starts so has an author on nearly every line, and no header of several columns."""
    lines = [line.rstrip()[:2000] for line in start.splitlines()[:200] if _has_content(line)]
    fitting = [bool(_LINE.fullmatch(line) or re.match(r" +\d+\t[^\t]+$", line)) for line in lines]
    if not lines or (not fitting[0] and (re.search("[,;\t|]", lines[0]) or "<" not in start)):
        return False
    return any(fitting) and sum(fitting) >= 0.8 * (len(lines) - 1)


def read_authors(source: Source, wanted: Wanted) -> Iterator[Block]:
    """The columns name and email, and commits where `git shortlog` counted them. A title above them is skipped."""
    rows: list[tuple[int, str, str, str]] = []
    with source.text() as file:
        for number, line in enumerate(source.lines(file), 1):
            if _has_content(line) and (rows or _COUNT.match(line) or "<" in line or "@" in line):
                rows += [(number, *author) for author in _authors(line.rstrip())]
    columns = {name: [row[k] for row in rows] for k, name in enumerate(("name", "email", "commits"), 1)}
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    arrays = [pa.array(cells, TEXT) for cells in columns.values()]
    yield pa.table(arrays, wanted.names(list(columns))), np.array([row[0] for row in rows], np.int64)


def _has_content(line: str) -> bool:
    return bool(line.strip(" \t\r\n`=-")) and not (line.startswith("#") and line[1:2] in "# \t\r\n")


def _authors(line: str) -> Iterator[tuple[str, str, str]]:
    """Git's own lines hold one author, whose name stays exactly as it is, for a mailmap."""
    if count := _COUNT.match(line):
        name, bracket, address = line[count.end() :].rpartition("<")
        yield (name.strip(), address.partition(">")[0], count[1]) if bracket else (address, "", count[1])
        return
    line = line.strip()
    line = line[label.end() :] if (label := _LABEL.match(line)) else line
    if ">" not in line:
        line = line.rstrip(",;")
        yield ("", line, "") if _ADDRESS.fullmatch(line) else (line, "", "")
    at = 0
    while author := _AUTHOR.match(line, at):
        yield author[1].strip().strip('"'), author[2].strip(), ""
        at = author.end()
