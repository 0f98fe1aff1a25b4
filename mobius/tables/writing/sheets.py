"""Writing several tables as the sheets of a workbook, or as a folder of CSV files."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from mobius import MobiusError
from mobius.tables.atomic import whole_file, whole_folder
from mobius.tables.writing import EXTENSIONS
from mobius.tables.writing.formats import check_output, write_chunks
from mobius.tables.writing.xlsx import Sheet, write_workbook


def check_sheets_output(path: Path | str, inputs: Iterable[Path | str] = (), names: Iterable[str] = ()) -> None:
    """Raise now if sheets with these names could not be written there later, or would replace an input."""
    path, inputs = Path(path), list(inputs)
    if path.suffix.lower() == ".xlsx":
        check_output(path, inputs)
    elif path.is_dir():
        for name in names:
            check_output(path / f"{name}.csv", inputs)
    elif path.exists() or path.suffix.lower() in (*EXTENSIONS, ".xls", ".ods", ".txt"):
        raise MobiusError(f"{path} cannot hold several tables. Name an .xlsx file or a folder.")
    elif not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise MobiusError(f"{path} cannot be made, as {path.parent} is not a writable folder. Choose another place.")


def write_sheets(sheets: Mapping[str, Sheet], path: Path | str, *, opens_on: str | None = None) -> None:
    """Write a workbook, or a folder of CSV files, whole or not at all. One sheet may also go to any other format."""
    extension = Path(path).suffix.lower()
    if len(sheets) == 1 and extension in EXTENSIONS and extension != ".xlsx":
        write_chunks(next(iter(sheets.values())).chunks(), path)
        return
    check_sheets_output(path, names=sheets)
    if extension == ".xlsx":
        with whole_file(path) as file:
            write_workbook(sheets, file, opens_on)
    else:
        with whole_folder(path) as folder:
            for name, sheet in sheets.items():
                write_chunks(sheet.chunks(), folder / f"{name}.csv")
