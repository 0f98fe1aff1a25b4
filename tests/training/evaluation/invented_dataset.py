"""A dataset of invented people, without a database."""

from functools import cache

from labeling.datasets.frozen import Dataset, digest_of
from labeling.datasets.pairing import draw_pairs
from training import synthetic


@cache
def invented_dataset(count):
    people = synthetic.people(count, 5).sort_values(["identity", "site"])
    accounts = people.assign(account=people.site + ":" + people.username, source="invented").drop_duplicates("account")
    accounts = accounts[accounts.duplicated("identity", keep=False)].reset_index(drop=True)
    pairs = draw_pairs(accounts.assign(identity=accounts.identity.factorize()[0]), 0, 0.3)
    return Dataset("people", digest_of(pairs), 0, None, pairs)
