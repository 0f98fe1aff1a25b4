import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.text.letters import ALPHABET, LONGEST, NameSets, spell


def texts(letters):
    return "".join(ALPHABET[symbol] for symbol in letters.symbols).split("$")[:-1]


@pytest.mark.parametrize(
    ("name", "text", "breaks"),
    [("zor.blat88x", "zorblat88x", [3, 7, 9]), ("_zor__blat_", "zorblat", [3]), ("зор_блат", "zorblat", [3])],
)
def test_separators_become_breaks(name, text, breaks):
    letters = spell([name])
    assert texts(letters) == [text]
    assert letters.breaks[0] == sum(1 << at for at in breaks)


@given(st.lists(st.from_regex(r"[._-]?[a-z0-9][a-z0-9._-]{0,90}", fullmatch=True), min_size=1, max_size=5))
def test_names_keep_their_first_letters_and_digits(names):
    assert texts(spell(names)) == [re.sub("[._-]", "", name)[:LONGEST] for name in names]


@given(st.lists(st.text(min_size=1, max_size=100), min_size=1, max_size=5))
def test_no_name_is_spelled_as_nothing(names):
    assert [0 < len(text) <= LONGEST for text in texts(spell(names))] == [True] * len(names)


def test_owners_can_be_chosen_and_joined():
    owners = NameSets.of(np.array([1, 0, 1, 2]), np.array([9, 5, 7, 3]))
    both = owners.chosen(np.array([2, 1])).joined(owners)
    assert both.numbers().tolist() == [0, 1, 1, 2, 3, 3, 4]
    assert both.names.tolist() == [3, 7, 9, 5, 7, 9, 3]
