"""Splitting identities into a training and a test side, and then drawing the pairs of each side."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from labeling.datasets import SEPARATOR
from labeling.identities.keys import Ids, hashed
from labeling.identities.trust import Mask, Numbers

ENOUGH_IDENTITIES = 5  # with fewer on a site and side, a source borrows its negatives from the others
LONGEST_SEARCH = 1000
COLUMNS = [
    *("candidate", "priors", "label", "side", "identity", "candidate_identity"),
    *("site", "source", "account", "prior_accounts"),
]


def draw_pairs(accounts: pd.DataFrame, seed: int, test_share: float) -> pd.DataFrame:
    """For each account that has an eligible negative, its positive pair and then the negative one.

    `accounts` is as `select_accounts` gives it. Every choice is a hash of the seed, so no library's version changes it.
    """
    identities = accounts["identity"].to_numpy()
    starts = np.flatnonzero(np.diff(identities, prepend=-1))
    hashes = _identity_hashes(accounts, seed)
    in_test = hashes.view(np.uint64) < test_share * 2.0**64

    positives, negatives = _sample_negatives(accounts, in_test, hashes, each=1)
    owners = np.repeat(positives, 2)
    candidates = np.column_stack([positives, negatives]).ravel()
    drawn = accounts.take(candidates).reset_index(drop=True)
    priors = _priors(accounts, starts).take(owners).reset_index(drop=True)
    return drawn.assign(
        candidate=drawn["username"],
        priors=priors["username"],
        label=np.tile([1, 0], len(positives)),
        side=pd.array(["train", "test"], "str").take(in_test[owners].astype(np.intp)),
        identity=identities[owners],
        candidate_identity=drawn["identity"],
        prior_accounts=priors["account"],
    )[COLUMNS]


def strangers(accounts: pd.DataFrame, seed: int, each: int) -> tuple[Ids, Ids]:
    """Up to `each` negatives for every account of one side, by the rule of `draw_pairs`: its row, and the stranger's.

    `accounts` has the columns identity, account, site, username and source.
    """
    return _sample_negatives(accounts, np.zeros(len(accounts), bool), _identity_hashes(accounts, seed), each)


def _identity_hashes(accounts: pd.DataFrame, seed: int) -> Ids:
    """For each account, the hash of the seed and the first account of its identity."""
    identities = pd.factorize(accounts["identity"])[0]
    firsts = accounts["account"][~accounts["identity"].duplicated()]
    return hashed(f"{seed} {first}" for first in firsts.tolist())[identities]


def _sample_negatives(accounts: pd.DataFrame, in_test: Mask, hashes: Ids, each: int) -> tuple[Ids, Ids]:
    """Rows of accounts, in order, and for each a stranger's row from the same site and side, and source if it can."""
    identities, names = accounts["identity"].to_numpy(), pd.factorize(accounts["username"])[0]
    sites, site_names = pd.factorize(accounts["site"])
    sources, source_names = pd.factorize(accounts["source"])
    # An odd multiplier for each site shuffles the identities anew, so that they meet a different stranger on each.
    sort_keys = hashes * (hashed(site_names.tolist()) | 1)[sites]
    by_site = sites * 2 + in_test
    by_source = pd.factorize(by_site * len(source_names) + sources)[0]
    has_enough = pd.Series(identities).groupby(by_source).transform("nunique").to_numpy() >= ENOUGH_IDENTITIES

    negatives = np.full((len(accounts), each), -1)
    for pools, wanted in ((by_source, has_enough), (by_site, True)):
        if (waiting := np.flatnonzero((negatives[:, 0] < 0) & wanted)).size:
            negatives[waiting] = _next_in_pool(waiting, pools, sort_keys, identities, names, each)
    rows, columns = np.nonzero(negatives >= 0)
    return rows, negatives[rows, columns]


def _next_in_pool(rows: Ids, pools: Numbers, sort_keys: Ids, identities: Numbers, names: Numbers, each: int) -> Ids:
    """For each row, the next `each` rows of its shuffled pool that have another identity and username, or -1.

    This is a cyclic shift, the same for the whole pool. So an account is a negative as often as it is a positive, and
    a candidate alone says nothing of its label.
    """
    order = np.lexsort((sort_keys, pools))
    sizes = np.bincount(pools)
    starts = np.cumsum(sizes) - sizes
    positions = np.argsort(order) - starts[pools]
    shifts = np.zeros(len(sizes), np.int64)  # far enough to pass an identity's own accounts
    np.maximum.at(shifts, pools, pd.Series(positions).groupby([pools, identities]).transform("size").to_numpy())

    found, counts = np.full((len(rows), each), -1), np.zeros(len(rows), np.int64)
    searching, further = np.arange(len(rows)), 0
    while searching.size:
        own = rows[searching]
        pool = pools[own]
        other = order[starts[pool] + (positions[own] + shifts[pool] + further) % sizes[pool]]
        eligible = (identities[other] != identities[own]) & (names[other] != names[own])
        found[searching[eligible], counts[searching[eligible]]] = other[eligible]
        counts[searching[eligible]] += 1
        further += 1
        searching = searching[(counts[searching] < each) & (further < np.minimum(sizes[pool], LONGEST_SEARCH))]
    return found


def _priors(accounts: pd.DataFrame, starts: Ids) -> pd.DataFrame:
    """For each account, the usernames and the keys of its identity's other accounts, in order of username."""
    identities = accounts["identity"].to_numpy()
    table = pa.table(accounts[["identity", "username", "account"]]).combine_chunks()
    by_name = pc.sort_indices(table, [(name, "ascending") for name in ("identity", "username", "account")]).to_numpy()
    sizes = np.bincount(identities)[identities]
    owners = np.repeat(np.arange(len(accounts)), sizes)
    mates = by_name[np.repeat(starts[identities] - (np.cumsum(sizes) - sizes), sizes) + np.arange(len(owners))]
    others, offsets = mates[mates != owners], np.concatenate([[0], np.cumsum(sizes - 1)])

    def joined(column: str) -> "pd.Series[str]":
        lists = pa.LargeListArray.from_arrays(offsets, table[column].chunk(0).take(others))
        return pd.Series(pc.binary_join(lists, pa.scalar(SEPARATOR, pa.large_string())), dtype="str")

    return pd.DataFrame({"username": joined("username"), "account": joined("account")})
