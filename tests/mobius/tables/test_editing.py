import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart
from openpyxl.comments import Comment

from mobius.tables import Sheet, read_sheets, read_table, write_sheets, write_table
from mobius.tables.editing import file_cells, workbook_cells
from mobius.tables.editing.additions import carry_additions
from mobius.tables.editing.file_cells import FileCells
from mobius.tables.editing.workbook_cells import WorkbookCells
from mobius.tables.editing.zip_pieces import Piece, zip_bytes

TABLE = pd.DataFrame({"id": [f"m{k}" for k in range(300)], "verdict": "", "weight": 0.5})
COLUMNS = {"": ["id", "verdict"], "review": ["id", "verdict"], "people": ["id"]}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(workbook_cells, "PIECE_BYTES", 1500)
    monkeypatch.setattr(file_cells, "PIECE_ROWS", 70)


@given(st.dictionaries(st.sampled_from(["a", "b/é.xml"]), st.lists(st.binary(max_size=300), max_size=4)))
def test_pieces_make_a_zip_file_with_right_checksums(members):
    Path("t.zip").write_bytes(b"".join(zip_bytes({name: [*map(Piece.of, parts)] for name, parts in members.items()})))
    with zipfile.ZipFile("t.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            name: b"".join(parts) for name, parts in members.items()
        }


def saved_by_libreoffice(path):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "xlsx", "--outdir", "saved", path], check=True)
    Path("saved", path).replace(path)


def saved_with_a_title_and_no_blank_cells(path):
    with pd.ExcelWriter(path) as book:
        TABLE[["id"]].to_excel(book, sheet_name="people")
        TABLE[:0].to_excel(book, sheet_name="review", index=False, startrow=2, startcol=25)
        for row, name in enumerate(TABLE["id"], 4):
            book.sheets["review"].write_row(row - 1, 25, [name, None, 0.5])
        book.sheets["review"].write("A1", "Questions")


@pytest.mark.parametrize("save", [str, saved_by_libreoffice, saved_with_a_title_and_no_blank_cells])
def test_every_row_of_a_workbook_can_be_changed_whoever_saved_it(save):
    write_sheets({"people": Sheet(TABLE[["id"]]), "review": Sheet(TABLE, {"verdict": ["yes"]})}, "t.xlsx")
    save("t.xlsx")
    cells = WorkbookCells(Path("t.xlsx"), COLUMNS, "")
    rows = cells.tables["review"].index
    assert cells.write({("review", row, "verdict"): f"<{name}>" for row, name in zip(rows, TABLE["id"], strict=True)})
    assert cells.write({("review", rows[0], "verdict"): ""})
    expected = TABLE.assign(verdict=["", *("<" + TABLE["id"][1:] + ">")], weight="0.5")
    assert read_sheets("t.xlsx", COLUMNS)["review"].to_dict("list") == expected.to_dict("list")
    assert openpyxl.load_workbook("t.xlsx").sheetnames == ["people", "review"]


@pytest.mark.parametrize("extension", [".csv", ".tsv", ".json", ".jsonl", ".parquet"])
def test_other_formats_change_as_if_written_whole(extension):
    path = Path(f"t{extension}")
    write_table(TABLE, path)
    cells = FileCells(path, COLUMNS, "")
    for position in (0, 70, 299):
        cells.write({("", cells.tables[""].index[position], "verdict"): "yes"})
    expected = TABLE.assign(verdict=["yes" if k in (0, 70, 299) else "" for k in range(300)])
    assert read_table(path, keep_types=True)["verdict"].tolist() == expected["verdict"].tolist()
    write_table(expected, f"whole{extension}")
    assert extension == ".parquet" or path.read_bytes() == Path(f"whole{extension}").read_bytes()


def test_own_sheets_and_comments_are_carried_into_a_new_workbook():
    write_sheets({"review": Sheet(TABLE)}, "old.xlsx")
    book = openpyxl.load_workbook("old.xlsx")
    book["review"]["B2"].comment = Comment("ask her", "")
    book.create_sheet("mine").append(["count", "=COUNTA(review!A:A)"])
    book["mine"].add_chart(BarChart())
    book.save("old.xlsx")
    write_sheets({"review": Sheet(TABLE[::-1].assign(weight="=1"))}, "new.xlsx")
    carry_additions(Path("old.xlsx"), Path("new.xlsx"), ["review"])
    book = openpyxl.load_workbook("new.xlsx")
    assert (book["review"]["A301"].value, book["review"]["B301"].comment.text) == ("m0", "ask her")
    assert [(cell.value, cell.data_type) for cell in book["mine"][1]] == [("count", "s"), ("=COUNTA(review!A:A)", "f")]
    assert book["review"]["C2"].data_type == "s"
    assert Path("old (before review).xlsx").read_bytes() == Path("old.xlsx").read_bytes()
