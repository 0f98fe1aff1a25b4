import math
from difflib import SequenceMatcher

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import LCSseq

from training.recipes.default.comparing import copying
from training.recipes.default.comparing.descriptions import BOUNDARY, FAMILY, GIVEN, ODDS, WORD
from training.recipes.default.evidence import NAMES
from training.recipes.default.scorer import Scorer
from training.text.letters import NameSets
from training.text.pairs import Pairs

FIRST = np.zeros(1, np.int32)
words = st.text("abne", min_size=1, max_size=14)


def compared(starter, one, other):
    pairs = Pairs.from_lists([one], [[other]])
    scorer, sets = Scorer.of_pairs(starter.arrays, pairs), NameSets.of(np.arange(2), pairs.comparisons()[:, 0])
    return dict(zip(NAMES, scorer.strongest(sets, FIRST, FIRST + 1).features[0].tolist(), strict=True))


def profile(starter, name):
    return Scorer.of_pairs(starter.arrays, Pairs.from_lists([name], [[name]])).profiles.values.astype(float)


def plain_copy_bits(name, source, own, theirs, within, across, skip):
    """The forward algorithm over every position."""
    size = len(source)
    targets = 0.75 * (theirs[:size, BOUNDARY] + 0.03) / (theirs[:size, BOUNDARY] + 0.03).sum()
    targets[0] += 0.25
    stays = [within + theirs[j + 1, BOUNDARY] * (across - within) for j in range(size - 1)] + [0]
    free, leaving, staying, off = 1.0, 0.0, {}, {}
    for i, letter in enumerate(name):
        begin = 0.02 + 0.4 * own[i, BOUNDARY] if i else 0.65
        enter = free * begin + leaving * copying.REENTER
        free = free * (1 - begin) + leaving * (1 - copying.REENTER - skip)
        flows = {
            j: own[i, ODDS]
            * (enter * targets[j] + staying.get(j - 1, 0) + skip * (off.get(j - 2, 0) + off.get(j - 3, 0) / 2))
            for j in range(size)
            if source[j] == letter
        }
        staying = {j: flow * stays[j] for j, flow in flows.items()}
        off = {j: flow * (1 - stays[j]) for j, flow in flows.items()}
        leaving = sum(off.values()) * (0.35 + 0.65 * own[i + 1, BOUNDARY])
    return math.log2(free + leaving)


def test_worked_comparison(starter):
    found = compared(starter, "blat.zorquin88", "thezorquinblat1988")
    expected = {
        "shorter_letters": 11, "shorter_digits": 2, "shorter_separators": 1, "shorter_left_letters": 0,
        "longer_left_letters": 3**0.5, "longer_left_before": 3**0.5, "longer_left_after": 0, "tile_length": 7,
        "second_tile_length": 4, "tiles_swapped": 1, "digit_run": 2, "same_initial": 0, "same_symbols": 0,
    }  # fmt: skip
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@given(words, words)
def test_tiles_and_subsequences_agree_with_libraries(starter, one, other):
    found = compared(starter, one, other)
    longest = SequenceMatcher(None, one, other, autojunk=False).find_longest_match().size
    assert found["tile_length"] in ((longest,) if longest > 2 else (0, 2) if longest == 2 else (0,))
    assert found["letters_missing"] ** 2 == pytest.approx(min(len(one), len(other)) - LCSseq.similarity(one, other))
    assert found["same_symbols"] == (one == other)


@given(words, words)
def test_copy_model_agrees_with_a_plain_forward_algorithm(starter, one, other):
    one, other = sorted([one, other], key=len)
    other += "e"
    found, own, theirs = compared(starter, one, other), profile(starter, one), profile(starter, other)
    expected = [plain_copy_bits(one, other, own, theirs, *habit) for habit in copying.HABITS]
    assert [found["copy_bits"], found["abbreviation_bits"]] == pytest.approx(expected, abs=0.01)


@given(*[st.text(min_size=1, max_size=30).filter(lambda name: name.strip())] * 2)
def test_any_two_names_give_finite_features_in_either_order(starter, one, other):
    found = compared(starter, one, other)
    assert np.isfinite(list(found.values())).all()
    assert found == pytest.approx(compared(starter, other, one))


def test_a_joined_name_is_split_into_its_kinds(starter):
    values = profile(starter, "susankowalskigardening")
    assert np.flatnonzero(values[:, BOUNDARY] > 0.5).tolist() == [0, 5, 13, 22]
    kinds = np.diff(values[[0, 5, 13, 22]][:, [GIVEN, FAMILY, WORD]], axis=0)
    assert kinds.argmax(axis=1).tolist() == [0, 1, 2]
