import csv
import io
import json
import os
import subprocess
import sys
import threading

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from db.errors import MobiusError
from mobius.tables import read_chunks, read_table

PEOPLE = [{"id": "1", "username": "zorblat"}, {"id": "2", "username": "tovrik"}]
KNOWN = ("id", "username", "name", "email")
ARRAY = json.dumps(PEOPLE)


def read(content, name="t.csv", **options):
    with open(name, "wb") as file:  # noqa: PTH123
        file.write(content if isinstance(content, bytes) else content.encode())
    return read_table(name, recognise=KNOWN.__contains__, **options).to_dict("records")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", ARRAY),
        ("t.jsonl", ARRAY),
        ("t.txt", json.dumps(PEOPLE, indent=1).encode("utf-16")),
        ("t.json", json.dumps({"ok": True, "members": PEOPLE, "meta": {"next": ""}, "warnings": ["old"]})),
        ("t.json", json.dumps({"id": 7, "data": {"org": {"roles": [{"name": "admin"}], "nodes": PEOPLE}}})),
        ("t.json", json.dumps(PEOPLE[:1]) + json.dumps(PEOPLE[1:])),
        ("t.json", json.dumps([PEOPLE[:1], PEOPLE[1:]])),
        ("t.json", "\n".join(json.dumps({"members": [person]}) for person in PEOPLE)),
        ("t.json", "\n".join(map(json.dumps, PEOPLE))),
        ("t.json", "\n".join(json.dumps(person, indent=1) for person in PEOPLE)),
        ("t.json", '{"1": {"username": "zorblat"}, "2": {"username": "tovrik"}}'),
        ("t.json", '[["id", "username"], [1, "zorblat"], [2, "tovrik"]]'),
        ("t.json", json.dumps([{"id": p["id"], "account": {"username": p["username"]}} for p in PEOPLE])),
        (
            "t.jsonl",
            '{"type": "version", "version": 1}\n{"type": "team", "team": {"name": "club"}}\n'
            + "".join(json.dumps({"type": "user", "user": person}) + "\n" for person in PEOPLE)
            + '{"type": "post", "post": {"user": "tovrik"}}',
        ),
        ("t.xls", "id\tusername\n1\tzorblat\n2\ttovrik\n"),
        ("t.xls", "<table><tr><th>id<th>username<tr><td>1<td><a href=x>zorblat</a><tr><td>2<td> tovrik</table>"),
        (
            "t.xls",
            '<?xml version="1.0"?><Workbook><Worksheet><Table>'
            + "".join(
                f'<Row><Cell ss:Index="2"><Data>{a}</Data></Cell><Cell><Data>{b}</Data></Cell></Row>'
                for a, b in [("id", "username"), (1, "zorblat"), (2, "tovrik")]
            )
            + "</Table></Worksheet></Workbook>",
        ),
        ("export", "id,username\n1,zorblat\n2,tovrik\n"),
        ("t.csv", '"id", "username"\n"1", "zorblat"\n"2", "tovrik"\n'),
        ("t.csv", "id, username\n1, zorblat\n2, tovrik\n"),
        ("t.csv", "id,username\n1,zorblat\n2,tovrik\nTotal,2\n"),
        ("t.csv", "id,username\n1,zorblat\n2,tovrik\n\nTotal: 2 members\n\n"),
        ("t.csv", "id;username\n1;zorblat\n2;tovrik\n;GRAND TOTAL\n"),
        ("t.csv", "```csv\nid,username\n1,zorblat\n2,tovrik\n```\n"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_export_reads_like_the_clean_table(name, content):
    assert read(content, name) == PEOPLE


@pytest.mark.parametrize("last", ["7,Total", "total,12", "Total,Tobias", "Totally,3"])
def test_a_member_called_total_stays(last):
    assert len(read(f"id,username\n1,zorblat\n{last}\n")) == 2


def test_a_repeated_heading_takes_a_number_that_no_other_has():
    table = read("note,Note,note (2),note\n1,2,3,4\n")
    assert table == [{"note": "1", "Note (3)": "2", "note (2)": "3", "note (4)": "4"}]


def test_nested_fields_become_columns():
    person = {"id": 1, "team": {"name": "club"}, "emails": [{"value": "a@b.example"}, {"value": "c@d.example"}]}
    expected = [{"id": "1", "team.name": "club", "emails.value": "a@b.example|c@d.example"}]
    assert read(json.dumps([person]), "t.json") == expected
    pd.DataFrame([{"id": 1, "team": {"name": "club"}}]).to_parquet("t.parquet")
    assert read_table("t.parquet").to_dict("records") == [{"id": "1", "team.name": "club"}]


def test_a_nested_field_that_is_only_passed_on_stays_one_column():
    read('{"id": 1, "more": {"a": 1}}\n{"id": 2, "more": {"b": 2}}', "t.jsonl")
    (chunk,) = read_chunks("t.jsonl", ["id"], keep_types=True)
    assert chunk["more"].tolist() == ['{"a": 1}', '{"b": 2}']


def test_two_likely_arrays_are_listed_and_one_can_be_named():
    content = json.dumps({"admins": PEOPLE[:1], "members": PEOPLE})
    with pytest.raises(MobiusError, match=r"'admins', 'members'. Choose one with --sheet"):
        read(content, "t.json", sheet_option="--sheet")
    assert read(content, "t.json", sheet="members") == PEOPLE


@pytest.mark.parametrize(
    ("content", "message"),
    [(ARRAY[:-9], "not valid JSON .*line 1"), ("[" * 100_000, "nested too deeply"), ('{"members": []}', "is empty")],
    ids=["cut", "deep", "empty"],
)
def test_bad_json_gets_its_cause(content, message):
    with pytest.raises(MobiusError, match=message):
        read(content, "t.json")


@pytest.mark.parametrize(
    "content",
    [
        "Blatwick, Zora <zora@mail.example>\nTovi <tovi@mail.example>\n",
        "# The authors\n\n- Blatwick, Zora <zora@mail.example>\r\n- Tovi <tovi@mail.example>",
        'Authors\n"Blatwick, Zora" <zora@mail.example>, Tovi <tovi@mail.example>\n',
        "Author: Blatwick, Zora <zora@mail.example>\nCo-authored-by: Tovi <tovi@mail.example>\n",
    ],
)
def test_lines_of_name_and_address(content):
    assert read(content, "t.txt") == [
        {"name": "Blatwick, Zora", "email": "zora@mail.example"},
        {"name": "Tovi", "email": "tovi@mail.example"},
    ]


def test_a_shortlog_keeps_names_as_git_has_them():
    rows = read('123456\tZora "Z" B <z@mail.example>\n     7\t <t@mail.example>\n     1\tTotal <>\n', "log")
    assert [list(row.values()) for row in rows] == [
        ['Zora "Z" B', "z@mail.example", "123456"],
        ["", "t@mail.example", "7"],
        ["Total", "", "1"],
    ]


@pytest.mark.parametrize("line", ["9,Zora <z@mail.example>", '"9";"Zora <z@mail.example>"', "9  Zora <z@mail.example>"])
def test_a_shortlog_may_have_been_through_a_spreadsheet(line):
    assert read(f"{line}\n{line}\n") == [{"name": "Zora", "email": "z@mail.example", "commits": "9"}] * 2


def test_addresses_without_a_header_all_count():
    assert read("z@mail.example\nt@mail.example\n") == [{"email": "z@mail.example"}, {"email": "t@mail.example"}]


def test_a_table_with_an_author_column_stays_a_table():
    rows = read("id,name\n" + "1,Zora <z@mail.example>\n" * 20)
    assert rows[0] == {"id": "1", "name": "Zora <z@mail.example>"}


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_standard_input_is_read(path):
    program = f"from mobius.tables import read_table; print(read_table({path!r}).to_json(orient='records'))"
    done = subprocess.run([sys.executable, "-c", program], input=ARRAY, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == PEOPLE


def test_a_workbook_may_come_through_a_pipe(tmp_path):
    pd.DataFrame(PEOPLE).to_excel("t.xlsx", index=False)
    os.mkfifo("pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[(tmp_path / "t.xlsx").read_bytes()]).start()
    assert read_table("pipe").to_dict("records") == PEOPLE


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José Muñoz"]),
        ("cp1252", ["Hélène Søberg", "João O’Neil"]),
        ("cp1250", ["Łukasz Wałęcki", "Jiří Dvořáček"]),
        ("cp1251", ["Зора Блатвик"]),
        ("shift_jis", ["山川 花子", "ほしの ゆき"]),
        ("euc_kr", ["김하늘", "박서준"]),
        ("utf-16-le", ["Zoë"]),
    ],
)
def test_legacy_encodings_are_found(encoding, names):
    content = "id,name\n" + "".join(f"1,{name}\n" for name in names)
    assert [row["name"] for row in read(content.encode(encoding))] == names


def test_a_named_encoding_settles_it():
    content = "id,name\n1,Zoë\n".encode("mac_roman")
    assert read(content, encoding="macroman") == [{"id": "1", "name": "Zoë"}]
    with pytest.raises(MobiusError, match="not text in utf-8"):
        read(content, encoding="utf-8")
    with pytest.raises(MobiusError, match="'base64' is not an encoding"):
        read(content, encoding="base64")


@pytest.mark.parametrize(
    ("content", "bios"),
    [
        ('id,bio\n1,"call me \\"Z\\", ok"\n2,"C:\\temp \\\\"\n', ['call me "Z", ok', "C:\\temp \\"]),
        ("id,bio\n" + "1,x\n" * 300 + '2,"a \\"b\\" c"\n', ["x"] * 300 + ['a "b" c']),
        ('id,bio\n1,"C:\\"\n2,"say \\""hi\\"""\n', ["C:\\", 'say \\"hi\\"']),
        ('id\tbio\n1\t"Stay curious\n2\tx\n3\t5\'11"\n', ['"Stay curious', "x", "5'11\""]),
        ('id\tbio\n1\t"Stay curious\n2\tx\n', ['"Stay curious', "x"]),
        ('id\tbio\n1\t"Hi" I said\n', ['"Hi" I said']),
        ('id\tbio\n1\t"two\nlines"\n2\t"a ""b"""\n', ["two\nlines", 'a "b"']),
        ('id,bio\n1,"High Street\nAshby, UK"\n', ["High Street\nAshby, UK"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_quotation_marks_are_read_as_the_file_uses_them(content, bios):
    assert [row["bio"] for row in read(content, "t.txt")] == bios


def test_quotes_that_may_swallow_rows_of_a_csv_file_are_named():
    with pytest.raises(MobiusError, match="row 2: a quotation mark makes one cell of the next 2 lines"):
        read('id,username,bio\n1,zorblat,"Stay curious\n2,tovrik,x\n3,okapi9,5\'11"\n')


@settings(max_examples=60, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab "\\,;\n', max_size=6), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_a_standard_file_is_never_taken_for_another_kind(bios, separator):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([["id", "name", "bio"], *(["1", "a", bio] for bio in bios)])
    assert [row["bio"] for row in read(content.getvalue())] == bios


def test_headings_that_differ_in_a_space_are_two_columns():
    assert list(read("id,User name,Username\n1,Zora,zorblat\n", optional=["username"])[0]) == [
        "id",
        "User name",
        "username",
    ]
