"""`mobius resolve` on small lists: its result, its options, and what it refuses."""

import json
import logging
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from mobius import load_model
from mobius.lists.results import read_result
from mobius.tables import read_table, write_table

LISTS = {
    "forum.csv": "id,username,name\n007,zorblat,Zora Blatwick\n008,tovrik,Tovi Rikkanen\n"
    "009,okapi9,Oka Pirelle\n010,,\n",
    "chat.csv": "id,handle,email\na,zorblat,zora.blatwick@mail.example\nb,tov_rik,tovi.rikkanen@mail.example\n"
    "c,wendlecrane,wc@mail.example\n",
    "club.csv": "Full name,Email,Town\nZora Blatwick,zora.blatwick@mail.example,Ashby\n"
    "Quen Bysshe,qb@post.example,Fenn\n",
}
ZORA = {"007", "a", "Zora Blatwick <zora.blatwick@mail.example>"}


@pytest.fixture(autouse=True)
def lists(own_folder):
    for name, text in LISTS.items():
        Path(name).write_text(text)


def groups(path):
    members = read_result(path).members
    return {frozenset(ids) for _, ids in members.groupby("person")["id"] if len(ids) > 1}


def answer(*rows, folder="one"):
    with Path(folder, "review.csv").open("a") as file:
        header = read_table(file.name).columns
        for row in rows:
            cells = dict(zip(("left_list", "left_id", "right_list", "right_id", "verdict"), row.split(), strict=True))
            file.write(",".join(cells.get(title, "") for title in header) + "\n")


def test_a_workbook_has_every_member_once_and_a_row_per_person(mobius):
    output = mobius("resolve", *LISTS, "--out", "out.xlsx", "--keep", "town").stdout
    book = openpyxl.load_workbook("out.xlsx")
    assert (book.sheetnames, book.active.title) == (["review", "people", "members", "changes"], "review")
    assert groups("out.xlsx") == {frozenset(ZORA), frozenset({"008", "b"})}
    result = read_result("out.xlsx")
    assert len(result.members) == 9
    assert result.members.loc[result.members["id"].isin(ZORA), "why"].str.len().min() > 0
    assert result.members["town"].tolist().count("Ashby") == 1
    zora = result.people.set_index("name").loc["Zora Blatwick"]
    assert zora[["accounts", "forum", "forum_id", "club"]].tolist() == [
        "3",
        "zorblat",
        "007",
        "zora.blatwick@mail.example",
    ]
    assert "People: 6, of whom 2 have several accounts." in output
    assert {path.name for path in Path().iterdir()} == {*LISTS, "out.xlsx"}


