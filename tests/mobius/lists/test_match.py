import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from mobius.demo.exports import write_exports
from mobius.tables import read_table, write_table
from training.synthetic import people

LEFT = "id,username,email\n007,@Zorblat,z@a.example\n008,quillfen,\n009,N/A,k@a.example\n010,,\n011,=vexmorrow,\n"
RIGHT = (
    "id,username,mail\na,zorblat#1234,\nb,https://github.com/Quillfen,\nc,N/A,K@A.example \nd,=vexmorrow,\ne,tundrip,\n"
)
MATCH = ("match", "left.csv", "right.csv")
USERNAMES = (*MATCH, "--usernames-only")


@pytest.fixture(autouse=True)
def lists(own_folder):
    Path("left.csv").write_text(LEFT)
    Path("right.csv").write_text(RIGHT)


def pairs(path, decision="match"):
    table = read_table(path)
    return set(table.loc[table["decision"] == decision, ["left_id", "right_id"]].itertuples(index=False, name=None))


def decide(*rows, header="left_id,right_id,verdict"):
    Path("decided.csv").write_text("\n".join([header, *rows]))
    return "--decided", "decided.csv"


def test_values_are_cleaned_for_matching_and_shown_as_typed(mobius, tmp_path):
    mobius(*USERNAMES, "--out", "out.xlsx", "--unmatched", "rest.csv", "--keep", "Email")
    header, *rows = openpyxl.load_workbook("out.xlsx").active.iter_rows(values_only=True)
    assert " ".join(header) == (
        "left_id right_id left_username right_username left_email verdict weight probability decision why "
        "rivals pattern"
    )
    assert {row[:4] for row in rows if row[8] == "match"} == {
        ("007", "a", "@Zorblat", "zorblat#1234"),
        ("008", "b", "quillfen", "https://github.com/Quillfen"),
        ("011", "d", "=vexmorrow", "=vexmorrow"),
    }
    assert read_table("rest.csv").to_numpy().tolist() == [
        ["left", "4", "009", "N/A", "placeholder", "k@a.example"],
        ["left", "5", "010", "", "blank username", ""],
        ["right", "4", "c", "N/A", "placeholder", ""],
        ["right", "6", "e", "tundrip", "no likely partner", ""],
    ]
    assert {path.name for path in tmp_path.iterdir()} == {"left.csv", "right.csv", "out.xlsx", "rest.csv"}


def test_an_unmatched_row_shows_each_of_its_usernames(mobius):
    Path("left.csv").write_text("old,new\nmira.dev,@kai77\n,N/A\n-,kai\n")
    mobius(*MATCH, "--out", "o.csv", "--unmatched", "rest.csv", "--left-username", "old", "--left-username", "new")
    assert read_table("rest.csv")[["id", "username", "reason"]].to_numpy().tolist()[:3] == [
        ["2", "mira.dev | @kai77", "no likely partner"],
        ["3", "N/A", "placeholder"],
        ["4", "- | kai", "no likely partner"],
    ]


def test_a_key_settles_rows_whatever_their_usernames(mobius):
    summary = json.loads(mobius(*USERNAMES, "--out", "out.csv", "--same-if", "email=mail", "--json").stdout)
    assert pairs("out.csv") == {("007", "a"), ("008", "b"), ("009", "c"), ("011", "d")}
    assert (summary["matches"], summary["by_key"], summary["left"]["no_username"]) == (4, 1, 1)
    assert "a.example" not in Path("out.csv").read_text()


def test_a_key_that_two_members_share_settles_nothing_unless_many_to_one(mobius):
    Path("left.csv").write_text(LEFT + "012,-,k@a.example\n")
    assert "were not used" in mobius(*MATCH, "--out", "out.csv", "--same-if", "email=mail").stderr
    assert "c" not in dict(pairs("out.csv")).values()
    mobius(*MATCH, "--out", "out.csv", "--same-if", "email=mail", "--many-to-one")
    assert {("009", "c"), ("012", "c")} <= pairs("out.csv")


