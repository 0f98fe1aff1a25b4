"""The rules that keep a bad link from joining strangers. They depend on which links there are, never on their order."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeVar

SEVERAL = 3  # so many unconnected owners make an account a shared one
MOST_OWNERS = 12  # an account that more owners list is a shared one, however well connected they are
MOST_ON_A_SITE = 3  # an owner who lists more on one site is a team's page or a blogroll
MOST_ACCOUNTS = 100

Element = TypeVar("Element", bound=Hashable)
SiteOf = Mapping[int, Hashable]
Accounts = frozenset[int]


@dataclass(frozen=True)
class Claimant:
    """The accounts that one owner lists, or several owners who link back to each other."""

    accounts: Accounts
    profiles: Accounts = frozenset()  # the accounts on whose own pages they were listed


def shared_accounts(lists: Sequence[Accounts], site_of: SiteOf) -> set[int]:
    """The accounts that several otherwise unconnected owners list, such as a project's or a theme's placeholder."""
    listed_by = _positions_by_element([accounts if len(accounts) > 1 else () for accounts in lists])
    shared = {account for account, owners in listed_by.items() if len(owners) > MOST_OWNERS}
    doubtful = set(listed_by)
    while found := {
        account
        for account in doubtful - shared
        if len(listed_by[account]) >= SEVERAL
        and _are_several(
            [{a for a in lists[k] if a != account and a not in shared} for k in listed_by[account]], site_of
        )
    }:
        shared |= found  # shared accounts no longer connect owners, so their other accounts are tested again
        doubtful = {other for account in found for k in listed_by[account] for other in lists[k]}
    return shared


def disputed_accounts(claimants: Sequence[Claimant], site_of: SiteOf) -> dict[int, list[int]]:
    """The accounts that would join owners who disagree, each with the positions of the claimants that keep it.

    An account stays with its own profile, if that was seen. Otherwise no one keeps it.
    """
    lists = [claimant.accounts for claimant in claimants]
    agreed: list[list[tuple[int, int]]] = [[] for _ in lists]
    for a, b in _overlapping_pairs(lists):
        if len(lists[a] & lists[b]) > 1 and not _disagree(lists[a], lists[b], site_of):
            agreed[a].append((a, b))
            agreed[b].append((a, b))
    groups = clusters(agreed)
    lists = [frozenset().union(*(lists[k] for k in group)) for group in groups]

    disputed: set[int] = set()
    for a, b in _overlapping_pairs(lists):
        if _disagree(lists[a], lists[b], site_of):
            disputed |= lists[a] & lists[b]
    listed_by = _positions_by_element(lists)
    for chain in clusters([accounts - disputed for accounts in lists]):
        # If A agrees with B and B with C, but A disagrees with C, either link may be wrong, so both are disputed.
        if len(chain) > 2 and (
            len(chain) > MOST_ACCOUNTS or any(_disagree(lists[a], lists[b], site_of) for a, b in combinations(chain, 2))
        ):
            disputed |= {account for k in chain for account in lists[k] if len(listed_by[account]) > 1}

    def keepers(account: int) -> list[int]:
        own = [groups[g] for g in listed_by[account] if any(account in claimants[k].profiles for k in groups[g])]
        return own[0] if len(own) == 1 else []

    return {account: keepers(account) for account in disputed}


def clusters(sets: Sequence[Collection[Hashable]]) -> list[list[int]]:
    """The positions of the sets, grouped so that sets which overlap, directly or through others, are together."""
    listed_by = _positions_by_element(sets)
    unvisited, found = set(range(len(sets))), []
    while unvisited:
        cluster = [unvisited.pop()]
        for k in cluster:
            for element in sets[k]:
                reached = unvisited.intersection(listed_by.pop(element, ()))
                unvisited -= reached
                cluster += reached
        found.append(cluster)
    return found


def _are_several(others: Sequence[set[int]], site_of: SiteOf) -> bool:
    """Whether the owners of these lists are at least SEVERAL different people.

    They are if the lists fall into that many disjoint groups, either as a whole or on any one site. The test by site
    catches strangers who look connected only because they all left the same two placeholders in a theme.
    """
    if len(clusters(others)) >= SEVERAL:
        return True
    by_site: dict[Hashable, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for owner, accounts in enumerate(others):
        for account in accounts:
            by_site[site_of[account]][owner].append(account)
    return any(len(clusters(list(named.values()))) >= SEVERAL for named in by_site.values() if len(named) >= SEVERAL)


def _disagree(first: Accounts, second: Accounts, site_of: SiteOf) -> bool:
    """Whether two lists conflict at least as often as they agree.

    An account that both hold is an agreement. A site on which both have accounts, but none in common, is a conflict.
    """
    common = first & second
    sites = {site_of[account] for account in first} & {site_of[account] for account in second}
    return len(sites - {site_of[account] for account in common}) >= max(len(common), 1)


def _positions_by_element(sets: Iterable[Iterable[Element]]) -> dict[Element, list[int]]:
    listed_by = defaultdict(list)
    for position, elements in enumerate(sets):
        for element in elements:
            listed_by[element].append(position)
    return listed_by


def _overlapping_pairs(lists: Sequence[Accounts]) -> set[tuple[int, int]]:
    return {pair for owners in _positions_by_element(lists).values() for pair in combinations(owners, 2)}
