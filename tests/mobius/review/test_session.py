import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest

from db.errors import MobiusError
from mobius.lists.results import read_result
from mobius.review.actions import Actions
from mobius.review.clauses import sided_clauses
from mobius.review.saved_result import LockedError
from mobius.review.session import Session


def opened(path):
    return Actions(Session(path))


def candidates(actions):
    return {each["label"]: each["link"] for each in actions.run("state")["question"]["candidates"]}


def answer(actions, verdict, only=None):
    return actions.run("answer", [key for label, key in candidates(actions).items() if only in (None, label)], verdict)


def column(path, name="verdict"):
    links = read_result(path).links
    return {
        ids: cell for *ids, cell in links[["left_id", "right_id", name]].to_numpy() if cell for ids in ["-".join(ids)]
    }


def groups(path):
    members = read_result(path).members
    return sorted(sorted(names) for _, names in members.groupby("person")["username"] if len(names) > 1)


def edit(path, username, verdict, saved_as=None):
    book = openpyxl.load_workbook(path)
    headings = [cell.value for cell in book.active[1]]
    (row,) = (row for row in book.active.rows if row[headings.index("right_username")].value == username)
    row[headings.index("verdict")].value = verdict
    book.save(saved_as or path)


@pytest.mark.parametrize("extension", ["xlsx", "csv", "json"])
def test_each_answer_is_in_the_file_at_once_and_finishing_applies_them(matches, extension):
    path = matches(f"matches.{extension}")
    actions = opened(path)
    assert list(candidates(actions)) == ["zorblat77", "zblatwick"]
    state = answer(actions, "yes", "zblatwick")
    assert column(path) == {"a1-b2": "yes"}
    assert (state["question"]["member"]["label"], state["progress"]["open"]) == ("tovrik", 3)
    answer(actions, "no")
    answer(actions, "unsure")
    assert column(path) == {"a1-b2": "yes", "a2-b3": "no", "a3-b4": "unsure"}
    assert actions.run("finish")["progress"] | {"expected": 0} == {
        "answered": 3,
        "open": 1,
        "worthwhile": 0,
        "expected": 0,
        "unsure": 1,
    }
    decisions = column(path, "decision")
    assert [decisions.get(link) for link in ("a1-b2", "a2-b3", "a3-b4")] == ["match", "rejected", "review"]
    assert decisions.get("a1-b1") != "review"


def test_undo_brings_back_the_rivals_even_after_the_file_was_brought_up_to_date(matches):
    path = matches()
    actions = opened(path)
    answer(actions, "yes", "zorblat77")
    actions.run("finish")
    assert not actions.run("undo")["can_undo"]
    assert list(candidates(actions)) == list(candidates(opened(path))) == ["zorblat77", "zblatwick"]
    assert column(path) == {}


def test_verdicts_change_the_probability_of_like_links(matches):
    rows = [(f"a{k}", f"b{k}", f"left{k}", f"right{k}", "", "", 0.6, "") for k in range(12)]
    actions = opened(matches(rows=rows))
    for _ in range(8):
        state = answer(actions, "no")
    assert state["question"]["candidates"][0]["probability"] < 0.45


def test_none_rejects_only_the_candidates_that_were_shown(matches):
    rows = [("a", f"b{k}", "zorblat", f"zorblat{k}", "", "", 0.18 - k / 100, "") for k in range(5)]
    actions = opened(matches(rows=rows))
    assert actions.run("state")["question"]["further"] == 1
    answer(actions, "no")
    assert list(candidates(actions)) == ["zorblat4"]


def test_one_file_of_a_folder_is_refused(people):
    with pytest.raises(MobiusError, match="only a part of a result"):
        Session(people("folder") / "review.csv")


@pytest.mark.parametrize("rows", [0, 1])
def test_a_result_without_questions_can_be_opened(rows):
    header = "left_id,right_id,left_username,right_username,verdict,weight,probability,decision,why\n"
    Path("old.csv").write_text(header + "1,2,zorblat,zorblat,,20,0.999,match,the same username\n" * rows)
    actions = opened(Path("old.csv"))
    assert (actions.run("state")["question"], actions.run("people", text="z")["count"]) == (None, rows)


def test_looking_without_answering_leaves_the_file_alone(matches):
    path = matches()
    before = path.stat().st_mtime_ns
    opened(path).run("finish")
    assert path.stat().st_mtime_ns == before


def test_verdicts_from_a_spreadsheet_and_from_the_page_both_stay(matches):
    path = matches()
    actions = opened(path)
    keys = list(candidates(actions).values())
    edit(path, "quill", "Y")
    assert "changed on disk" in actions.run("answer", keys, "no")["notice"]
    assert column(path) == {"a1-b1": "no", "a1-b2": "no", "a3-b4": "yes"}


