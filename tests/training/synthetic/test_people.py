import unicodedata

import pytest

from training.synthetic import people, profiles
from training.synthetic.habits import SITES


@pytest.mark.parametrize("kind", [None, "people", "officials", "organisations"])
def test_every_owner_has_several_accounts_that_are_unique_and_fit_their_site(kind):
    accounts = people(500, 3, kind)
    assert accounts.groupby("identity")["site"].nunique().min() >= 2
    assert accounts["identity"].nunique() == 500
    assert not accounts.duplicated(["site", "username"]).any()
    assert accounts["username"].str.fullmatch(r"[a-z0-9._-]+").all()
    assert (accounts["username"].str.len() <= accounts["site"].map(lambda site: SITES[site]["longest"])).all()


def test_the_seed_decides_the_people():
    assert people(50, 1).equals(people(50, 1))
    assert set(people(50, 1)["name"]) != set(people(50, 2)["name"])


def test_some_owners_reuse_a_username_and_most_do_not():
    accounts = people(1000, 4)
    assert 0.1 < accounts.duplicated(["identity", "username"], keep=False).mean() < 0.45


@pytest.mark.parametrize(
    ("culture", "script"),
    [
        ("chinese", "CJK"), ("japanese", "CJK"), ("korean", "HANGUL"), ("thai", "THAI"), ("indian", "DEVANAGARI"),
        ("arabic", "ARABIC"), ("cyrillic", "CYRILLIC"),
    ],
)  # fmt: skip
def test_a_culture_has_names_in_its_own_script_and_usernames_in_plain_letters(culture, script):
    accounts = people(300, 2, culture=culture, native=True)
    assert {unicodedata.name(name[0]).split()[0] for name in accounts["name"]} == {script}
    assert accounts["name"].nunique() > 250
    assert accounts["username"].str.fullmatch(r"[a-z0-9._-]+").all()
    assert people(300, 2, culture=culture)["name"].map(str.isascii).all()


def test_display_names_are_mostly_the_name_and_now_and_then_decorated():
    accounts = profiles(1000, 4)
    assert accounts.drop(columns="display_name").equals(people(1000, 4))
    assert 0.4 < (accounts["display_name"] == accounts["name"]).mean() < 0.8
    assert accounts["display_name"].str.contains("🌸").any()
