import numpy as np

from training.synthetic import people
from training.text.letters import NameSets, spell
from training.text.neighbours import similar_sets
from training.text.ngram_index import BUDGET


def nearest(left, right, size):
    lefts, rights = (NameSets.of(np.arange(len(side)), np.arange(len(side))) for side in (left, right))
    rows, columns = similar_sets(spell(left + right), lefts, rights._replace(names=rights.names + len(left)), size)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def test_a_shared_rare_ngram_is_found_among_thousands():
    crowd = people(1500, 1)["username"].tolist()
    found = nearest(["the_zorblat", "q", *crowd[:2000]], ["zorblat.88", "q", *crowd[2000:]], 2)
    assert found == sorted(set(found))
    assert {(0, 0), (1, 1)} <= set(found)
    assert len(found) <= 2 * (len(crowd) + 4)


def test_swapped_words_are_found_among_names_that_share_either():
    crowd = [f"{word}{letter}" for word in ("marrow", "fennel") for letter in "abcdefg"]
    assert (0, 0) in nearest(["marrow.fennel", *crowd], ["fennel_marrow7", *crowd], 1)


def test_an_initial_picks_its_name_among_many_who_share_the_surname():
    crowd = [f"{given}.zorblat" for given in ("al", "bo", "cy", "ed", "jo", "li", "mo", "vi")]
    assert nearest(["kzorblat6"], ["kerstin.zorblat", *crowd * 7], 1) == [(0, 0)]


def test_names_with_nothing_in_common_are_not_paired():
    assert nearest(["abc"], ["xyz"], 5) == []


def test_a_name_commoner_than_the_budget_still_finds_its_like():
    assert len(nearest(["guest"], ["guest"] * (BUDGET + 50), 3)) == 3
