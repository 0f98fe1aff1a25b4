"""Deciding which links count, and which accounts they join, for a whole table of links at once."""

from collections import defaultdict
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labeling.identities import guards
from labeling.identities.keys import LEAD_SITE

Numbers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Fault(StrEnum):
    """Why a link does not count."""

    RETRACTED = "retracted"
    EXCLUDED = "excluded"
    CROWDED = "crowded page"
    SHARED = "shared account"
    DISPUTED = "disputed account"
    TANGLED = "tangled identity"


def assess_links(links: pd.DataFrame) -> tuple[NDArray[np.object_], Numbers]:
    """Each link's fault or None, and a number that is equal for the links of one identity, or -1.

    `links` has owner_id, target_id, site, self_id (0 if none), host, and as `fault` what is retracted or excluded.
    It must hold every link of each owner and account in it.
    """
    faults = links["fault"].array.to_numpy(object, na_value=None, copy=True)
    owners, targets, sites = (pd.factorize(links[column])[0] for column in ("owner_id", "target_id", "site"))
    trusted = links["fault"].isna().to_numpy()
    counting = trusted & (links["site"] != LEAD_SITE).to_numpy()

    def cut(rows: Numbers, fault: Fault) -> None:
        faults[rows], counting[rows] = fault.value, False

    rows = np.flatnonzero(counting)
    cut(rows[_overfull(owners[rows], sites[rows], guards.MOST_ON_A_SITE)], Fault.CROWDED)

    rows = np.flatnonzero(counting)
    joined = components(owners[rows], targets[rows])
    if (tangled := rows[_need_guards(joined, owners[rows], targets[rows])]).size:
        shared, disputed = _guarded(links.iloc[tangled], _links_back(links[trusted]))
        cut(tangled[disputed], Fault.DISPUTED)
        cut(tangled[shared], Fault.SHARED)
        rows = np.flatnonzero(counting)
        joined = components(owners[rows], targets[rows])
        once = ~pd.Index(targets[rows]).duplicated()
        overfull = joined[once][_overfull(joined[once], sites[rows][once], 2 * guards.MOST_ON_A_SITE)]
        cut(rows[np.isin(joined, overfull)], Fault.TANGLED)

    identities = np.full(len(links), -1)
    identities[rows] = joined
    return faults, np.where(counting, identities, -1)


def components(owners: Numbers, targets: Numbers) -> Numbers:
    """For links between owners and targets, each numbered from 0, a number that connected links share.

    Union-find on arrays: each round hooks trees onto their smallest neighbour and flattens them. On such shallow graphs
    SciPy's `connected_components` takes over three times as long, and 0.2 s to import.
    """
    one_owner = np.zeros(targets.max(initial=0) + 1, owners.dtype)
    one_owner[targets] = owners
    roots, first, second = np.arange(owners.max(initial=0) + 1), owners, one_owner[targets]
    while (apart := first != second).any():
        first, second = first[apart], second[apart]
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(roots, higher := roots[roots]):
            roots = higher
        first, second = roots[first], roots[second]
    joined: Numbers = roots[owners]
    return joined


def _overfull(groups: Numbers, sites: Numbers, most_on_a_site: int) -> Mask:
    """Whether each account's group has too many, in all or on some site."""
    cells = pd.factorize(groups.astype(np.int64) * (sites.max(initial=0) + 1) + sites)[0]
    overfull = np.bincount(groups) > guards.MOST_ACCOUNTS
    overfull[groups[np.bincount(cells)[cells] > most_on_a_site]] = True
    return overfull[groups]


def _need_guards(joined: Numbers, owners: Numbers, targets: Numbers) -> Mask:
    """Which links the guards must examine: all but those of components whose few owners list the same accounts."""

    def distinct(members: Numbers) -> Numbers:
        component_of = np.full(members.max(initial=0) + 1, -1)
        component_of[members] = joined
        return np.bincount(component_of[component_of >= 0])

    owner_counts = distinct(owners)
    needy: Mask = (np.bincount(joined) != owner_counts * distinct(targets)) | (owner_counts > guards.MOST_OWNERS)
    return needy[joined]


def _links_back(links: pd.DataFrame) -> dict[int, list[frozenset[int]]]:
    """For each owner, the pairs that it forms with owners who list it and whom it lists."""
    seen = links.loc[(links["self_id"] != 0) & (links["self_id"] != links["target_id"])]
    both = seen.merge(seen, left_on=["self_id", "target_id"], right_on=["target_id", "self_id"])
    both = both[(both["site_x"] != LEAD_SITE) | (both["site_y"] != LEAD_SITE)]
    pairs = defaultdict(list)
    for owner, other in zip(both["owner_id_x"].tolist(), both["owner_id_y"].tolist(), strict=True):
        pairs[owner].append(frozenset((owner, other)))
    return pairs


def _guarded(links: pd.DataFrame, links_back: dict[int, list[frozenset[int]]]) -> tuple[Mask, Mask]:
    """Which links lead to a shared account, and which to one that their owner loses in a dispute."""
    owner_ids, target_ids, self_ids, hosts = (links[c].tolist() for c in ("owner_id", "target_id", "self_id", "host"))
    site_of = dict(zip(target_ids, links["site"].tolist(), strict=True))
    listed: dict[int, set[int]] = defaultdict(set)
    for owner, target in zip(owner_ids, target_ids, strict=True):
        listed[owner].add(target)
    self_of, host_of = dict(zip(owner_ids, self_ids, strict=True)), dict(zip(owner_ids, hosts, strict=True))

    # One list that is repeated by several files, or by several pages of one host, counts once.
    repeats: dict[tuple[guards.Accounts, frozenset[str]], list[int]] = defaultdict(list)
    ids = list(listed)
    for cluster in guards.clusters([links_back.get(owner, ()) for owner in ids]):
        same = [ids[k] for k in cluster]
        accounts = frozenset().union(*(listed[owner] for owner in same))
        repeats[accounts, frozenset(host_of[owner] for owner in same)] += same

    shared = guards.shared_accounts([accounts for accounts, _ in repeats], site_of)
    distinct_lists = [(accounts - shared, same) for (accounts, _), same in repeats.items() if len(accounts) > 1]
    claimants = [
        guards.Claimant(accounts, frozenset(self_of[owner] for owner in same)) for accounts, same in distinct_lists
    ]
    disputes = guards.disputed_accounts(claimants, site_of)
    kept = {
        (owner, account) for account, keepers in disputes.items() for k in keepers for owner in distinct_lists[k][1]
    }
    lost = [link[1] in disputes and link not in kept for link in zip(owner_ids, target_ids, strict=True)]
    return links["target_id"].isin(shared).to_numpy(), np.array(lost)
