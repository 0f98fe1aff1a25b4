import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from db.errors import MobiusError
from tests.training.matching.invented_records import known, listed, pairs, precision_and_recall, records
from training.matching import Records, match


@pytest.fixture(scope="module")
def two(rows):
    return rows[rows["list"] < 2].reset_index(drop=True)


@pytest.mark.parametrize(("fields", "least"), [(["username"], 0.6), (["username", "name"], 0.85)])
def test_accepted_links_are_right_and_one_to_one(starter, two, fields, least):
    found = match(starter, records(two, fields))
    precision, recall = precision_and_recall(two, found.persons)
    assert precision > 0.98
    assert recall > least
    assert np.bincount(found.persons).max() == 2
    assert found.links["probability"].is_monotonic_decreasing


def test_reordering_or_swapping_the_lists_changes_nothing(starter, two):
    def accepted(rows):
        return {frozenset(rows.index[list(pair)]) for pair in pairs(match(starter, records(rows)), "match")}

    assert accepted(two.sample(frac=1, random_state=0)) == accepted(two)
    assert accepted(two.assign(list=1 - two["list"])) == accepted(two)


def test_lists_of_strangers_give_almost_no_match(starter, two):
    strangers = two[(two["identity"] < 400) == (two["list"] == 0)]
    assert len(pairs(match(starter, records(strangers)), "match")) <= 2


def test_members_listed_twice_do_not_cast_doubt_on_the_rest(starter, two):
    twice = two[(two["identity"] < 150) & (two["list"] == 1)]
    once, doubled = (
        pairs(match(starter, records(rows, ["username"])), "match") for rows in (two, pd.concat([two, twice]))
    )
    assert not {two["identity"][first] for first, _ in doubled} & set(twice["identity"])
    assert len(doubled) > 0.65 * len(once)


def test_the_lists_say_what_is_common_in_them(starter, two):
    def weight(prefix):
        rows = pd.concat([listed(["vorqzminkal"], ["vorqzminkol"]), two.assign(username=prefix + two["username"])])
        links = match(starter, records(rows, ["username"]), known=known((0, 1, "unsure"))).links
        return links.query("first == 0 and second == 1")["weight"].item()

    assert weight("vorqzmin") < weight("") - 4


def test_the_usernames_that_agree_best_are_named(starter):
    names = ["quimmy", "zorblat_99", "tashken", "other", "aaa", "zor.blat"]
    values = pd.DataFrame({"member": [0, 0, 0, 1, 2, 2], "field": "username", "value": names})
    links = match(starter, Records(np.array([0, 1, 1]), values)).links
    assert links[["first", "second", "first_value", "second_value"]].to_numpy().tolist() == [[0, 2, 1, 5]]


def test_verdicts_settle_rivals(starter):
    rivals = records(listed(["kwimbertash"], ["kwimbertash", "kwimbertash"]))
    assert pairs(match(starter, rivals), "review") == {(0, 1), (0, 2)}
    assert pairs(match(starter, rivals, known=known((0, 1, "no"))), "match") == {(0, 2)}
    confirmed = match(starter, rivals, known=known((0, 1, "yes"), (0, 2, "kept")))
    assert confirmed.links.empty
    assert confirmed.persons[0] == confirmed.persons[1] != confirmed.persons[2]


def test_an_unsure_link_is_never_accepted(starter):
    found = match(starter, records(listed(["kwimbertash"], ["kwimbertash"])), known=known((0, 1, "unsure")))
    assert pairs(found, "review") == {(0, 1)}
    assert found.persons[0] != found.persons[1]


def test_many_to_one_offers_every_identical_name_beside_a_far_shorter_list(starter, two):
    rows = listed(["kwimbertash"] * 20 + two["username"][:400].tolist(), ["kwimbertash", "okapi9"])
    assert pairs(match(starter, records(rows), many_to_one=True)) >= {(k, 420) for k in range(20)}


@pytest.mark.parametrize("leftovers", [("marta.keller", "marta.brandvold"), ("tobiasfenwick", "tobias_oakley")])
def test_leftovers_are_not_paired_off(starter, two, leftovers):
    same = two.drop_duplicates("identity")["username"][:100].tolist()
    rows = listed([leftovers[0], "quillon", "zed77", *same], [leftovers[1], "okapi9", "brume", *same])
    accepted = pairs(match(starter, records(rows)), "match")
    assert (0, 103) not in accepted
    assert len(accepted) > 95


@settings(max_examples=25)
@given(
    st.sampled_from(["user{}", "kim{}", "emp10{:03}", "{}a", "s{:07}", "member_{}", "anna.{}", "李{}", None]),
    st.integers(1, 300),
    st.floats(0, 1),
)
def test_an_identical_and_unique_username_is_always_accepted_or_offered(starter, two, pattern, size, overlap):
    pool = [pattern.format(k) for k in range(1, 601)] if pattern else two["username"].unique().tolist()
    shift = round((size - 1) * (1 - overlap))
    found = match(starter, records(listed(pool[:size], pool[shift : shift + size])))
    identical = {(k, size + k - shift) for k in range(shift, size) if not found.faults[k]}
    assert len(identical) > 0.9 * (size - shift)
    assert identical <= pairs(found)


@pytest.mark.parametrize("right", [[], ["xyz"], ["N/A"], ["guest"]])
def test_no_link_gives_an_empty_table(starter, right):
    found = match(starter, records(listed(["abc", "guest"], right)))
    assert found.links.empty
    assert len(set(found.persons)) == 2 + len(right)
    assert found.faults[:2].tolist() == ["", "placeholder"]


def test_a_precision_of_one_is_refused(starter):
    with pytest.raises(MobiusError, match="between 0 and 1"):
        match(starter, records(listed(["abc"], ["abc"])), precision=1)