def test_verdicts_outrank_keys_and_the_model_and_are_carried_on(mobius):
    decided = decide("007,e,Yes,asked her", "009,c,NO,", "008,b,n,", "010,a,?,", header="left_id,right_id,verdict,note")
    mobius(*MATCH, "--out", "one.csv", "--same-if", "email=mail", *decided)
    mobius(*MATCH, "--out", "one.csv", "--same-if", "email=mail", "--decided", "one.csv")
    assert pairs("one.csv") == {("007", "e"), ("011", "d")}
    assert pairs("one.csv", "rejected") == {("009", "c"), ("008", "b")}
    table = read_table("one.csv").set_index(["left_id", "right_id"])
    assert table.index.is_unique
    assert table.loc[("007", "e"), ["verdict", "note"]].tolist() == ["yes", "asked her"]
    assert table.loc[("010", "a"), "verdict"] == "unsure"


def test_a_confirmed_link_frees_its_rival(mobius):
    Path("left.csv").write_text("id,username\n1,zorblat\n2,zorblat\n")
    Path("right.csv").write_text("id,username\na,zorblat\nb,tundrip\n")
    mobius(*MATCH, "--out", "out.csv")
    assert pairs("out.csv") == set()
    mobius(*MATCH, "--out", "out.csv", *decide("1,b,yes"))
    assert ("2", "a") in pairs("out.csv") | pairs("out.csv", "review")
    assert read_table("out.csv")["left_id"].tolist().count("1") == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["007,a,yes,", "008,b,,", "007,a,no,"], "rows 2, 4: the same pair has different verdicts"),
        (["007,a,yes,", "007,b,yes,"], "rows 2, 3: one left member is confirmed"),
        (["007,a,yes,", "008,a,yes,"], "rows 2, 3: one right member is confirmed"),
        (["007,a,x,"], "row 2: the verdict is not understood"),
    ],
)
def test_a_faulty_verdict_file_is_refused_with_its_rows(mobius, rows, message):
    result = mobius(
        *MATCH, "--out", "out.csv", *decide(*rows, header="left_id,right_id,verdict,left_username"), check=False
    )
    assert (result.returncode, Path("out.csv").exists()) == (1, False)
    assert message in result.stderr


def test_verdicts_follow_their_members_when_a_list_without_ids_is_sorted_anew(mobius):
    Path("left.csv").write_text("handle\nzorblat\nquillfen\n")
    mobius(*MATCH, "--out", "one.csv")
    write_table(read_table("one.csv").assign(verdict="yes"), "one.csv")
    Path("left.csv").write_text("handle\nquillfen\nzorblat\n")
    mobius(*MATCH, "--out", "two.csv", "--decided", "one.csv")
    assert pairs("two.csv") == {("3", "a"), ("2", "b")}
    assert set(read_table("two.csv")["verdict"]) == {"yes"}


@pytest.mark.parametrize("ids", [True, False])
def test_a_verdict_outlasts_a_rename_and_an_absence(mobius, ids):
    def run(left):
        Path("left.csv").write_text(left if ids else re.sub("(?m)^.*?,", "", left))
        mobius(*MATCH, "--out", "out.csv", "--decided", "out.csv")
        return (
            read_table("out.csv")
            .query("verdict == 'yes'")[["left_username", "right_id", "decision"]]
            .to_numpy()
            .tolist()
        )

    Path("out.csv").write_text(f"left_id,right_id,verdict\n{7 if ids else 2},e,yes\n")
    assert run(LEFT) == [["@Zorblat", "e", "match"]]
    assert run(LEFT.replace("007,@Zorblat,z@a.example\n", "")) == [["@Zorblat", "e", "absent"]]
    assert run(LEFT.replace("@Zorblat", "mossgrave")) == [["mossgrave", "e", "match"]]


def test_verdicts_on_other_lists_with_the_same_ids_are_refused(mobius):
    rows = [f"{left},{right},yes,mira{left},kai{right}" for left, right in (("007", "a"), ("008", "b"), ("011", "d"))]
    decided = decide(*rows, header="left_id,right_id,verdict,left_username,right_username")
    assert "names no member of these lists" in mobius(*MATCH, "--out", "o.csv", *decided, check=False).stderr


