import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.errors import MobiusError
from training.text.pair_columns import pairs_of
from training.text.pairs import Pairs

typed = st.text("abAB1 \t\x1céÉe\u0301İΣ\u00a0名", min_size=1, max_size=8).filter(str.strip)


def listed(pairs):
    return [pairs.usernames(row) for row in range(len(pairs))]


def from_frame(candidates, priors):
    return pairs_of(pd.DataFrame({"candidate": candidates, "priors": priors}))


@pytest.fixture(params=[Pairs.from_lists, from_frame])
def build(request):
    return request.param


def test_names_are_made_canonical_and_priors_stay_a_multiset(build):
    pairs = build([" Jon", "Rene\u0301"], ["jon| JON ||jonny|", ["RENÉ"]])
    assert listed(pairs) == [("jon", ["jon", "jon", "jonny"]), ("rené", ["rené"])]
    assert sorted(pairs.names) == ["jon", "jonny", "rené"]


@given(st.lists(st.tuples(typed, st.lists(typed, min_size=1, max_size=3)), max_size=5))
def test_frames_and_lists_give_the_same_pairs(rows):
    candidates, priors = [row[0] for row in rows], [row[1] for row in rows]
    expected = listed(Pairs.from_lists(candidates, priors))
    assert listed(from_frame(candidates, priors)) == expected
    assert listed(from_frame(candidates, ["|".join(names) for names in priors])) == expected


def test_numbers_are_read_as_their_digits():
    assert listed(from_frame([1234.0, 77.0], [1234, 78])) == [("1234", ["1234"]), ("77", ["78"])]


def test_pairs_at_the_limits_are_accepted(build):
    assert listed(build(["a" * 100], [["b" * 100] * 1000])) == [("a" * 100, ["b" * 100] * 1000)]


@pytest.mark.parametrize(
    ("candidate", "priors", "fault"),
    [
        (" ", "jon", "no candidate"),
        ("jon", " | ", "no priors"),
        ("a" * 101, "jon", "a candidate of more than 100"),
        ("jon", "a" * 101, "a prior of more than 100"),
        ("jon", "a|" * 1001, "more than 1,000 priors"),
    ],
)
def test_a_faulty_pair_is_named(build, candidate, priors, fault):
    with pytest.raises(MobiusError, match=f" 2 has {fault}"):
        build(["ann", candidate, "bo"], ["ann|anne", priors, "bo"])


def test_missing_cells_and_columns_are_named():
    with pytest.raises(MobiusError, match="Row 2 has no priors"):
        from_frame(["ann", "bo"], ["anne", None])
    with pytest.raises(MobiusError, match="one column named priors"):
        pairs_of(pd.DataFrame({"candidate": ["ann"]}))


@pytest.mark.parametrize("rows", [slice(1, 3), np.array([1, 2]), np.array([False, True, True])])
def test_a_selection_holds_only_the_names_it_uses(rows):
    chosen = Pairs.from_lists(["a", "b", "c"], ["x|y", "z", "b|z|z"])[rows]
    assert listed(chosen) == [("b", ["z"]), ("c", ["b", "z", "z"])]
    assert sorted(chosen.names) == ["b", "c", "z"]
