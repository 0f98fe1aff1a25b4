"""Bringing a result up to date from its own verdicts."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from mobius import load_model
from mobius.lists.results import questions, split, updated
from mobius.lists.results.grouping import Groups, regrouped
from mobius.lists.results.result_files import result_of

LEFT = pd.DataFrame({"id": ["1", "2", "3"], "username": ["zorblat", "Zorblat", "quillfen"]})
RIGHT = pd.DataFrame({"id": ["a", "b"], "username": ["zorblat", "quillfen"]})


@pytest.fixture(scope="module")
def model():
    return load_model("starter")


def answered(result, row, verdict):
    return replace(
        result, links=result.links.assign(verdict=result.links["verdict"].mask(result.links.index == row, verdict))
    )


def test_a_yes_closes_its_rivals(model):
    result = result_of({"links": model.match(LEFT, RIGHT)}, "links")
    asked = questions(result)
    assert asked["right_id"].tolist() == ["a", "a"]
    result = answered(result, asked.index[0], "yes")
    assert questions(result).empty
    links = updated(result).links
    assert set(links["left_id"] + links["decision"]) == {f"{asked['left_id'].iloc[0]}match", "3match"}


def test_a_split_rebuilds_people_and_changes(model):
    found = model.resolve({"forum": LEFT[1:], "chat": RIGHT, "wiki": RIGHT[1:]})
    result = result_of({name: getattr(found, name) for name in ("people", "members", "review", "changes")}, "people")
    after = updated(split(result, np.flatnonzero(result.members["list"] == "wiki")))
    assert sorted(after.people["accounts"]) == [1, 2, 2]
    assert after.changes[["change", "list"]].to_numpy().tolist() == [["split", "wiki"]]
    assert set(found.people["person"]) < set(after.people["person"])
    assert after.links["verdict"].tolist() == ["no", "no"]


def test_a_divided_person_breaks_at_its_weakest_link():
    evidence = pd.DataFrame({"first": [0, 1, 2], "second": [1, 2, 3], "probability": [0.99, 0.8, 0.95]})
    verdicts = pd.DataFrame({"first": [0], "second": [3], "verdict": ["no"]})
    assert pd.factorize(regrouped(np.zeros(4, int), evidence, verdicts))[0].tolist() == [0, 0, 1, 1]


MEMBER = st.integers(0, 7)


@given(
    st.lists(st.integers(0, 2), min_size=8, max_size=8), st.lists(st.tuples(MEMBER, MEMBER, st.booleans()), max_size=6)
)
def test_verdicts_hold_and_untouched_people_stay(persons, answers):
    confirmed = Groups(())
    for first, second, same in answers:
        confirmed.join(first, second if same else first)
    assume(all(same or confirmed.of(first) != confirmed.of(second) for first, second, same in answers))
    verdicts = pd.DataFrame(answers, columns=["first", "second", "same"], dtype=int)
    verdicts["verdict"] = np.where(verdicts["same"], "yes", "no")
    found = regrouped(np.array(persons), verdicts[:0].assign(probability=0.0), verdicts)
    assert all((found[first] == found[second]) == same for first, second, same in answers)
    touched = {persons[member] for *pair, _ in answers for member in pair}
    for member in (member for member in range(8) if persons[member] not in touched):
        assert (found == found[member]).tolist() == [person == persons[member] for person in persons]