def test_an_unsure_link_is_not_accepted(mobius):
    mobius(*MATCH, "--out", "out.csv", "--same-if", "email=mail", *decide("007,a,unsure", "009,c,unsure"))
    assert pairs("out.csv", "review") == {("007", "a"), ("009", "c")}


def test_members_whose_numbers_differ_are_not_accepted(mobius):
    Path("left.csv").write_text("id,username,Card\n1,zorblat,17\n2,quillfen,018\n3,tundrip,\n")
    Path("right.csv").write_text("id,username,Card\na,zorblat,99\nb,mossgrave,18\nc,tundrip,20\n")
    mobius(*MATCH, "--out", "out.csv", "--same-if", "card")
    assert (pairs("out.csv"), pairs("out.csv", "review")) == ({("2", "b"), ("3", "c")}, {("1", "a")})
    assert read_table("out.csv")["why"].iloc[-1].endswith("; Card differs")


def test_a_list_against_itself_points_to_resolve(mobius):
    assert "mobius resolve left.csv" in mobius("match", "left.csv", "./left.csv", "--out", "o.csv", check=False).stderr
    Path("left.csv").write_text("id,old,new\n1,zorblat,tundrip\n2,tundrip,quillfen\n")
    mobius("match", "left.csv", "left.csv", "--out", "o.csv", "--left-username", "old", "--right-username", "new")
    assert pairs("o.csv") == {("2", "1")}


def test_a_workbook_opens_on_the_questions_with_their_rivals_named(mobius):
    Path("left.csv").write_text(LEFT + "012,zorblat,\n")
    mobius(*MATCH, "--out", "out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx").active
    table = read_table("out.xlsx")
    assert table[["right_id", "decision"]][:2].to_numpy().tolist() == [["a", "review"]] * 2
    assert re.fullmatch(r"zorblat \(left 012, \d+%\)", table.set_index("left_id")["rivals"]["007"])
    assert "%" in sheet.cell(2, table.columns.get_loc("probability") + 1).number_format


def test_the_summary_shows_each_role_with_an_example(mobius):
    assert re.search(r"\n +mail +email +K@A.example\n", mobius(*MATCH, "--out", "out.csv").stdout)


