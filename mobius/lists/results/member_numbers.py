"""A result's members as numbers, so that its links can be worked on as arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mobius.lists.members.member_list import Numbers
from mobius.lists.results.link_rows import ENDS, with_ends
from mobius.lists.results.recognition import positions, recognised, with_absent
from mobius.lists.results.verdicts import MATCH, REVIEW


@dataclass(frozen=True)
class Numbering:
    """`ends` has the two members (first, second) of each link, as positions in `everyone`, or -1 for a stranger.

    In a result of `resolve`, `everyone` is its members and then the absent ones that verdicts name; the members have
    `persons`, and `evidence` has the links that hold those together.
    """

    ends: pd.DataFrame
    everyone: pd.DataFrame
    persons: Numbers
    evidence: pd.DataFrame
    many_to_one: bool = False


def numbering_of(links: pd.DataFrame, members: pd.DataFrame | None) -> Numbering:
    """The numbering of a result's links and, if it has them, its members."""
    links, named = with_ends(links)
    if members is None:
        return Numbering(links[list(ENDS)], named, np.arange(0), links[:0], _is_many_to_one(links))
    members, found = members.reset_index(drop=True), np.full(len(named), -1)
    for name, rows in named.groupby("list").indices.items():
        among = np.flatnonzero(members["list"] == name)
        if len(among):
            at = recognised(named.take(np.asarray(rows)), members.take(among), has_ids=True, renumbered=False)
            found[rows] = np.append(among, -1)[at]
    given = links.loc[links["verdict"] != "", list(ENDS)].to_numpy().ravel()
    everyone, found = with_absent(members, named, found, given)
    linked = members[members["linked_id"] != ""]
    partners = positions(linked["linked_list"] + "\t" + linked["linked_id"], members["list"] + "\t" + members["id"])
    evidence = linked[["probability", "why", "pattern"]].assign(first=linked.index, second=partners)[partners >= 0]
    labels = members["person"].str.strip()
    persons = labels.mask(labels == "", members["list"] + "\t" + members["id"]).factorize()[0]
    return Numbering(pd.DataFrame({end: found[links[end]] for end in ENDS}, links.index), everyone, persons, evidence)


def _is_many_to_one(links: pd.DataFrame) -> bool:
    """Only with --many-to-one do the chances of a right member's links add up to more than certainty."""
    offered = links[links["decision"].isin([MATCH, REVIEW])]
    return bool((offered["probability"].groupby(offered["second"]).sum() > 1.05).any())
