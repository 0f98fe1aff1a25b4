import re
from collections import Counter
from functools import cache
from random import Random

import numpy as np
import pandas as pd
import pytest
from anyascii import anyascii
from hypothesis import given, settings
from hypothesis import strategies as st

from mobius import load_model
from training.matching.rules import find_rules
from training.synthetic import people

SIZE, SHARED = 300, 200


@cache
def invented():
    """Names, and usernames that their owners chose freely."""
    owners = people(2 * SIZE, seed=5).drop_duplicates("identity")
    return owners["name"].str.lower().tolist(), owners["username"].tolist()


def issued(make, names):
    """A login for each name, from its given name and surname, with a counter on collision."""
    taken, logins = Counter(), []
    for name in names:
        words = [re.sub("[^a-z]", "", word) for word in anyascii(name).split()]
        login = make(words[0], words[-1])
        taken[login] += 1
        logins.append(login + (str(taken[login]) if taken[login] > 1 else ""))
    return logins


def tables(left, right, sure=(), confirmed=False, fields=("name", "username")):
    """The arguments of `find_rules`. Members who are the same person stand at the same place in both lists."""
    lists = np.repeat([0, 1], [len(left), len(right)])
    values = pd.DataFrame({"member": range(len(lists)), "field": np.take(fields, lists), "text": [*left, *right]})
    first = np.array(sure, int)
    examples = pd.DataFrame({"first": first, "second": first + len(left), "confirmed": confirmed})
    return values.astype({"field": "str", "text": "str"}).assign(typed=lambda table: table["text"]), lists, examples


def overlapping(left, right, shared=SHARED, **options):
    return find_rules(*tables(left[:SIZE], right[:shared] + right[SIZE : 2 * SIZE - shared], **options))


def linked(evidence):
    return set(evidence.pairs.query(f"second - first == {SIZE}")["first"])


def five_and_two(given, surname):
    return surname[:5] + given[:2]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (five_and_two, "five letters of the surname, then two letters of the given name"),
        (lambda g, s: f"{g[0]}{s[:4]}01", 'the initial of the given name, four letters of the surname, then "01"'),
        (lambda g, s: f"{g}.{s}", 'the given name, ".", then the surname'),
        (
            lambda g, s: f"st-{s[-3:]}{g[:3]}",
            '"st-", the last three letters of the surname, then three letters of the given name',
        ),
        (lambda g, s: f"{s}_{g}"[:11], 'the surname, "_", then the given name, with the name cut to 11 characters'),
        (lambda g, s: f"{g[:3]}ext{s[:4]}", 'three letters of the given name, "ext", then four letters of the surname'),
        (
            lambda g, s: f"{s[:6]}{g[0]}{Random(g + s).randrange(1000):03}",
            "six letters of the surname, the initial of the given name, then a number",
        ),
        (
            lambda g, s: g[0] + Random(g + s).choice("abcdefgh") + s,
            "the initial of the given name, any letter, then the surname",
        ),
    ],
)
def test_a_rule_is_found_without_examples_and_put_into_words(make, words):
    names = invented()[0]
    evidence = overlapping(names, issued(make, names))
    assert [sentence.split(" are ", 1)[1] for sentence in evidence.sentences] == [words]
    assert len(linked(evidence)) >= 0.97 * SHARED


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda name: f"{name}_acme", 'the other username, then "_acme"'),
        (lambda name: name[:8], "eight characters of the other username"),
    ],
)
def test_a_rule_may_start_from_a_username(make, words):
    usernames = invented()[1]
    evidence = overlapping(usernames, [*map(make, usernames)], fields=("username", "email"))
    assert evidence.sentences == [f"99% of linked addresses are {words}"]
    assert len(linked(evidence)) == SHARED


@pytest.mark.parametrize("space", [" ", "."])
def test_names_may_come_as_usernames(space):
    names = invented()[0]
    left = [name.replace(" ", space) for name in names]
    assert len(linked(overlapping(left, issued(five_and_two, names), fields=("username", "username")))) >= 0.97 * SHARED


def test_mixed_rules_are_weighed_by_their_shares():
    names, free = invented()
    ruled = [issued(make, names) for make in (five_and_two, lambda g, s: f"u{g[:3]}{s[:3]}")]
    logins = [[ruled[0], ruled[0], ruled[1], free][k % 4][k] for k in range(len(names))]
    evidence = overlapping(names, logins, sure=range(3, SHARED, 8))
    assert [int(sentence[:2]) for sentence in evidence.sentences[:2]] == pytest.approx([50, 25], abs=6)
    assert linked(evidence) >= {k for k in range(SHARED) if k % 4 < 3}


def test_long_names_are_read_as_the_list_reads_them():
    names = invented()[0]
    odd = {"jörg müller": "mueller.jo", "anna van der berg": "vanderberg.an", "bo dahl-ek": "dahl.bo"}
    logins = issued(lambda g, s: f"{s}.{g[:2]}", names)
    assert linked(overlapping([*odd, *names[3:]], [*odd.values(), *logins[3:]])) >= {0, 1, 2}


def test_a_login_may_be_made_from_the_name_as_typed():
    names = invented()[0][:SIZE]
    values, lists, examples = tables(["ivan sears", *names[1:]], issued(five_and_two, ["ivan junior", *names[1:]]))
    values.loc[0, "typed"] = "Ivan Sears (Junior) 🌱"
    assert 0 in linked(find_rules(values, lists, examples))


