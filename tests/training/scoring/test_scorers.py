import pickle
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from faker import Faker

from training.matching import Records, match
from training.scoring.scorers import list_scorer
from training.synthetic import people
from training.text.letters import NameSets
from training.text.value_columns import read_values

STRANGERS = pd.concat(pd.read_csv(file, dtype=str) for file in sorted(Path(__file__).parent.glob("*strangers.csv")))


@pytest.fixture(scope="module")
def ordinary():
    """Two usernames of each of 300 people."""
    return [names[:2] for names in people(400, 3).groupby("identity")["username"].agg(list) if len(names) > 1][:300]


def links(model, left, right):
    """Each link's decision, by its members' first values. A member is a value or a list of them."""
    members = [[member] if isinstance(member, str) else member for member in (*left, *right)]
    rows = [(k, "username", value) for k, values in enumerate(members) for value in values]
    records = Records(
        np.repeat([0, 1], [len(left), len(right)]), pd.DataFrame(rows, columns=["member", "field", "value"])
    )
    found = match(model, records).links
    return {(members[row.first][0], members[row.second][0]): row.decision for row in found.itertuples()}


def accepted(found):
    return {pair for pair, decision in found.items() if decision == "match"}


def numbered(pattern, numbers):
    return [pattern.format(number) for number in numbers]


def test_no_pair_of_strangers_is_accepted_among_ordinary_members(model, ordinary):
    left, right = ([names[side] for names in ordinary[:200]] for side in (0, 1))
    for planted in (STRANGERS[start::3] for start in range(3)):
        found = accepted(links(model, [*planted["left"], *left], [*planted["right"], *right]))
        assert len(found) > 20
        assert not found & set(zip(planted["left"], planted["right"], strict=True))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (numbered("user{}", range(1, 301)), numbered("user{}", range(31, 331))),
        (numbered("mitglied_nr{}", range(1, 301)), numbered("mitglied_nr{}", range(31, 331))),
        (numbered("emp{}", range(10001, 10301)), numbered("emp{}", range(10151, 10451))),
        (numbered("w{}x", range(10007, 40000, 100)), numbered("w{}x", range(38507, 68500, 100))),
        (numbered("{}", range(106257001, 106258000, 7)), numbered("{}", range(106257351, 106258350, 7))),
    ],
)
def test_a_shared_numbering_links_the_identical_names_and_no_others(starter, left, right):
    assert links(starter, left, right) == {(name, name): "match" for name in set(left) & set(right)}


@pytest.mark.parametrize("numbers", [range(1, 1000), range(10000, 12000)])
def test_numbers_that_coincide_by_chance_are_only_offered(starter, numbers):
    left, right = (numbered("user{}", Random(seed).sample(numbers, 300)) for seed in (1, 2))
    assert links(starter, left, right) == {(name, name): "review" for name in set(left) & set(right)}


@pytest.mark.parametrize(("shift", "decision"), [(0, "match"), (100, "review")])
def test_other_values_tell_whether_two_full_runs_are_one_numbering(starter, ordinary, shift, decision):
    left, right = [[names[0]] for names in ordinary[:100]], [[names[1]] for names in ordinary[shift : shift + 100]]
    for k in range(60):
        left[k], right[k] = [f"user{k + 1}", *left[k]], [f"user{k + 1}", *right[k]]
    found = links(starter, left, right)
    assert {found.get((name, name)) for name in numbered("user{}", range(1, 61))} == {decision}


def test_surnames_with_years_match_themselves(model):
    names = [f"{name}{year}" for name in ("kim", "lee", "park", "choi", "jung", "kang") for year in range(1950, 2005)]
    names = Random(1).sample(names, 200)
    assert accepted(links(model, names, names)) == {(name, name) for name in names}


def test_an_identical_address_beats_the_same_name_elsewhere(model, ordinary):
    left, right = ([names[side] for names in ordinary[:50]] for side in (0, 1))
    found = links(model, ["quorbat@one.example", *left], ["quorbat@one.example", "quorbat@two.example", *right])
    assert found["quorbat@one.example", "quorbat@one.example"] == "match"


@pytest.mark.parametrize("locale", ["th_TH", "ru_RU", "ar_AA"])
def test_full_names_in_another_script_are_linked_without_their_relatives(starter, locale):
    faker = Faker(locale)
    faker.seed_instance(1)
    names = list(dict.fromkeys(f"{faker.first_name()} {faker.last_name()}" for _ in range(400)))
    found = accepted(links(starter, names[:300], names[100:]))
    assert all(left == right for left, right in found)
    assert len(found) > 180


def test_a_native_name_weighs_less_where_its_parts_are_common_and_a_scorer_can_be_sent_to_workers(starter):
    def weight(others):
        values = read_values(pd.Series(sorted(["李红梅", *others])))
        own = values.index[values["text"] == "李红梅"]
        members = NameSets(np.arange(len(values) + 2), np.array([*own, *values.index], np.int32))
        scorer = pickle.loads(pickle.dumps(list_scorer(starter, values, members, np.arange(members.size) % 2)))
        return scorer.weights(members, np.zeros(1, np.int32), own.to_numpy(np.int32) + 1)[0]

    characters = [chr(0x5000 + k) for k in range(50)]
    common = numbered("李{}", characters) + numbered("{}红梅", characters)
    assert weight(common) < 5 < 15 < weight(numbered("王{}", characters) + numbered("{}建国", characters))
