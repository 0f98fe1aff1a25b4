import numpy as np
import pandas as pd
import pytest

from tests.training.matching.invented_records import known, listed, pairs, precision_and_recall, records
from training.matching import match, resolve


def groups(rows, persons):
    return set(map(frozenset, rows.index.groupby(persons).values()))


def among(rows, *lists):
    """Some members first, in their lists, and then a crowd of others."""
    return pd.concat([listed(*lists), rows[rows["list"] < len(lists)]], ignore_index=True)


@pytest.mark.parametrize("lists", [5, 1], ids=["five lists", "one list with duplicates"])
def test_persons_are_found(starter, rows, lists):
    found = resolve(starter, records(rows.assign(list=rows["list"] % lists)))
    precision, recall = precision_and_recall(rows, found.persons)
    assert precision > 0.975
    assert recall > 0.88
    questions = found.links[found.links["decision"] == "review"]
    assert (found.persons[questions["first"]] != found.persons[questions["second"]]).all()


def test_the_order_of_rows_and_of_lists_changes_no_grouping(starter, rows):
    shuffled = rows.sample(frac=1, random_state=1).assign(list=lambda frame: (3 * frame["list"] + 2) % 5)
    assert groups(shuffled, resolve(starter, records(shuffled)).persons) == groups(
        rows, resolve(starter, records(rows)).persons
    )


def test_on_two_lists_it_agrees_with_match(starter, rows):
    two = records(rows[rows["list"] < 2])
    matched, resolved = pairs(match(starter, two), "match"), pairs(resolve(starter, two), "match")
    assert len(matched & resolved) >= 0.985 * max(len(matched), len(resolved))


def test_a_list_of_different_people_stays_apart(starter, rows):
    people = rows.drop_duplicates("identity").assign(list=0)
    assert len(set(resolve(starter, records(people)).persons)) >= len(people) - 1


@pytest.mark.parametrize("field", [{"email": "quillon@wendle.example"}, {"name": "Quillon Wendlecrane"}])
def test_a_value_that_a_dozen_strangers_share_joins_none(starter, rows, field):
    """The list is full of true duplicates, so that joining is the likelier guess."""
    strangers = rows.drop_duplicates("identity")[:12]
    one = pd.concat([strangers.assign(**field), rows[~rows["identity"].isin(strangers["identity"])]]).assign(list=0)
    assert len(set(resolve(starter, records(one)).persons[:12])) == 12


def test_a_household_that_shares_an_address_is_not_one_person(starter, rows):
    couple = [{"name": f"{given} Wendlecrane", "email": "home42@wendle.example"} for given in ("Martha", "George")]
    persons = resolve(starter, records(among(rows, couple))).persons
    assert persons[0] != persons[1]


def test_an_initial_does_not_chain_two_people(starter, rows):
    names = [{"name": f"{given} Wendlecrane"} for given in ("Jane", "J.", "John")]
    persons = resolve(starter, records(among(rows, *([name] for name in names)))).persons
    assert persons[0] != persons[2]


def test_evidence_flows_between_lists(starter, rows):
    """The third account has the given name of one of a person's accounts, and the username of the other."""
    accounts = (
        [{"name": "Marta Keller", "email": "mk@quill.example"}],
        [{"username": "foxglove", "email": "mk@quill.example"}],
    )
    third = [{"name": "Marta", "username": "foxglove88"}]

    def weight(*lists):
        links = resolve(starter, records(among(rows, *lists)), known=known((1, 2, "unsure"))).links
        return links[(links["first"] < 3) & (links["second"] < 3) & (links["decision"] == "review")]["weight"].max()

    assert weight(*accounts, third) > weight([{"name": "Oswin Tarn"}], accounts[1], third) + 2


@pytest.mark.parametrize("others", [[], [(0, 1, "kept"), (1, 2, "kept")], [(0, 1, "yes")]])
def test_a_no_keeps_two_members_apart_even_through_a_third(starter, others):
    same = records(listed(*[["kwimbertash"]] * 3))
    assert len(set(resolve(starter, same).persons)) == 1
    found = resolve(starter, same, known=known((0, 2, "no"), *others))
    assert found.persons[0] != found.persons[2]
    assert (0, 2) not in pairs(found)


def test_members_without_values_can_be_joined_by_a_verdict(starter):
    found = resolve(starter, records(listed(["N/A", "-"], ["guest"])), known=known((0, 2, "yes")))
    assert found.persons[0] == found.persons[2] != found.persons[1]


def test_thousands_of_identical_names_join_no_one(starter):
    found = resolve(starter, records(listed([{"name": "Quillon Wendlecrane"}] * 3000)))
    assert np.bincount(found.persons).max() == 1
    assert len(found.links) < 3000
