import pytest

from training.synthetic import people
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