def test_the_order_of_rows_and_files_changes_nothing(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    for name in LISTS:
        write_table(read_table(name)[::-1], name)
    mobius("resolve", *reversed(LISTS), "--out", "two")
    assert all(path.read_text() == Path("two", path.name).read_text() for path in Path("one").iterdir())


def test_options_name_the_columns_of_one_list(mobius):
    options = "--name", "forum=", "--username", "club.csv=Town", "--json"
    lists = json.loads(mobius("resolve", *LISTS, "--out", "one", *options).stdout)["lists"]
    assert (lists["forum"]["name_columns"], lists["club"]["username_columns"]) == ([], ["Town"])
    assert lists["chat"]["examples"]["handle"] == "zorblat"
    assert "names no list" in mobius("resolve", *LISTS, "--out", "one", "--id", "wiki=id", check=False).stderr


def test_files_of_one_name_are_told_apart_and_one_file_twice_is_refused(mobius):
    Path("old").mkdir()
    shutil.copy("forum.csv", "old/chat.csv")
    mobius("resolve", "chat.csv", "old/chat.csv", "--out", "one")
    assert read_table("one/members.csv")["list"].nunique() == 2
    assert "given twice" in mobius("resolve", "chat.csv", "./chat.csv", "--out", "one", check=False).stderr


def test_a_no_keeps_two_members_apart_even_through_a_third(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    answer("forum 007 chat a no", "forum 009 chat c yes")
    for _ in range(2):
        mobius("resolve", *LISTS, "--out", "one", "--previous", "one")
        assert frozenset({"009", "c"}) in groups("one")
        assert not any({"007", "a"} <= group for group in groups("one"))
        assert sorted(read_table("one/verdicts.csv")["verdict"]) == ["no", "yes"]
        assert set(read_table("one/review.csv")["verdict"]) <= {""}


def test_a_no_beside_a_member_takes_it_out_of_its_person(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    members = read_table("one/members.csv")
    write_table(members.assign(verdict=members["id"].map({"a": "No"}).fillna("")), "one/members.csv")
    mobius("resolve", *LISTS, "--out", "two", "--previous", "one")
    assert groups("two") == {frozenset(ZORA - {"a"}), frozenset({"008", "b"})}
    was = members.set_index("id")["person"]["a"]
    assert read_table("two/changes.csv")[["change", "id", "was"]].to_numpy().tolist() == [["split", "a", was]]


def test_contradictions_are_all_named_at_once(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    answer(
        "forum 007 chat a yes",
        "chat a forum 009 yes",
        "forum 009 forum 007 no",
        "forum 008 chat b yes",
        "chat b forum 008 n",
    )
    error = mobius("resolve", *LISTS, "--out", "two", "--previous", "one", check=False).stderr
    assert "no to forum 009 with forum 007, yes to forum 007 with chat a, yes to chat a with forum 009; " in error
    assert "no to chat b with forum 008" in error
    assert not Path("two").exists()


def test_verdicts_outlast_a_missing_list_and_a_list_under_a_new_name(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    answer("forum 009 chat c yes", "forum 008 chat b no")
    ids = read_table("one/members.csv").set_index("id")["person"]
    Path("forum.csv").rename("forum-feb.csv")
    mobius("resolve", "forum-feb.csv", "club.csv", "--out", "two", "--previous", "one")
    changes = read_table("two/changes.csv")[["change", "list", "was"]].to_numpy().tolist()
    assert changes == [["list missing", "chat", ""], ["list renamed", "forum-feb", "forum"]]
    mobius("resolve", "forum-feb.csv", "club.csv", "chat.csv", "--out", "three", "--previous", "two")
    assert groups("three") == {frozenset(ZORA), frozenset({"009", "c"})}
    assert read_table("three/members.csv").set_index("id")["person"]["a"] == ids["a"]


def test_leavers_joiners_and_renames_are_reported(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    Path("chat.csv").write_text(
        LISTS["chat.csv"].replace("tov_rik", "mossgrave").replace("c,wendlecrane,wc", "d,vexmor,vx")
    )
    Path("club.csv").write_text(LISTS["club.csv"].replace("Quen Bysshe", "Quen Orne"))
    mobius("resolve", *LISTS, "--out", "two", "--previous", "one")
    assert read_table("two/changes.csv")[["change", "account", "was"]].to_numpy().tolist() == [
        ["joined", "vexmor", ""],
        ["left", "wendlecrane", ""],
        ["renamed", "mossgrave", "tov_rik"],
        ["renamed", "qb@post.example", "Quen Bysshe"],
    ]
    assert groups("two") == groups("one")


def test_a_list_saved_in_another_way_has_no_changes(mobius):
    Path("club.csv").write_text("Full name\nZóra Blatwick\nQuen Bysshe\n", "utf-8")
    mobius("resolve", *LISTS, "--out", "one")
    Path("club.csv").write_text("Our club\n\nFULL NAME\nQuen\u00a0Bysshe \nZO\u0301RA BLATWICK\n", "utf-16")
    mobius("resolve", *LISTS, "--out", "two", "--previous", "one")
    assert read_table("two/changes.csv").empty


def test_verdicts_and_notes_are_never_overwritten_unread(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    write_table(read_table("one/people.csv").assign(note=lambda people: "for " + people["forum"]), "one/people.csv")
    assert "holds notes in 'note'" in mobius("resolve", *LISTS, "--out", "one", check=False).stderr
    mobius("resolve", *LISTS, "--out", "one", "--previous", "one")
    assert "for tovrik" in set(read_table("one/people.csv")["note"])
    shutil.copytree("one", "copy")
    answer("forum 009 chat c yes")
    for previous in ((), ("--previous", "copy")):
        assert (
            "has not read. Add --previous one"
            in mobius("resolve", *LISTS, "--out", "one", *previous, check=False).stderr
        )


@pytest.mark.parametrize("command", [("resolve", *LISTS), ("match", "forum.csv", "chat.csv")])
def test_a_sheet_that_the_user_added_is_not_overwritten(mobius, command):
    mobius(*command, "--out", "out.xlsx")
    mobius(*command, "--out", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    book.create_sheet("Totals").append(["mine"])
    book.save("out.xlsx")
    assert "the sheet 'Totals'" in mobius(*command, "--out", "out.xlsx", check=False).stderr


def test_a_file_of_the_users_is_not_replaced(mobius):
    Path("one").mkdir()
    for path, option in (("one/people.csv", ()), ("authors.txt", ("--mailmap", "authors.txt"))):
        Path(path).write_text("name,phone\nZora,1\n")
        assert mobius("resolve", *LISTS, "--out", "one", *option, check=False).returncode == 1
        assert Path(path).read_text() == "name,phone\nZora,1\n"


def test_python_resolves_frames_and_takes_verdicts_back():
    model, frames = load_model("starter"), {name[:-4]: pd.read_csv(name) for name in LISTS}
    first = model.resolve(frames)
    assert first.members.groupby("person")["id"].agg(set).tolist().count({7, "a", 0}) == 1
    first.members.loc[first.members["id"] == "b", "verdict"] = "no"
    second = model.resolve(frames, previous=first)
    assert (len(second.people) - len(first.people), second.verdicts["verdict"].tolist()) == (1, ["no"])
    second.save("out.xlsx")
    assert model.resolve(frames, previous="out.xlsx").people["person"].tolist() == second.people["person"].tolist()


AUTHORS = [
    "Zora Blatwick <zora@mail.example>",
    "zora blatwick <zora@mail.example>",
    "Zora Blatwick <1234+zorblat@users.noreply.github.com>",
    "zorblat <1234+zorblat@users.noreply.github.com>",
    "Tovi Rikkanen <you@example.com>",
    "Marla Rowfen <you@example.com>",
    "Marla Rowfen <marla.rowfen@post.example>",
    "Quen Bysshe <>",
    "Öka Pirelle <oka.pirelle@mail.example>",
    "Oka Pirelle <oka.pirelle@work.example>",
]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_git_counts_the_people_that_we_report(mobius):
    def git(*arguments, given=""):
        return subprocess.run(["git", *arguments], input=given, text=True, capture_output=True, check=True).stdout

    git("init", "-q")
    git("fast-import", given="".join(f"commit refs/heads/m\ncommitter {who} 1 +0000\ndata 0\n" for who in AUTHORS))
    command = [sys.executable, "-m", "mobius", "resolve", "-", "--out", "one", "--mailmap", ".mailmap", "--json"]
    done = subprocess.run(command, input=git("shortlog", "-sne", "m"), text=True, capture_output=True, check=True)
    counted = [line.split("\t")[1] for line in git("shortlog", "-sne", "m").splitlines()]
    assert len(counted) == json.loads(done.stdout)["people"] == 5
    assert {"Zora Blatwick <zora@mail.example>", "Tovi Rikkanen <you@example.com>"} < set(counted)

    Path("again.txt").write_text(git("shortlog", "-sne", "m"))
    mobius("resolve", "again.txt", "--out", "two", "--mailmap", ".mailmap")
    assert git("shortlog", "-sne", "m") == Path("again.txt").read_text()


def test_a_mailmap_joins_the_names_of_authors_who_mostly_sign_with_usernames(mobius):
    signed = ["zorblat <zb@mail.example>", "okapi9 <op@mail.example>", "tovrik <tr@mail.example>"]
    Path("log.txt").write_text("".join(f"    9\t{who}\n" for who in [*signed, "Tovi Rikkanen <tr@mail.example>"]))
    mobius("resolve", "log.txt", "--out", "one", "--mailmap", ".mailmap")
    assert "Tovi Rikkanen <tr@mail.example> tovrik <tr@mail.example>" in Path(".mailmap").read_text().splitlines()


@pytest.mark.parametrize("spelling", ["FORUM", " forum ", "forum.", "ｆｏｒｕｍ"])
def test_a_verdict_counts_however_its_list_is_spelled(mobius, spelling):
    mobius("resolve", *LISTS, "--out", "one")
    answer("SPELLING 009 chat c yes")
    Path("one/review.csv").write_text(Path("one/review.csv").read_text().replace("SPELLING", spelling))
    mobius("resolve", *LISTS, "--previous", "one", "--out", "two")
    assert frozenset({"009", "c"}) in groups("two")


@pytest.mark.parametrize(("typed", "read"), [("０．５", 0.5), ("50,0 %", 0.5), ("٥", None)])
def test_a_probability_in_other_digits_is_read_or_left_blank(mobius, typed, read):
    mobius("resolve", *LISTS, "--out", "one")
    write_table(read_table("one/members.csv").assign(probability=typed), "one/members.csv")
    assert read_result("one").members["probability"].replace({float("nan"): None}).iloc[0] == read


def test_headings_of_people_in_another_case_are_no_notes(mobius):
    mobius("resolve", *LISTS, "--out", "one")
    header, rest = Path("one/people.csv").read_text("utf-8-sig").split("\n", 1)
    Path("one/people.csv").write_text(f"{header.upper().replace('_', ' ')}\n{rest}")
    mobius("resolve", *LISTS, "--previous", "one", "--out", "two")
    assert list(read_table("two/people.csv").columns) == header.strip().split(",")


@pytest.mark.parametrize(("file", "names"), [("Chat.txt", ["Chat.txt", "chat.csv"]), ("c-hat.csv", ["c-hat", "chat"])])
def test_lists_with_nearly_one_name_stay_apart(mobius, file, names):
    shutil.move("club.csv", file)
    mobius("resolve", "chat.csv", file, "--out", "one")
    mobius("resolve", "chat.csv", file, "--previous", "one", "--out", "two")
    assert sorted(set(read_result("two").members["list"])) == names
    assert Path("two/people.csv").read_text() == Path("one/people.csv").read_text()


@pytest.mark.parametrize("command", [("resolve", *LISTS), ("match", "forum.csv", "chat.csv")])
def test_no_name_or_address_reaches_the_database_or_a_log(mobius, monkeypatch, command):
    mobius("db", "upgrade")
    before, logged = Path("mobius.db").read_bytes(), []
    monkeypatch.setattr(logging.Logger, "isEnabledFor", lambda *_: True)
    monkeypatch.setattr(logging.Logger, "handle", lambda _, record: logged.append(record.getMessage().lower()))
    mobius(*command, "--out", "out.xlsx")
    assert logged
    assert not [line for line in logged if "blatwick" in line or "mail.example" in line]
    assert Path("mobius.db").read_bytes() == before
    assert {path.name for path in Path().iterdir() if path.stat().st_size} <= {
        *LISTS,
        "out.xlsx",
        "mobius.db",
        "mobius.db-shm",
    }
