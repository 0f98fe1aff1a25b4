import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from db.errors import MobiusError
from mobius.tables import (
    Sheet,
    check_output,
    csv_bytes,
    read_sheets,
    read_table,
    whole_file,
    write_chunks,
    write_sheets,
    write_table,
)
from mobius.tables.writing import EXTENSIONS, xlsx

AWKWARD = [
    "007",
    "1e5",
    "nan",
    "true",
    "=1+1",
    "'=1",
    "''@a",
    "'tis",
    "-3",
    "'-3",
    " a ",
    'a,"b";\tc',
    "a\nb",
    "a\r\nb",
]
AWKWARD += ["<r>&</r>", "_x0041_", "zör", "Ж", "💻", "Ã©", "", "\x01"]
texts = st.text(st.characters(exclude_categories=["Cs", "Cn"], exclude_characters="\0"), max_size=8)


@pytest.mark.parametrize("extension", EXTENSIONS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(values=st.just(AWKWARD) | st.lists(texts | st.sampled_from(AWKWARD), min_size=1, max_size=6))
def test_text_survives_a_round_trip(extension, values):
    frame = pd.DataFrame({"id": [str(k) for k in range(len(values))], "=text": values})
    write_table(frame, f"t{extension}")
    assert read_table(f"t{extension}", ["id"]).to_dict("list") == frame.to_dict("list")


def test_formulas_are_escaped_in_csv_and_numbers_are_not():
    frame = pd.DataFrame({"text": ["=A1", "@me", "+x", "-1.5", "plain"], "number": [-1.5, 2, np.nan, 0, 1e-9]})
    assert csv_bytes(frame) == b"text,number\n'=A1,-1.5\n'@me,2\n'+x,\n-1.5,0\nplain,1e-9\n"


def test_a_workbook_holds_text_as_text_under_a_frozen_filtered_header():
    frame = pd.DataFrame({"id": ["007", "=1+1"], "p": [0.5, 1.0], "verdict": ""})
    write_table(frame, "t.xlsx", choices={"verdict": ["yes", "no"]})
    sheet = openpyxl.load_workbook("t.xlsx").active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("A2", "A3", "B2")] == [
        ("007", "s"),
        ("=1+1", "s"),
        (0.5, "n"),
    ]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C3")
    assert sheet.data_validations.dataValidation[0].formula1 == '"yes,no"'


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_chunks_make_one_table(extension):
    chunks = [pd.DataFrame({"n": np.arange(start, stop)}) for start, stop in [(0, 2), (2, 2), (2, 5)]]
    assert write_chunks(chunks, f"t{extension}") == 5
    assert read_table(f"t{extension}")["n"].tolist() == list("01234")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_a_failure_midway_leaves_the_old_file_and_nothing_else(tmp_path, extension):
    def chunks():
        yield pd.DataFrame({"n": [1]})
        raise KeyboardInterrupt

    path = tmp_path / f"t{extension}"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_chunks(chunks(), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_a_replaced_file_stays_private(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    with whole_file(path) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("t.xls", "does not end in"),
        ("gone/t.csv", "does not exist"),
        ("folder.csv", "not an ordinary"),
        ("in.csv", "input"),
    ],
)
def test_an_impossible_output_is_refused_early(path, message):
    Path("folder.csv").mkdir()
    Path("in.csv").touch()
    with pytest.raises(MobiusError, match=message):
        check_output(path, [Path("in.csv").resolve()])


def test_workbook_limits(monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 2)
    write_table(pd.DataFrame({"text": ["a", "a" * xlsx.LONGEST_CELL]}), "t.xlsx")
    with pytest.raises(MobiusError, match="at most 2 rows"):
        write_table(pd.DataFrame({"text": ["a", "b", "c"]}), "t.xlsx")
    with pytest.raises(MobiusError, match="Row 2 has a cell of over"):
        write_table(pd.DataFrame({"text": ["a" * (xlsx.LONGEST_CELL + 1)]}), "t.xlsx")


@pytest.mark.parametrize("text", ["\x19\x91", "\x91\x92\x93", "¤¦¨ßÿÇ"])
def test_valid_utf_8_is_never_too_odd_to_be_utf_8(text):
    write_table(pd.DataFrame({"id": [text]}), "t.csv")
    assert read_table("t.csv", ["id"])["id"].tolist() == [text]


def test_a_part_file_of_a_killed_run_is_cleared_and_that_of_a_live_run_is_not(tmp_path):
    program = "import os; from mobius.tables import whole_file\nwith whole_file('a.csv'): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", program], check=False)
    (stale,) = tmp_path.iterdir()
    with whole_file("b.csv") as live:
        write_table(pd.DataFrame({"n": [1]}), "c.csv")
        assert (stale.exists(), live.exists()) == (False, True)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["b.csv", "c.csv"]


QUESTIONS = pd.DataFrame({"id": list("aabc"), "probability": [0.5, 0.25, 1.0, np.nan], "verdict": ""})
SHEETS = {
    "people": Sheet(pd.DataFrame({"person": ["p1"]})),
    "review": Sheet(QUESTIONS, {"verdict": ["yes"]}, ["probability"], groups=QUESTIONS["id"], first_row=2),
    "changes": Sheet(pd.DataFrame({"change": []})),
}


def test_a_workbook_opens_on_the_chosen_row_with_percentages_in_bands():
    write_sheets(SHEETS, "t.xlsx", opens_on="review")
    sheet = openpyxl.load_workbook("t.xlsx").active
    assert (sheet.title, sheet.sheet_view.pane.topLeftCell, sheet.sheet_view.selection[0].activeCell) == (
        "review",
        "A4",
        "C4",
    )
    assert (sheet["B2"].value, sheet["B2"].number_format) == (0.5, "0.0%")
    assert [cell.fill.fill_type for cell in sheet["A"][1:]] == [None, None, "solid", None]


@pytest.mark.parametrize("path", ["t.xlsx", "folder"])
def test_sheets_survive_a_round_trip(path):
    write_sheets(SHEETS, path)
    found = read_sheets(path, {"review": ["id"], "changes": ["change"], "absent": []})
    assert {name: table.shape for name, table in found.items()} == {"review": (4, 3), "changes": (0, 1)}
    assert found["review"]["probability"].to_dict() == {2: "0.5", 3: "0.25", 4: "1", 5: ""}


def test_a_folder_is_written_whole_or_not_at_all_and_keeps_other_files(tmp_path):
    def failing():
        raise KeyboardInterrupt
        yield

    broken = {"people": Sheet(pd.DataFrame({"person": ["p2"]})), "review": Sheet(failing())}
    with pytest.raises(KeyboardInterrupt):
        write_sheets(broken, "out")
    assert list(tmp_path.iterdir()) == []
    write_sheets(SHEETS, "out")
    Path("out/notes.txt").touch()
    Path("out/people.csv").chmod(0o600)
    with pytest.raises(KeyboardInterrupt):
        write_sheets(broken | {"review": Sheet(failing())}, "out")
    assert Path("out/people.csv").read_text() == "person\np1\n"
    write_sheets(SHEETS, "out")
    assert sorted(file.stem for file in Path("out").iterdir()) == ["changes", "notes", "people", "review"]
    assert Path("out/people.csv").stat().st_mode & 0o777 == 0o600
