import pandas as pd
import pytest

from db.errors import MobiusError
from mobius import load_model
from training.synthetic import people
from training.text.pairs import MAX_PRIORS


@pytest.fixture(scope="module")
def model():
    return load_model("starter")


def links(table):
    return set(zip(table["left_id"], table["right_id"], strict=True))


def test_several_columns_and_several_rows_with_one_id_are_one_owner(model):
    left = pd.DataFrame({"id": [1, 1, 2], "old": ["tundrip", None, "-"], "new": [None, "zorblat", "quillfen"]})
    right = pd.DataFrame({"Screen name": ["Quillfen", "@zorblat"]}, index=["q", "z"])
    table = model.match(left, right, left_username=["old", "new"])
    assert links(table) == {(1, "z"), (2, "q")}
    assert set(table["left_username"]) == {"zorblat", "quillfen"}


def test_rows_without_an_id_are_not_one_owner(model):
    left = pd.DataFrame({"id": ["", "", "N/A"], "username": ["zorblat", "quillfen", "tundrip"]})
    table = model.match(left, left.assign(id=list("abc")))
    assert links(table) == {("row 0", "a"), ("row 1", "b"), ("row 2", "c")}


def test_a_column_that_groups_members_is_not_taken_for_their_id(model):
    left = pd.DataFrame({"Team ID": [5, 5], "login": ["zorblat", "quillfen"]})
    assert links(model.match(left, left)) == {(0, 0), (1, 1)}


def test_many_to_one_links_each_of_a_persons_rows(model):
    left = pd.DataFrame({"username": ["zorblatquux", "ZorblatQuux", "quillfen"]})
    table = model.match(left, left[1:], many_to_one=True)
    assert links(table[table["decision"] == "match"]) == {(0, 1), (1, 1), (2, 2)}


def test_lists_of_one_row_link_only_if_alike(model):
    one = pd.DataFrame({"username": ["zorblatquux"]})
    assert links(model.match(one, one)) == {(0, 0)}
    assert model.match(one, pd.DataFrame({"username": ["mira.dev"]})).empty
    assert model.match(one.assign(username="deleted"), one.assign(username="deleted")).empty


def test_the_order_of_the_rows_changes_nothing(model):
    accounts = people(200, seed=2).rename(columns={"identity": "id"})
    first = ~accounts["id"].duplicated()
    left, right = accounts[first], accounts[~first]
    shuffled = model.match(left.sample(frac=1, random_state=0), right.sample(frac=1, random_state=1))
    pd.testing.assert_frame_equal(model.match(left, right), shuffled)


def test_usernames_per_id_limit(model):
    left = pd.DataFrame({"id": 1, "username": [f"zorblat{k}" for k in range(MAX_PRIORS + 1)]})
    right = pd.DataFrame({"username": ["zorblat7"]})
    assert links(model.match(left[1:], right)) == {(1, 0)}
    with pytest.raises(MobiusError, match="more than 1,000 usernames"):
        model.match(left, right)


def test_ids_that_a_spreadsheet_rounded_are_not_one_owner(model):
    left = pd.DataFrame({"id": "8.12346E+17", "username": ["zorblat", "quillfen"]})
    assert links(model.match(left, left.assign(id=["a", "b"]))) == {("row 0", "a"), ("row 1", "b")}


@pytest.mark.parametrize("filler", ["000-000-0000", "noemail@club.example", "4.47912E+11"])
def test_a_filler_for_a_key_settles_nothing(model, filler):
    left, right = (pd.DataFrame({"username": [name], "key": filler}) for name in ("-", "quillfen"))
    assert model.match(left, right, same_if="key").empty


def test_columns_may_be_numbers(model):
    members = pd.DataFrame([["z", "zorblat"]])
    table = model.match(members, members, left_id=0, left_username=1, right_id=0, right_username=[1])
    assert links(table) == {("z", "z")}


def test_a_question_in_a_form_is_a_heading(model):
    form = pd.DataFrame({"Timestamp": ["1/2/2024"], "What is your Discord username?": ["zorblat"]})
    assert links(model.match(form, form)) == {(0, 0)}