def test_a_question_that_the_spreadsheet_answered_is_not_answered_again(matches):
    path = matches()
    actions = opened(path)
    keys = list(candidates(actions).values())
    edit(path, "zblatwick", "yes")
    assert "earlier answer stands" in actions.run("answer", keys[:1], "yes")["notice"]
    assert column(path) == {"a1-b2": "yes"}


def test_answers_are_put_back_into_an_older_copy_that_was_saved_over_them(matches):
    path = matches()
    actions = opened(path)
    shutil.copy(path, "older.xlsx")
    answer(actions, "yes", "zorblat77")
    edit("older.xlsx", "quill", "no", saved_as=path)
    assert "lacked answers" in actions.run("state")["notice"]
    assert column(path) == {"a1-b1": "yes", "a3-b4": "no"}
    actions.run("undo")
    actions.run("finish")
    assert column(path) == {"a3-b4": "no"}


@pytest.mark.parametrize("mark", ["~$matches.xlsx", ".~lock.matches.xlsx#"])
def test_nothing_is_written_while_a_spreadsheet_has_the_file_open(matches, mark):
    path = matches()
    actions, before = opened(path), path.read_bytes()
    Path(mark).touch()
    with pytest.raises(LockedError, match="open in a spreadsheet"):
        answer(actions, "no")
    assert (path.read_bytes(), len(candidates(actions))) == (before, 2)
    Path(mark).unlink()
    answer(actions, "no")
    assert column(path) == {"a1-b1": "no", "a1-b2": "no"}


def test_a_workbook_that_does_not_number_its_cells_is_written_whole(matches):
    path = Path("bare.xlsx")
    with zipfile.ZipFile(matches()) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<(c|row) r="\w+"', rb"<\1", old.read(name)))
    actions = opened(path)
    answer(actions, "no")
    answer(actions, "yes")
    assert column(path) == {"a1-b1": "no", "a1-b2": "no", "a2-b3": "yes"}


def test_a_sheet_and_a_column_of_the_reviewer_outlast_finishing(people):
    path = people()
    book = openpyxl.load_workbook(path)
    book.create_sheet("mine")["A1"] = "to ask"
    book["review"]["P1"], book["review"]["P2"] = "note", "met her"
    book.save(path)
    actions = opened(path)
    answer(actions, "yes")
    actions.run("finish")
    assert openpyxl.load_workbook(path)["mine"]["A1"].value == "to ask"
    assert "met her" in read_result(path).links["note"].tolist()


@pytest.mark.parametrize("name", ["people.xlsx", "folder"])
def test_answers_and_splits_regroup_people_and_can_be_undone(people, name):
    path = people(name)
    actions, before = opened(path), groups(path)
    answer(actions, "yes")
    assert column(path) == {"1-1": "yes"}
    (person,) = actions.run("people", text="TOVAH")["people"]
    actions.run("split", [each["member"] for each in person["accounts"] if each["label"].startswith("tovah")])
    assert groups(path) == [["tov_rik", "tovrik"], ["tovah", "tovah_r"], ["zblatwick", "zorblat", "zorblat77"]]
    actions.run("undo")
    actions.run("undo")
    actions.run("finish")
    assert (groups(path), column(path)) == (before, {})


def test_an_accepted_link_of_match_is_found_without_accents_and_split(matches):
    path = matches()
    actions = opened(path)
    (person,) = actions.run("people", text="rowfen marla")["people"]
    actions.run("split", [person["link"]])
    assert (column(path), actions.run("people")["count"]) == ({"a5-b6": "no"}, 0)


def test_contradicting_verdicts_are_named_before_the_review_starts(matches):
    path = matches()
    edit(path, "zorblat77", "yes")
    edit(path, "zblatwick", "yes")
    with pytest.raises(MobiusError, match="rows 2, 3"):
        Session(path)


def test_evidence_is_sorted_into_for_and_against():
    why = "different addresses; address: no word or number in common; the same surname, but different given names; "
    assert sided_clauses(why + "usernames: shares `no; only` (common); against: other years; Email differs") == [
        ("for", "the same surname"),
        ("for", "usernames: shares `no; only` (common)"),
        ("against", "address: no word or number in common"),
        ("against", "different given names"),
        ("against", "usernames: other years"),
        ("against", "Email differs"),
        ("neutral", "different addresses"),
    ]


def test_a_question_of_resolve_shows_the_other_accounts_of_each_person(people):
    question = opened(people()).run("state")["question"]
    assert [account["label"] for account in question["member"]["also"]] == ["zorblat77"]
