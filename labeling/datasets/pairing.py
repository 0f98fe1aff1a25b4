"""Splitting identities into a training and a test side, and then drawing the pairs of each side."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from labeling.identities.keys import Ids, hashed
from labeling.identities.trust import Mask, Numbers

SEPARATOR = "|"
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
    lots = hashed(f"{seed} {smallest}" for smallest in accounts["account"].take(starts).tolist())
    in_test = (lots.view(np.uint64) < test_share * 2.0**64)[identities]

    negatives = _negatives(accounts, in_test, lots[identities])
    positives = np.flatnonzero(negatives >= 0)
    owners = np.repeat(positives, 2)
    candidates = np.column_stack([positives, negatives[positives]]).ravel()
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


def _negatives(accounts: pd.DataFrame, in_test: Mask, lots: Ids) -> Ids:
    """For each account, the position of a stranger's on the same site and side, or -1."""
    identities, names = accounts["identity"].to_numpy(), pd.factorize(accounts["username"])[0]
    sites, site_names = pd.factorize(accounts["site"])
    sources, source_names = pd.factorize(accounts["source"])
    # An odd multiplier for each site shuffles the identities anew, so that they meet a different stranger on each.
    places = lots * (hashed(site_names.tolist()) | 1)[sites]
    wide = sites * 2 + in_test
    narrow = pd.factorize(wide * len(source_names) + sources)[0]
    has_enough = pd.Series(identities).groupby(narrow).transform("nunique").to_numpy() >= ENOUGH_IDENTITIES

    negatives = np.full(len(accounts), -1)
    for pools, wanted in ((narrow, has_enough), (wide, True)):
        if (waiting := np.flatnonzero((negatives < 0) & wanted)).size:
            negatives[waiting] = _strangers(waiting, pools, places, identities, names)
    return negatives


def _strangers(waiting: Ids, pools: Numbers, places: Ids, identities: Numbers, names: Numbers) -> Ids:
    """Stand each pool in a shuffled ring, and step along it to another identity's account with another username.

    All start with the same step, so an account is a negative as often as a positive and alone tells nothing.
    """
    ring = np.lexsort((places, pools))
    sizes = np.bincount(pools)
    starts = np.cumsum(sizes) - sizes
    seats = np.argsort(ring) - starts[pools]
    steps = np.zeros(len(sizes), np.int64)
    np.maximum.at(steps, pools, pd.Series(seats).groupby([pools, identities]).transform("size").to_numpy())

    found, left, further = np.full(len(waiting), -1), np.arange(len(waiting)), 0
    while left.size:
        own = waiting[left]
        pool = pools[own]
        other = ring[starts[pool] + (seats[own] + steps[pool] + further) % sizes[pool]]
        eligible = (identities[other] != identities[own]) & (names[other] != names[own])
        found[left[eligible]] = other[eligible]
        further += 1
        left = left[~eligible & (further < np.minimum(sizes[pool], LONGEST_SEARCH))]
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
