import numpy as np
import pandas as pd
import pytest

from training.matching.feedback import pattern_shifts, question_order, relearned


def table(*groups):
    """Unrelated links, from groups of (count, probability, pattern, verdict)."""
    rows = [row for count, *row in groups for _ in range(count)]
    links = pd.DataFrame(rows, columns=["probability", "pattern", "verdict"])
    return links.assign(first=links.index, second=links.index + len(links))


def test_nothing_changes_without_a_yes_or_a_no():
    links = table((3, 0.4, "name=same", ""), (9, 0.7, "name=same", "unsure"))
    assert relearned(links).tolist() == links["probability"].tolist()
    assert not pattern_shifts(links).any()


def test_no_links_give_no_questions():
    assert len(question_order(table())) == len(relearned(table())) == 0


def test_verdicts_move_links_with_like_evidence():
    links = table(
        (1, 0.5, "name=same", ""),
        (1, 0.5, "name=given", ""),
        (30, 0.5, "name=same", "yes"),
        (30, 0.5, "name=given", "no"),
    )
    chances = relearned(links)
    assert chances[0] > 0.8 and chances[1] < 0.2
    assert (chances[2], chances[-1]) == (1, 0)


def test_verdicts_that_agree_with_the_probabilities_teach_nothing():
    links = table((1, 0.999, "name=same", ""), (20, 0.2, "name=same", "yes"), (80, 0.2, "name=same", "no"))
    assert abs(pattern_shifts(links)).max() < 0.2


def test_rejected_doubtful_links_leave_the_sure_ones_sure():
    assert relearned(table((1, 0.9999, "name=same", ""), (100, 0.5, "name=same", "no")))[0] > 0.999


def test_rejected_long_shots_say_little_of_likely_links():
    shifts = pattern_shifts(table((1, 0.95, "name=same", ""), (100, 0.15, "name=same", "no")))
    assert shifts[1] < -1 and abs(shifts[0]) < 0.01


def test_a_few_slips_do_not_spread():
    links = table((1, 0.03, "name=given", ""), (97, 0.03, "name=given", "no"), (3, 0.03, "name=given", "yes"))
    assert relearned(links)[0] < 0.03


@pytest.mark.parametrize(("verdict", "low", "high"), [("no", 0.85, 1), ("yes", 0, 0.03)])
def test_a_verdict_settles_the_rival(verdict, low, high):
    links = table((1, 0.48, "rule=0", ""), (1, 0.48, "rule=0", verdict)).assign(first=0)
    assert low < relearned(links)[0] < high


def test_choosing_between_equal_rivals_says_nothing_of_their_pattern():
    links = table((40, 0.5, "rule=0", "yes"), (40, 0.5, "rule=0", "")).assign(first=[*range(40)] * 2)
    assert abs(pattern_shifts(links)).max() < 0.1


def test_a_question_that_stands_for_many_comes_first_and_long_shots_last():
    links = table((1, 0.05, "a=1", ""), (1, 0.6, "b=1", ""), (200, 0.55, "c=1", ""), (1, 0.5, "d=1", "no"))
    order = question_order(links).tolist()
    assert order[0] == 2 and order[-2:] == [0, 202]
    assert order.index(1) < 100


def test_candidates_stand_together_in_any_order_of_rows():
    random = np.random.default_rng(0)
    links = table((300, 0, "", "")).assign(
        first=random.integers(0, 120, 300),
        probability=random.random(300) / 3,
        pattern=random.choice(["a=1", "a=2"], 300),
    )
    ordered = links.take(question_order(links))
    assert (ordered["first"].diff() != 0).sum() == links["first"].nunique()
    shuffled = links.sample(frac=1, random_state=0)
    assert shuffled.take(question_order(shuffled)).equals(ordered)
