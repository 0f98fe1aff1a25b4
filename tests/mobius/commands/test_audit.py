from pathlib import Path

import pytest

from tests.training.stock import reply


def test_each_name_gets_its_rarity_and_each_pair_its_reason(mobius):
    found = reply(mobius, "audit", "quorbat.fenwick", "QuorbatFenwick84", "john", "guest")
    rare, _, common, role = found["usernames"]
    assert rare["one_in"] > 100_000 > common["one_in"]
    assert role["one_in"] is None
    assert [each["picked_out_of_a_thousand"] for each in found["usernames"]] == [True, True, False, False]
    assert [pair["picked_out_of_a_thousand"] for pair in found["pairs"]] == [True] + [False] * 5
    assert (found["pairs"][0]["first"], found["pairs"][0]["second"]) == ("quorbat.fenwick", "QuorbatFenwick84")
    assert "`quorbatfenwick`" in found["pairs"][0]["why"]
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("name", "copy", "disguise"),
    [
        ("marrowfen", "nefworram", "backwards"),
        ("marrowfen77", "nefworram77", "backwards"),
        ("marrowfen77", "77nefworram", "backwards"),
        ("tessaoliveira", "73554011v31r4", "in leetspeak"),
        ("tessa_oliveira", "t3$$@0l1v31r@", "in leetspeak"),
        ("marrowfen", "n3fw0rr4m", "backwards and in leetspeak"),
    ],
)
def test_a_disguised_copy_is_caught_in_either_order(mobius, name, copy, disguise):
    for names in ((name, copy), (copy, name)):
        found = reply(mobius, "audit", *names)
        assert all(each["picked_out_of_a_thousand"] for each in found["usernames"] + found["pairs"])
        assert f"written {disguise};" in found["pairs"][0]["why"]


def test_unlike_names_are_not_called_safe(mobius):
    text = mobius("audit", "marrowfen", "tidalquince").stdout
    assert "not by this model" in text
    assert "can still be linked" in text
    assert "safe" not in text


def test_one_name_is_judged_as_if_reused(mobius):
    (found,) = reply(mobius, "audit", "https://github.com/marrowfen")["usernames"]
    assert found["weight"] == found["weight_if_reused"]
    assert found["picked_out_of_a_thousand"]


@pytest.mark.parametrize(("names", "message"), [(["a", "N/A"], "'N/A' is no username"), (["a"] * 51, "at most 50")])
def test_a_mistake_is_named(mobius, names, message):
    result = mobius("audit", *names, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
