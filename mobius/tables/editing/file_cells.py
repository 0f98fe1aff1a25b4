"""Changing cells of a table in any format but xlsx, or of a folder of CSV files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mobius.tables.atomic import whole_file
from mobius.tables.cells import arrow_table
from mobius.tables.editing import Changes
from mobius.tables.reading.frames import read_sheets, read_table
from mobius.tables.writing.formats import TEXT_WRITERS, write_table

PIECE_ROWS = 2_000
_LINE_BY_LINE = (".csv", ".tsv", ".jsonl")


class FileCells:
    """The named CSV files of a folder as text, or one file named `alone`. Each is saved in our own layout."""

    def __init__(self, path: Path, columns: Mapping[str, Sequence[str]], alone: str) -> None:
        if path.is_dir():
            self.tables = read_sheets(path, {name: names for name, names in columns.items() if name != alone})
            self._paths = {name: path / f"{name}.csv" for name in self.tables}
        else:
            self.tables, self._paths = {alone: read_table(path, optional=columns[alone])}, {alone: path}
        self.files = list(self._paths.values())
        self._saved = dict(self.tables)
        if not path.is_dir() and path.suffix.lower() not in (".csv", ".tsv"):
            self._saved[alone] = read_table(path, keep_types=True).set_axis(self.tables[alone].columns, axis=1)
        self._pieces = {
            name: [self._lines(name, table, start) for start in range(0, len(table), PIECE_ROWS)]
            for name, table in self._saved.items()
            if self._paths[name].suffix.lower() in _LINE_BY_LINE
        }

    def write(self, changes: Changes) -> bool:
        """Save the changes, each file whole or not at all."""
        for name in {name for name, _, _ in changes}:
            cells = {(row, column): text for (table, row, column), text in changes.items() if table == name}
            table = self._saved[name].astype({column: "str" for _, column in cells})
            for place, text in cells.items():
                table.loc[place] = text
            if name in self._pieces:
                pieces = list(self._pieces[name])
                for at in {int(k) // PIECE_ROWS for k in table.index.searchsorted([row for row, _ in cells])}:
                    pieces[at] = self._lines(name, table, at * PIECE_ROWS)
                with whole_file(self._paths[name]) as temporary, temporary.open("wb") as file:
                    file.writelines([self._text(name, table[:0]), *pieces])
                self._pieces[name] = pieces
            else:
                write_table(table, self._paths[name])
            self._saved[name] = table
        return True

    def _lines(self, name: str, table: pd.DataFrame, start: int) -> bytes:
        return self._text(name, table[start : start + PIECE_ROWS]).removeprefix(self._text(name, table[:0]))

    def _text(self, name: str, table: pd.DataFrame) -> bytes:
        return b"".join(TEXT_WRITERS[self._paths[name].suffix.lower()](iter([arrow_table(table)])))
