import pandas as pd
import pytest

from db.errors import MobiusError
from training.matching import link
from training.recipes import model_file
from training.synthetic import people


@pytest.fixture(scope="module")
def starter():
    return model_file.load(model_file.STARTER)


@pytest.fixture(scope="module")
def lists():
    """1,200 owners each, of whom 800 are in both."""
    accounts = people(1600, 77).rename(columns={"identity": "owner"})
    first, turn = ~accounts["owner"].duplicated(), accounts["owner"] % 4
    return accounts[first & (turn != 0)], accounts[~first & (turn != 1)]


def listed(*owners):
    return pd.DataFrame(
        [(k, name) for k, names in enumerate(owners) for name in names.split()], columns=["owner", "username"]
    )


def accepted(links):
    return links[links["decision"] == "match"]


def test_accepted_links_are_right_and_one_to_one(starter, lists):
    links = link(starter, *lists)
    matches = accepted(links)
    assert (matches["left"] == matches["right"]).mean() > 0.98
    assert len(matches) > 600
    assert matches["left"].is_unique
    assert matches["right"].is_unique
    assert links["probability"].is_monotonic_decreasing


def test_reordering_or_swapping_the_lists_changes_nothing(starter, lists):
    columns = ["left", "right", "weight", "probability", "decision", "why"]
    links = link(starter, *lists)
    assert link(starter, *(side.sample(frac=1, random_state=0) for side in lists))[columns].equals(links[columns])
    swapped = accepted(link(starter, *lists[::-1]))
    assert set(swapped["left"]) == set(accepted(links)["right"])


def test_lists_of_strangers_give_almost_no_match(starter, lists):
    left, right = lists
    assert len(accepted(link(starter, left[left["owner"] < 800], right[right["owner"] >= 800]))) <= 2


def test_owners_listed_twice_do_not_cast_doubt_on_the_rest(starter, lists):
    left, right = lists
    twice = right[right["owner"] < 300].assign(owner=lambda frame: frame["owner"] + 10_000)
    matches = accepted(link(starter, left, pd.concat([right, twice])))
    assert not matches["left"].isin(twice["owner"] - 10_000).any()
    assert len(matches) > 0.65 * len(accepted(link(starter, left, right)))


def test_the_lists_say_what_is_common_in_them(starter, lists):
    def weight(prefix):
        sides = [side.assign(username=prefix + side["username"]) for side in lists]
        probes = [listed(name).assign(owner=-1) for name in ("vorqzmin_kal", "vorqzmin_kol")]
        links = link(starter, *(pd.concat(parts) for parts in zip(sides, probes, strict=True)))
        return links.loc[(links["left"] == -1) & (links["right"] == -1), "weight"].sum()

    assert weight("vorqzmin") < weight("") - 4


def test_the_rows_that_agree_best_are_named(starter):
    links = link(starter, listed("quimmy zorblat_99 tashken"), listed("other", "aaa zor.blat"))
    assert links[["left", "right", "left_row", "right_row", "decision"]].to_numpy().tolist() == [[0, 1, 1, 2, "match"]]


def test_a_rejected_link_frees_its_rival(starter):
    left, right = listed("kwimbertash"), listed("kwimbertash", "kwimbertash")
    assert link(starter, left, right)["why"].str.endswith("has a rival").tolist() == [True, True]
    assert accepted(link(starter, left, right, rejected=[(0, 0)]))["right"].tolist() == [1]


@pytest.mark.parametrize("right", [listed(), listed("xyz")])
def test_no_link_gives_an_empty_table(starter, right):
    links = link(starter, listed("abc"), right)
    assert links.empty
    assert list(links) == ["left", "right", "left_row", "right_row", "weight", "probability", "decision", "why"]


def test_a_precision_of_one_is_refused(starter):
    with pytest.raises(MobiusError, match="between 0 and 1"):
        link(starter, listed("abc"), listed("abc"), precision=1)
