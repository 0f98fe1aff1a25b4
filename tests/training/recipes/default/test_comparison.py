import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.training.recipes.default import plain_features as plain
from training.recipes.default.comparing.descriptions import BOUNDARY, FAMILY, GIVEN, WORD, profiles
from training.recipes.default.comparing.population import Population, ngrams, table
from training.recipes.default.evidence import COMPARED, NAMES, evidence
from training.text.letters import NameSets, spell

FIRST = np.zeros(1, np.int32)
PIECES = ["ana", "miller", "m", "the", "zorb", "z0rb", "lat", "garden", "ab", "1987", "1992", "87", ".", " ", "_"]
CROWD = [
    [PIECES[k % 9] + PIECES[k % 7], PIECES[k % 5] + PIECES[k % 12], PIECES[k % 9] + PIECES[k % 7]][: 1 + k % 3]
    for k in range(150)
]
COUNTS = plain.Counts(CROWD)
names = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).filter(lambda name: name.strip(" ._"))


def name_sets(people):
    distinct = sorted({name for owned in people for name in owned})
    owners, numbers = np.array([(k, distinct.index(name)) for k, owned in enumerate(people) for name in owned]).T
    return spell(distinct), NameSets.of(owners, numbers)


@pytest.fixture(scope="module")
def crowd():
    return Population(table(ngrams(*name_sets(CROWD), 0)), 127, 3)


def compared(starter, crowd, first, second):
    letters, sets = name_sets([first, second])
    rows = evidence(profiles(starter.arrays, letters, crowd), sets, FIRST, FIRST + 1).features
    return [dict(zip(NAMES, row, strict=True)) for row in rows.tolist()]


def test_worked_comparison(starter, crowd):
    (found,) = compared(starter, crowd, ["blat.zorquin88"], ["thezorquinblat1988"])
    expected = {
        "shorter_letters": 11, "shorter_digits": 2, "shorter_separators": 1, "shorter_left_letters": 0,
        "longer_left_letters": 3**0.5, "longer_left_before": 3**0.5, "longer_left_after": 0, "tile_length": 7,
        "second_tile_length": 4, "tiles_swapped": 1, "digit_run": 2, "same_initial": 0, "same_symbols": 0,
    }  # fmt: skip
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@given(names, names)
@example("ana1987", "ana miller1992")
@example("z0rb.lat", "latthe_zorb")
@example("mlat", "miller.lat")
@example("ana.m", "ana.m")
def test_every_feature_agrees_with_its_plain_definition(starter, crowd, one, other):
    (found,) = compared(starter, crowd, [one], [other])
    read = [plain.Name.read(starter.arrays, COUNTS, name) for name in (one, other)]
    orders = [(a, b) for a, b in (read, read[::-1]) if len(a.text) <= len(b.text)]
    expected = [plain.features(COUNTS, *order) for order in orders]
    wrong = [{n: (found[n], row[n]) for n in COMPARED if not abs(found[n] - row[n]) < 0.04} for row in expected]
    assert min(wrong, key=len) == {}


def test_the_context_describes_the_population_and_the_two_sets(starter, crowd):
    rows = compared(starter, crowd, ["ana", "ana", "lat"], ["ana", "m", "m", "zorb"])
    context = {"owners_trained": 7, "owners_listed": 2, "fewer_names": 1 / 2, "more_names": 1 / 3, "accounts": 2 / 7}
    assert [{name: row[name] for name in context} for row in rows] == [pytest.approx(context)] * 6
    assert [1 / row["uses"] for row in rows] == pytest.approx([2, 3, 2, 1, 2, 1])


@given(*[st.text(min_size=1, max_size=70).filter(lambda name: name.strip())] * 2)
def test_any_two_names_give_finite_features_in_either_order(starter, crowd, one, other):
    (found,) = compared(starter, crowd, [one], [other])
    assert np.isfinite(list(found.values())).all()
    assert [found] == [pytest.approx(row) for row in compared(starter, crowd, [other], [one])]


def test_a_joined_name_is_split_into_its_kinds(starter, crowd):
    values = profiles(starter.arrays, spell(["susankowalskigardening"]), crowd).values
    assert np.flatnonzero(values[:, BOUNDARY] > 0.5).tolist() == [0, 5, 13, 22]
    kinds = np.diff(values[[0, 5, 13, 22]][:, [GIVEN, FAMILY, WORD]], axis=0)
    assert kinds.argmax(axis=1).tolist() == [0, 1, 2]