def test_short_surnames_may_be_padded():
    names = invented()[0]
    assert len(linked(overlapping(names, issued(lambda g, s: f"{s[:5]:x<5}{g[:3]}", names)))) >= 0.97 * SHARED


def test_two_people_with_one_login_weigh_the_same_and_less_than_others():
    names = ["ivan zorblat", "ivy zorblatson", *invented()[0][2:]]
    pairs = overlapping(names, issued(five_and_two, names)).pairs
    twins = pairs.loc[pairs["first"] < 2, "weight"]
    assert len(twins) == 4 and twins.nunique() == 1
    assert twins.max() < pairs["weight"].median() - 3


def test_a_pair_that_breaks_the_rule_is_lowered():
    names = invented()[0]
    evidence = overlapping(names, issued(five_and_two, names))
    weights, rows = evidence.combined(np.array([SIZE, 0, 0]), np.array([0, SIZE + 1, 1]), np.full(3, 5.0))
    assert weights[0] > 10 and weights[1] < 0 and weights[2] == 5
    assert (rows >= 0).tolist() == [True, False, False]


def test_free_choices_are_no_rule():
    names, usernames = invented()
    assert overlapping(names, usernames, sure=range(0, SHARED, 2)).sentences == []
    assert overlapping(usernames, usernames, fields=("username", "username")).sentences == []


def test_keeping_ones_username_is_no_rule_though_a_site_cuts_the_longest():
    usernames = [name for name in invented()[1] if len(name) <= 12] * 2
    usernames[:SHARED:20] = [f"{name}_the_very_long" for name in usernames[:SHARED:20]]
    cut = [name[:15] for name in usernames[:SIZE]]
    assert find_rules(*tables(usernames[:SIZE], cut, fields=("username", "username"))).sentences == []


def test_strangers_under_one_rule_show_none():
    names = invented()[0]
    assert overlapping(names, issued(lambda g, s: g[:2] + s[:3], names), shared=0).sentences == []


def test_a_few_verdicts_show_a_rule_that_the_lists_alone_do_not():
    names = invented()[0]
    logins = issued(lambda g, s: g[:2] + s[:3], names)
    assert overlapping(names, logins, shared=6).sentences == []
    assert 5 in linked(overlapping(names, logins, shared=6, sure=range(5), confirmed=True))


def test_a_login_adds_nothing_to_its_owners_full_name():
    names = invented()[0][:SIZE]
    values, lists, examples = tables(names, issued(five_and_two, names))
    named = pd.concat([values, values[:SIZE].assign(member=range(SIZE, 2 * SIZE))])
    assert find_rules(named, lists, examples).sentences == []


@pytest.mark.parametrize("lists", [[0, 0, 0], [0, 1, 2]])
def test_a_rule_is_found_among_any_number_of_lists(lists):
    names = invented()[0][:SIZE]
    values, _, examples = tables(names, issued(five_and_two, names))
    if lists[2]:
        values = pd.concat([values, values[:SIZE].assign(member=range(2 * SIZE, 3 * SIZE))])
    evidence = find_rules(values, np.repeat(lists, SIZE), examples)
    assert len(evidence.sentences) == 1
    assert len(linked(evidence)) == SIZE * (2 if lists[2] else 1)


def test_one_person_may_have_a_login_by_each_rule():
    names = invented()[0][:SIZE]
    logins = issued(five_and_two, names) + issued(lambda g, s: f"{g[:3]}.{s[:4]}", names)
    assert len(find_rules(*tables(names, logins)).sentences) == 2


def test_the_order_of_rows_changes_nothing():
    names = invented()[0]
    values, lists, examples = tables(names, issued(five_and_two, names))
    found = [find_rules(rows, lists, examples) for rows in (values, values.sample(frac=1, random_state=0))]
    first, second = (evidence.pairs.sort_values(["first", "second"], ignore_index=True) for evidence in found)
    assert len(first) and first.equals(second)


def test_thousands_of_namesakes_are_not_paired():
    names = invented()[0] + ["ivan sears"] * 3000
    assert len(find_rules(*tables(names, issued(five_and_two, names))).pairs) < 2000


def test_match_accepts_what_a_rule_links_and_asks_about_twins():
    names = ["ivan zorblat", "ivy zorblatson", *invented()[0][2:SIZE]]
    left = pd.DataFrame({"id": range(SIZE), "name": names})
    right = pd.DataFrame({"id": range(SIZE), "username": issued(five_and_two, names)})[:SHARED]
    links = load_model("starter").match(left, right).astype({"left_id": int, "right_id": int})
    accepted = links[links["decision"] == "match"]
    assert (accepted["left_id"] == accepted["right_id"]).all() and len(accepted) >= 0.95 * SHARED
    assert accepted["why"].str.contains("five letters of the surname").all()
    assert links.loc[links["left_id"] < 2, "decision"].tolist() == ["review"] * 4


texts = st.lists(st.text("ab1 .-_\0ö李", min_size=1, max_size=80), max_size=4)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(texts, texts, st.sampled_from(["name", "username"]))
def test_any_text_is_read(left, right, field):
    assert np.isfinite(find_rules(*tables(left, right, fields=(field, "username"))).pairs["weight"]).all()
