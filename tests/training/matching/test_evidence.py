import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.training.matching.invented_records import known, listed, pairs, precision_and_recall, records
from training.matching import match
from training.matching.blocking import equal_pairs
from training.matching.evidence.alignment import COLUMNS, alignments, name_words
from training.text.letters import NameSets, spell


@pytest.fixture(scope="module")
def crowd(rows):
    return rows[(rows["list"] < 2) & (rows["identity"] < 200)]


def link(starter, crowd, left, right):
    rows = pd.concat([listed([left], [right]), crowd])
    return (
        match(starter, records(rows), known=known((0, 1, "unsure"))).links.query("first == 0 and second == 1").iloc[0]
    )


@pytest.mark.parametrize(
    ("left", "right", "why"),
    [
        ("Ivan Searsby", "SEARSBY, Dr. Ivan (he/him) | Acme 🌸", "the same name"),
        ("Ivan Searsby", "Searsby Ivan", "the same name, written another way"),
        ("Ivan Searsby", "Иван Сирсби", None),
        ("Jörg Wendlemüller", "Joerg Wendlemueller", None),
        ("William Searsby", "Bill Searsby", "the names agree but for a short form or spelling"),
        ("Ivan Searsby", "I. Searsby", "the names agree as far as initials show"),
        ("Ivan Searsby", "Ivan Quill Searsby", "one name is part of the other"),
    ],
)
def test_names_as_people_write_them(starter, crowd, left, right, why):
    found = link(starter, crowd, {"name": left}, {"name": right})
    assert found["weight"] > (11 if why else 7)
    assert why in (None, found["why"])


def test_a_different_surname_counts_against(starter, crowd):
    def weight(name):
        return link(
            starter, crowd, {"username": "marta88", "name": "Marta Keller"}, {"username": "marta_x", "name": name}
        )

    other = weight("Marta Brandvold")
    assert other["weight"] < weight(None)["weight"] - 1
    assert other["why"].startswith("the same given name, but different surnames")


@pytest.mark.parametrize("other", ["John Wendlecrane", "Jane Brandson", "Wendlecrane, Peter"])
def test_relatives_and_namesakes_are_not_accepted(starter, crowd, other):
    rows = pd.concat([listed([{"name": "Jane Wendlecrane"}], [{"name": other}]), crowd])
    assert (0, 1) not in pairs(match(starter, records(rows)), "match")


def test_a_username_that_repeats_the_name_is_not_counted_twice(starter, crowd):
    name, username = {"name": "Peter Hall"}, {"username": "peterhall"}
    weights = [link(starter, crowd, member, member)["weight"] for member in (name, username, name | username)]
    assert weights[2] < max(weights[:2]) + 6 < sum(weights[:2])


@pytest.mark.parametrize("handle", [{"username": "isearsby"}, {"email": "searsby.i@quill.example"}])
def test_a_name_is_found_in_a_username_or_address(starter, crowd, handle):
    assert (0, 1) in pairs(
        match(starter, records(pd.concat([listed([{"name": "Ivan Searsby"}], [handle]), crowd]))), "match"
    )


def test_an_equal_address_links_unlike_names(starter, crowd):
    found = link(starter, crowd, *({"name": name, "email": "fq7@gmail.com"} for name in ("Ivan Searsby", "Night Owl")))
    assert found["weight"] > 25
    assert found["why"] == "the same address; different names"


def test_brackets_hold_an_alias_unless_many_names_carry_it(starter, crowd):
    def accepted(*names):
        rows = listed([{"name": name} for name in names], ["foxglimmer", {"name": "Mira Fen (Acme)"}])
        return {
            pair for pair in pairs(match(starter, records(pd.concat([rows, crowd]))), "match") if pair[0] < len(names)
        }

    assert accepted("Ivan Searsby (foxglimmer)") == {(0, 1)}
    assert accepted("Ivan Searsby (foxglimmer)", "Ada Quill (foxglimmer)", "Oswin Tarn (Acme)") == set()


def test_homophones_are_not_one_name(starter, crowd):
    weights = [link(starter, crowd, {"name": "许杰"}, {"name": name})["weight"] for name in ("许杰", "徐洁")]
    assert weights[1] < min(weights[0] - 4, 5)


@pytest.mark.parametrize("names", [lambda names: names.sample(frac=1, random_state=0).array, lambda _: ""])
def test_unrelated_or_blank_names_cost_nothing(starter, rows, names):
    two = rows[rows["list"] < 2]
    alone = precision_and_recall(two, match(starter, records(two, ["username"])).persons)
    junk = two.assign(name=names(two["name"]))
    assert precision_and_recall(two, match(starter, records(junk, ["username", "name"])).persons) == pytest.approx(
        alone, abs=0.01
    )


@pytest.mark.parametrize(
    ("name", "target", "first", "last", "left"),
    [
        ("ivan sears", "ivansears", 4, 4, 0),
        ("ivan sears", "isears99", 1, 4, 0),
        ("ivan sears", "sears.photo", 0, 4, 5),
        ("william sears", "bill sears", 3, 4, 0),
        ("jonathan müller", "jonathon mueller", 3, 3, 0),
        ("alexander searsby", "alex.searsx", 3, 2, 1),
        ("ann lee", "joanna", 0, 0, 6),
    ],
)
def test_alignment(starter, name, target, first, last, left):
    words = name_words(pd.Series([name], dtype="str"), 2, starter.arrays)
    found = alignments(
        words, spell([name, target]), NameSets(np.arange(3), np.int32([0, 1])), np.int32([0]), np.int32([1])
    )
    row = dict(zip(COLUMNS, found[0], strict=True))
    assert (row["first_word"], row["last_word"], row["letters_left"]) == (first, last, left)


@given(st.lists(st.integers(0, 6), max_size=30), st.integers(0, 30))
def test_equal_pairs_are_all_the_pairs_with_one_key(keys, split):
    every = {(a, b) for b in range(len(keys)) for a in range(b) if keys[a] == keys[b]}
    sides = (np.arange(len(keys)) >= split).astype(np.int64)
    assert set(zip(*equal_pairs(np.int64(keys)), strict=True)) == every
    assert set(zip(*equal_pairs(np.int64(keys), sides), strict=True)) == {(a, b) for a, b in every if a < split <= b}
