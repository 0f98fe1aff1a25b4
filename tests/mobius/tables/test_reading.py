import datetime
import zipfile

import openpyxl
import pandas as pd
import pytest

from db.errors import MobiusError
from mobius.tables import read_chunks, read_list, read_table
from mobius.tables.ids import ids_in
from mobius.tables.reading import delimited, workbooks

CLEAN = "identity,site,value\na,github,007\na,x,1e5\nb,forum,zör\nb,github,nan\nc,x,true\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()[1:]]
NAMES = ("identity", "site", "value")


def saved(tmp_path, content, name="t.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "Members, spring; all\n\n" + CLEAN,
        '"Members\nof the club",,\nSite:,forum,\n,,\n' + CLEAN,
        "\n\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
        CLEAN.replace("identity,site,value", " Identity , SITE,Value"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("7\n", "7,\n"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
        CLEAN.replace("b,forum", "identity,site,value\nb,forum"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, content):
    table = read_table(saved(tmp_path, content), NAMES)
    assert tuple(table.columns) == NAMES
    assert table.to_numpy().tolist() == ROWS


def test_rows_keep_the_numbers_that_a_spreadsheet_shows(tmp_path):
    table = read_table(saved(tmp_path, '"A\ntitle"\n\nid,name\n1,"two\nlines"\n\n2\n3,c,\n4,d\n5'), ["id", "name"])
    assert table.to_dict("index") == {
        4: {"id": "1", "name": "two\nlines"},
        6: {"id": "2", "name": ""},
        7: {"id": "3", "name": "c"},
        8: {"id": "4", "name": "d"},
        9: {"id": "5", "name": ""},
    }


def test_chunks_keep_order_and_numbers_across_blocks_with_short_rows(tmp_path):
    lines = [f"{k}" if k % 997 == 0 else f"{k},{'n' * 20}" for k in range(2, 120_000)]
    chunks = list(read_chunks(saved(tmp_path, "\n".join(["row,name", *lines])), ["row"], rows=50_000))
    assert [len(chunk) for chunk in chunks] == [50_000, 50_000, 19_998]
    table = pd.concat(chunks)
    assert table.index.tolist() == table["row"].astype(int).tolist() == list(range(2, 120_000))


@pytest.mark.parametrize("block", range(12, 24))
def test_rows_are_the_same_wherever_a_block_ends(tmp_path, monkeypatch, block):
    monkeypatch.setattr(delimited, "LONGEST_ROW", block)
    content = "id,name\r\n" + '1,a\r\n2,"b\r\n,c\r\nd"\r\n\r\n3\r\n4,"e""f"\r\n' * 4
    table = read_table(saved(tmp_path, content), ["id", "name"])
    assert table["name"].tolist() == ["a", "b\r\n,c\r\nd", "", 'e"f'] * 4
    assert table.index[-1] == 21


def test_an_accent_far_into_a_windows_file_decides_its_encoding(tmp_path):
    content = ("id,name\n" + "1,plain\n" * 30_000 + "2,zoë\n").encode("cp1252")
    assert read_table(saved(tmp_path, content))["name"].iloc[-1] == "zoë"


def test_a_header_alone_gives_one_empty_chunk(tmp_path):
    (chunk,) = read_chunks(saved(tmp_path, "identity,site,value"), NAMES)
    assert chunk.shape == (0, 3)


def test_a_value_that_looks_like_a_column_name_is_not_the_header(tmp_path):
    table = read_table(saved(tmp_path, "nr,who\n1,mira\n2,username\n3,zed\n"), optional=["username"])
    assert table["who"].tolist() == ["mira", "username", "zed"]


@pytest.mark.parametrize(
    "content",
    [
        "nr,who,role,kind\n1,mira,member,user\n2,zed,member,user\n3,kai,member,user\n",
        "Members\nnr,login,role,kind\n1,mira,member,user\n2,zed,,\n3,kai,,\n",
        "user,admin\n\nnr,login,role\n1,mira,\n2,zed,\n3,kai,\n",
    ],
)
def test_values_that_could_be_column_names_do_not_hide_the_header(tmp_path, content):
    table = read_table(saved(tmp_path, content), recognise={"login", "member", "user"}.__contains__)
    assert table["nr"].tolist() == ["1", "2", "3"]


def test_workbook_cells_read_as_they_show(tmp_path):
    rows = [["Members"], [], [None, "ID", "Name"], [None, "007", True], [], [None, 12, datetime.date(2020, 5, 1)]]
    table = read_table(workbook(tmp_path, Notes=[["Exported in May"]], Members=rows), ["id", "name"])
    assert table.to_dict("index") == {4: {"id": "007", "name": "true"}, 6: {"id": "12", "name": "2020-05-01"}}


def test_an_id_keeps_the_zeros_of_its_format_and_holds_for_the_rows_it_is_merged_over(tmp_path):
    path = workbook(tmp_path, Members=[[], ["id", "name"], [7, "mira"], ["b", "zed"], [None, "kai"], [8, "lou"]])
    book = openpyxl.load_workbook(path)
    book.active["A3"].number_format = "000"
    book.active.merge_cells("A4:A5")
    book.save(path)
    assert read_table(path)["id"].tolist() == ["007", "b", "b", "8"]


def test_two_likely_sheets_are_listed_and_one_can_be_named(tmp_path):
    path = workbook(tmp_path, Old=[["id"], ["1"]], New=[["id"], ["2"]])
    with pytest.raises(MobiusError, match=r"'Old', 'New'. Choose one with --sheet"):
        read_table(path, ["id"], sheet_option="--sheet")
    assert read_table(path, ["id"], sheet="new")["id"].tolist() == ["2"]
    with pytest.raises(MobiusError, match="no sheet 'Gone'"):
        read_table(path, ["id"], sheet="Gone")


def test_json_and_parquet_values_become_text_unless_passed_through(tmp_path):
    frame = pd.DataFrame({"id": [7, 8], "priors": [["a", "b"], None], "score": [1.5, 2.0]})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    for name in ("t.parquet", "t.jsonl"):
        assert read_table(name).to_numpy().tolist() == [["7", "a|b", "1.5"], ["8", "", "2"]]
        kept = read_table(name, ["id", "priors"], keep_types=True)
        assert kept.to_numpy().tolist() == [["7", "a|b", 1.5], ["8", "", 2.0]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "\n,,\n", "is empty"),
        ("t.csv", "identity,site\na,b\n", "no column 'value'; its columns are 'identity', 'site'"),
        ("t.csv", "identity,site,value,Value\n", "two columns named 'Value'"),
        ("t.csv", CLEAN + "d,github,one,two\n", "row 7: there are more cells"),
        ("t.csv", CLEAN.replace("1e5", '"1e5'), "row 3: a quotation mark is not closed"),
        ("t.csv", CLEAN.replace("1e5", '"1e5').replace("nan", '"nan'), "row 3: a quotation mark"),
        ("t.csv", CLEAN + 'd,x,"last', "row 7: a quotation mark"),
        ("t.csv", b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x81\x8d", "is not text"),
        ("t.csv", (CLEAN * 3000).encode() + b"d,x,\xe9\n", "is not text"),
        ("t.xlsx", "PK\3\4" + CLEAN, "not a readable workbook"),
        ("t.parquet", CLEAN, "not a readable Parquet file"),
        ("t.jsonl", '{"identity": 1}\n\n[1]\n', "row 3: this is not a JSON object"),
        ("t.jsonl", '{"a":' * 100_000, "row 1: this is not a JSON object"),
        ("t.pdf", "%PDF-1.7", "Use .csv"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_a_message_naming_the_cause(tmp_path, name, content, message):
    with pytest.raises(MobiusError, match=message):
        read_table(saved(tmp_path, content, name), NAMES)


def test_a_missing_file_is_named():
    with pytest.raises(MobiusError, match=r"gone\.csv does not exist"):
        read_table("gone.csv")


@pytest.mark.parametrize("rows_before", [0, 1000])
def test_row_length_limit(tmp_path, rows_before):
    start = "id,name\n" + "1,a\n" * rows_before + "2,"
    assert len(read_table(saved(tmp_path, start + "n" * 999_998 + "\r\n3,c"))) == rows_before + 2
    with pytest.raises(MobiusError, match="row of more than 1,000,000 characters"):
        read_table(saved(tmp_path, start + "n" * 999_999 + "\n"))


@pytest.mark.parametrize("note", ["", "A note"])
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_rows_above_the_header_limit(tmp_path, kind, note):
    def read(above):
        rows = [[note]] * above + [["id", "name"], ["1", "mira"]]
        path = workbook(tmp_path, Sheet=rows) if kind == "xlsx" else saved(tmp_path, "\n".join(map(";".join, rows)))
        return read_table(path, ["id", "name"])

    assert read(49).to_dict("index") == {51: {"id": "1", "name": "mira"}}
    with pytest.raises(MobiusError, match="header in row 51, and at most 49 rows"):
        read(50)


@pytest.mark.parametrize(
    ("numbers", "ids"),
    [
        ([8.12345678901234e17, 1234567890123450, 12], ["", "", "12"]),
        ([1234567890123450, 1234567890123451], ["1234567890123450", "1234567890123451"]),
    ],
)
def test_a_number_that_a_workbook_rounded_is_no_id(tmp_path, caplog, numbers, ids):
    table = read_table(workbook(tmp_path, Sheet=[["id"], *([number] for number in numbers)]))
    assert ids_in(table["id"]).tolist() == ids
    assert ("the long numbers in 'id' were rounded" in caplog.text) == ("" in ids)


def test_a_far_cell_counts_towards_the_limit_only_if_it_holds_a_value(tmp_path):
    path = workbook(tmp_path, Sheet=[["id"], ["1"]])
    book = openpyxl.load_workbook(path)
    book.active["XFD20000"].number_format = "@"
    book.save(path)
    assert read_table(path)["id"].tolist() == ["1"]
    book.active["XFD20000"] = "stray"
    book.save(path)
    with pytest.raises(MobiusError, match="more than 50,000,000 cells"):
        read_table(path)


def test_workbook_size_limits(tmp_path, monkeypatch):
    path = workbook(tmp_path, Sheet=[["id", "name"], ["1", "a"]])
    unpacked = sum(member.file_size for member in zipfile.ZipFile(path).infolist())
    for limit, size, message in [("MOST_CELLS", 4, "more than 3 cells"), ("LARGEST_UNPACKED", unpacked, "unpacks to")]:
        monkeypatch.setattr(workbooks, limit, size - 1)
        with pytest.raises(MobiusError, match=message):
            read_table(path)
        monkeypatch.setattr(workbooks, limit, size)
        assert len(read_table(path)) == 1


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("seeds", "https://a.example/x,y\r\n\r\nb.example\r\n".encode("utf-16"), [1, 3]),
        ("seeds.csv", '"https://a.example/x,y"\nb.example', [1, 2]),
        ("seeds.txt", "URL\nhttps://a.example/x,y\nb.example\n", [2, 3]),
        ("seeds.csv", "who;url\n1;https://a.example/x,y\n2;\n3; b.example\n", [2, 4]),
    ],
)
def test_a_plain_list_needs_no_header(tmp_path, name, content, rows):
    found = read_list(saved(tmp_path, content, name), ["url"])
    assert found.to_dict() == dict(zip(rows, ["https://a.example/x,y", "b.example"], strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,bio\n1,"' + ("a" * 999 + "\n") * 2100 + '"\n', "has a row of more than 1,000,000 characters"),
        (
            'id,bio\n1,"' + ("a" * 999 + "\n") * 5000,
            "row 2: a quotation mark is not closed within 1,000,000 characters",
        ),
    ],
    ids=["many lines", "endless"],
)
def test_a_file_past_a_limit_is_told_which(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(MobiusError, match=message):
        read_table(tmp_path / "table.csv", optional=["id"])