@pytest.mark.parametrize("outputs", [("--out", "mine.xlsx"), ("--out", "new.csv", "--unmatched", "mine.xlsx")])
@pytest.mark.parametrize("read", [(), ("007,a,no",)])
def test_verdicts_that_were_not_read_are_never_overwritten(mobius, outputs, read):
    write_table(pd.DataFrame({"left_id": ["007"], "right_id": ["a"], "Verdict": ["yes"]}), "mine.xlsx")
    before = Path("mine.xlsx").read_bytes()
    result = mobius(*MATCH, *outputs, *(decide(*read) if read else ()), check=False)
    assert "holds verdicts that this run has not read" in result.stderr
    assert Path("mine.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    ("left", "options", "message"),
    [
        ("", (), "left.csv is empty"),
        ("id,username\n", (), "left.csv is an empty list"),
        ("zorblat\nquillfen\n", (), "add a header row"),
        (LEFT, ("--left-id", "nr"), "no column 'nr'. Choose one of 'id', 'username', 'email'"),
        (LEFT, ("--keep", "town"), "No list has a column 'town'"),
        (LEFT, ("--same-if", "email="), "does not name two columns"),
        (LEFT, ("--precision", "99"), "not a share"),
        (LEFT, ("--unmatched", "right.csv"), "is also an input"),
        (LEFT, ("--unmatched", "./out.csv"), "both name"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(mobius, left, options, message):
    Path("left.csv").write_text(left)
    result = mobius(*MATCH, "--out", "out.csv", *options, check=False)
    assert (result.returncode, result.stderr.count("\n"), Path("out.csv").exists()) == (1, 1, False)
    assert message in result.stderr


def test_every_row_of_two_untidy_exports_is_matched_or_unmatched(mobius):
    old, new = write_exports(Path(), 300, seed=1)
    mobius("match", old, new, "--out", "out.xlsx", "--unmatched", "rest.xlsx", "--keep", "name")
    out, rest = read_table("out.xlsx"), read_table("rest.xlsx")
    accepted = out[out["decision"] == "match"]
    for side, path, column in (("left", old, "Member No"), ("right", new, "user_id")):
        reported = [*accepted[f"{side}_id"], *rest.loc[rest["side"] == side, "id"]]
        assert sorted(reported) == sorted(read_table(path, [column])[column])
    assert len(accepted) > 100
    assert accepted["probability"].astype(float).is_monotonic_decreasing


def test_true_verdicts_do_not_send_accepted_links_back_to_review(mobius):
    accounts = people(2000, seed=2).rename(columns={"identity": "id"})[["id", "username"]]
    write_table(accounts.groupby("id").nth(0)[:1700], "left.csv")
    write_table(accounts.groupby("id").nth(1)[300:], "right.csv")
    mobius(*MATCH, "--out", "one.csv")
    first = read_table("one.csv")
    asked = (first["decision"] == "review") & (first["probability"].astype(float) > 0.2)
    verdicts = (first["left_id"] == first["right_id"]).map({True: "yes", False: "no"})
    write_table(first.assign(verdict=verdicts.where(asked, "")), "one.csv")
    mobius(*MATCH, "--out", "two.csv", "--decided", "one.csv")
    assert sum(left == right for left, right in pairs("one.csv") - pairs("two.csv")) <= 5


def test_notes_are_carried_along_and_never_overwritten(mobius):
    mobius(*MATCH, "--out", "one.csv")
    first = read_table("one.csv")
    write_table(first.assign(asked="sent to " + first["left_id"]), "one.csv")
    assert "holds notes in 'asked'" in mobius(*MATCH, "--out", "one.csv", check=False).stderr
    mobius(*MATCH, "--out", "one.csv", "--decided", "one.csv")
    assert sorted(read_table("one.csv")["asked"]) == ["sent to 007", "sent to 008", "sent to 009", "sent to 011"]

    with Path("one.csv").open("a") as file:
        file.write("007,e,,,,,yes\n")  # which takes the noted link of 007 off the list
    before = Path("one.csv").read_bytes()
    assert "holds notes" in mobius(*MATCH, "--out", "one.csv", "--decided", "one.csv", check=False).stderr
    assert Path("one.csv").read_bytes() == before


def test_ids_that_a_program_wrote_as_floats_are_the_same_ids(mobius):
    Path("left.csv").write_text("id,username\n12,zorblat\n12.0,tundrip\n1.10,quillfen\n")
    result = mobius(*MATCH, "--out", "out.csv", *decide("12.0,c,Yes."))
    assert "left.csv has 3 rows. Those that share an id" in result.stdout
    assert pairs("out.csv") == {("12", "c"), ("1.10", "b")}


def test_a_key_that_is_left_out_of_a_later_round_is_missed(mobius):
    mobius(*MATCH, "--out", "one.csv", "--same-if", "email=mail")
    assert "links that --same-if settled" in mobius(*MATCH, "--out", "two.csv", "--decided", "one.csv").stderr
    assert "--same-if" not in mobius(*MATCH, "--out", "three.csv", "--decided", "two.csv").stderr


def test_a_remark_in_the_username_column_is_pointed_out(mobius):
    Path("left.csv").write_text(LEFT + "".join(f"{k},Lost it,\n" for k in range(20, 30)))
    assert "10 or more members share 'lost it'" in mobius(*MATCH, "--out", "out.csv").stderr


def test_a_second_file_of_verdicts_is_not_ignored(mobius):
    result = mobius(*MATCH, "--out", "out.csv", "--decided", "other.csv", *decide("007,a,no"), check=False)
    assert "--decided takes one file" in result.stderr


def test_the_summary_says_how_many_links_may_be_wrong_even_if_none_is(mobius):
    assert "Accepted links: 4. Expected to be wrong: less than 1." in mobius(*MATCH, "--out", "out.csv").stdout
