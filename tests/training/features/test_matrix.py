import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from db.errors import MobiusError
from tests.training.features import oracle
from training.features.behaviours.language import LANGUAGES
from training.features.catalog import BEHAVIOURS, NAMES
from training.features.lexicon import installed_lexicon
from training.features.matrix import CHUNK, feature_matrix, features
from training.text.pairs import Pairs, canonical
from training.text.strings import Strings

names = st.one_of(
    st.text("ab", min_size=1, max_size=12),
    st.text("aehnrst._1", min_size=1, max_size=20),
    st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=8).map(canonical).filter(bool),
)


def values(candidate, priors="x"):
    return dict(zip(NAMES, features(installed_lexicon(), Pairs.from_lists([candidate], [priors]))[0], strict=True))


def assert_as_oracle(pairs):
    found = features(installed_lexicon(), pairs)
    for row in range(len(pairs)):
        expected = oracle.features(*pairs.usernames(row))
        assert expected.keys() == set(NAMES)
        np.testing.assert_allclose(found[row], [expected[name] for name in NAMES], rtol=1e-4, atol=1e-5)


def test_the_catalog_adds_up_as_the_paper_does():
    behaviours = list(BEHAVIOURS.values())
    assert len(NAMES) == 414
    assert {behaviour: behaviours.count(behaviour) for behaviour in behaviours} == {
        "same username": 2,
        "username length": 7,
        "unique usernames": 1,
        "limited vocabulary": 6,
        "limited alphabet": 6,
        "typing patterns": 180,
        "language patterns": 6,
        "personal information": 156,
        "username randomness": 6,
        "username modification": 40,
        "similar usernames": 3,
        "observation likelihood": 1,
    }


@pytest.mark.parametrize(
    ("candidate", "priors", "feature", "expected"),
    [
        ("mark.brown2008", "mark.brown", "common_substring_max", 10),
        ("mark.brown2008", "mark.brown", "common_substring_normalised_max", 10 / 14),
        ("isears", "ivan.sears", "common_subsequence_max", 6),
        ("b3th.smith", "beth.smith", "edit_distance_min", 1),
        ("nametag", "gateman", "letters_jensen_shannon", 0),
        ("nametag", "gateman", "letters_cosine", 1),
        ("nametag", "gateman", "letters_jaccard_distance", 0),
        ("kalambo", "x", "candidate_letter_a_share", 2 / 7),
        ("jon", "jon|jon|jonny", "candidate_count_in_priors", 2),
        ("jon", "jon|jon|jonny", "priors_uniqueness", 2 / 3),
        ("jon", "jon|jon|jonny", "priors_length_std", math.sqrt(8 / 9)),
        ("jon", "jonny", "priors_length_std", 0),
        ("jon", "a|ab|abcd|abcdefgh", "priors_length_median", 3),
        ("jooon", "jon", "time_warping_min", 0),
        ("aabb", "x", "candidate_letter_entropy", 1),
        ("catcat_dog", "x", "candidate_dictionary_words", 2),
        ("qwer", "x", "candidate_qwerty_distance_metres", 3 * 0.018),
        ("qa", "x", "candidate_qwerty_distance_metres", math.hypot(1, 0.25) * 0.018),
        ("dej", "x", "candidate_qwerty_same_finger_share", 1 / 2),
        ("5t6y", "x", "candidate_qwerty_same_hand_share", 2 / 3),
        ("aoeusnth", "x", "candidate_dvorak_home_row_share", 1),
        ("_-", "x", "candidate_qwerty_right_little_share", 1),
        ("жук", "zhuk", "letters_cosine", 1),
        ("жук", "zhuk", "edit_distance_min", 4),
        ("🔥", "x", "candidate_distinct_letters", 0),
        ("2008", "x", "candidate_language", 0),
    ],
)
def test_worked_values(candidate, priors, feature, expected):
    assert values(candidate, priors)[feature] == pytest.approx(expected)


def test_smoothing_makes_an_unseen_suffix_possible_and_likelier_than_noise():
    near, far = (values(name, "test|testing")["kneser_ney_log_likelihood"] for name in ("test12", "qzxv12"))
    assert -math.inf < far < near < 0


@given(st.lists(names, min_size=1, max_size=5), st.text("^abest", min_size=5, max_size=5))
def test_kneser_ney_probabilities_sum_to_one(priors, context):
    probability = oracle.kneser_ney(priors)
    for seen in (context, oracle.six_grams(priors[0])[-1][:5]):
        assert sum(probability(seen, symbol) for symbol in oracle.SYMBOLS) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("the_thoughtful_knight", "en"),
        ("schmetterlingsflügel", "de"),
        ("szczęśliwy.chrząszcz", "pl"),
        ("hyvää_yötä_ystävä", "fi"),
        ("καλημέρα.φίλοι", "el"),
        ("raudteejaam_ööbik_lõbus", "et"),
    ],
)
def test_language_is_detected(name, language):
    assert values(name)["candidate_language"] == LANGUAGES.index(language) + 1


@pytest.mark.parametrize("odd", ["2008", "_", "x", "名", "жук", "🔥", "\0", "\ud800", "a b", "ﷺ" * 100])
def test_odd_names_have_finite_values(odd):
    pairs = Pairs.from_lists([odd, odd, "jon"], [[odd], ["jon"], [odd, odd]])
    assert np.isfinite(features(installed_lexicon(), pairs)).all()


@given(st.lists(st.tuples(names, st.lists(names, min_size=1, max_size=9)), min_size=1, max_size=4))
def test_kernels_agree_with_the_oracle(rows):
    assert_as_oracle(Pairs.from_lists(*zip(*rows, strict=True)))


def test_kernels_agree_with_the_oracle_at_the_limits():
    draw = random.Random(0)
    short = ["".join(draw.choices("abet1", k=draw.randint(1, 9))) for _ in range(1000)]
    long = ["a" * 100, "b" * 100, "".join(draw.choices("qzxj0", k=100)), "щ" * 100]
    assert_as_oracle(Pairs.from_lists([*long, "abet", "z"], [long, long, ["q"], ["b" * 100] * 3, short, long]))


def test_kernels_agree_with_the_oracle_on_both_sides_of_what_fits_a_bit_mask():
    repeated = ["xcatcats", "ycatcats", "zcatcats", "catcats", "catcats", "catcats", "catcats"]
    priors = [[*repeated, "t" * length] for length in (1, 2, 3, 4, 5)]
    assert {sum(len(name) + 1 for name in names) for names in priors} >= {63, 64}
    assert_as_oracle(Pairs.from_lists(["catcatst"] * len(priors), priors))


def test_repeated_entries_in_names_count_as_the_same_username():
    assert_as_oracle(
        Pairs(Strings.of(["jon", "jon", "jon", "jan"]), np.int32([0]), np.int64([0, 3]), np.int32([1, 2, 3]))
    )


def test_a_name_past_the_limit_never_reaches_a_kernel():
    with pytest.raises(MobiusError, match="more than 100"):
        features(installed_lexicon(), Pairs(Strings.of(["a" * 101]), np.int32([0]), np.int64([0, 1]), np.int32([0])))


def test_values_do_not_depend_on_the_other_pairs():
    count = 2 * CHUNK + 7
    pairs = Pairs.from_lists(
        [f"jon{k}" for k in range(count)], [[f"j{k * k}", "jön"] * (k % 3 + 1) for k in range(count)]
    )
    whole = feature_matrix(installed_lexicon(), pairs)
    for row in (0, CHUNK - 1, CHUNK, count - 1):
        assert (whole[row] == features(installed_lexicon(), pairs[row : row + 1])[0]).all()
