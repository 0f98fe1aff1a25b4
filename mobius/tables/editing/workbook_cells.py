"""Changing cells of an xlsx file and nothing else in it, whichever program saved it."""

import posixpath
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa

from mobius.tables.atomic import whole_file
from mobius.tables.editing import Changes
from mobius.tables.editing.zip_pieces import Piece, zip_bytes
from mobius.tables.header import Wanted, column_key
from mobius.tables.reading.filler import without_filler
from mobius.tables.reading.frames import frame_of
from mobius.tables.reading.opening import opened
from mobius.tables.reading.workbooks import grid_layout, read_grid, sheet_cells, sheet_names
from mobius.tables.writing.row_xml import cell_ends, column_letters

PIECE_BYTES = 1 << 18
_ROW = re.compile(rb'<row\b[^>]*? r="(\d+)"')
_CELL = re.compile(rb'<c\b([^>]*? r="([A-Z]+)\d+"[^>]*?)(?:/>|>.*?</c>)', re.DOTALL)


class WorkbookCells:
    """The named sheets of a workbook as text. If it has fewer than two of them, its one table is named `alone`."""

    def __init__(self, path: Path, columns: Mapping[str, Sequence[str]], alone: str) -> None:
        self.files = [path]
        self.tables: dict[str, pd.DataFrame] = {}
        self.sheets: dict[str, str] = {}
        self._letters: dict[tuple[str, str], str] = {}
        with opened(str(path)) as source:
            present = {column_key(name): name for name in sheet_names(source)}
            named = {
                name: present[column_key(name)] for name in columns if name != alone and column_key(name) in present
            }
            for name, sheet in named.items() if len(named) > 1 else [(alone, None)]:
                wanted = Wanted(str(path), optional=columns[name], sheet=sheet)
                self.sheets[name], grid = sheet_cells(source, wanted)
                if layout := grid_layout(grid, wanted):
                    self.tables[name] = frame_of(without_filler(*block) for block in read_grid(grid, wanted))
                    self._letters |= {(name, title): column_letters(k) for k, title in layout[1].items()}
            with source.binary() as file, zipfile.ZipFile(file) as archive:
                self._parts = _sheet_parts(archive)
                self._members: dict[str, list[Piece]] = {}
                self._first_rows: dict[str, list[int]] = {}
                for member in archive.namelist():
                    self._members[member], self._first_rows[member] = [], []
                    with archive.open(member) as content:
                        for part in _cut_at_rows(content):
                            self._members[member].append(Piece.of(part))
                            self._first_rows[member].append(int(row[1]) if (row := _ROW.match(part)) else 0)

    def write(self, changes: Changes) -> bool:
        """Save the changes, or return False if the sheet is of a rare kind that does not number its rows and cells."""
        members = {member: list(pieces) for member, pieces in self._members.items()}
        for (table, row, column), text in changes.items():
            member = self._parts[self.sheets[table]]
            at = bisect_right(self._first_rows[member], row) - 1
            xml = _with_cell(members[member][at].content(), row, self._letters[table, column], text)
            if xml is None:
                return False
            members[member][at] = Piece.of(xml)
        with whole_file(self.files[0]) as temporary, temporary.open("wb") as file:
            file.writelines(zip_bytes(members))
        self._members = members
        return True


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The member that holds each sheet."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")).lstrip("/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {s.attrib["name"]: targets[value] for s in sheets for key, value in s.items() if key.endswith("}id")}


def _cut_at_rows(content: IO[bytes]) -> Iterator[bytes]:
    held = b""
    while block := content.read(PIECE_BYTES):
        cut = block.rfind(b"<row ", 0, -200)
        if cut >= 0:
            yield held + block[:cut]
        held = block[cut:] if cut >= 0 else held + block + content.read(len(held))
    yield held


def _with_cell(xml: bytes, row: int, letters: str, text: str) -> bytes | None:
    """The cell keeps its style. A program may have left it out, if it was blank."""
    found = re.search(rb'<row\b[^>]*? r="%d"[^>]*(?<!/)>(.*?)</row>' % row, xml, re.DOTALL)
    cells = list(_CELL.finditer(xml, *found.span(1))) if found else []
    if not found or not cells:
        return None
    start = end = cells[-1].end()
    style = b""
    for cell in cells:
        if (len(cell[2]), cell[2].decode()) >= (len(letters), letters):
            start = end = cell.start()
            if cell[2].decode() == letters:
                end, style = cell.end(), b"".join(re.findall(rb' s="\d+"', cell[1]))
            break
    element = f'<c r="{letters}{row}"{style.decode()}{cell_ends(pa.array([text]))[0].as_py()}'
    return xml[:start] + element.encode() + xml[end:]
