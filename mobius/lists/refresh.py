"""Refreshing: what a previous result of `resolve` says about today's members, and what has changed since."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists.members.member_ids import in_one
from mobius.lists.members.member_list import MemberList, Numbers, text_at
from mobius.lists.members.roles import FIELDS
from mobius.lists.results import Result
from mobius.lists.results.link_rows import ENDS, account_of
from mobius.lists.results.people import change_rows
from mobius.lists.results.recognition import agreement, positions, recognised, with_absent
from mobius.lists.results.result_files import CHANGE_COLUMNS
from mobius.lists.results.updating import checked_verdicts, groups_of, numbered, with_member_verdicts

_ENOUGH_TO_TELL = 2_000  # members by which to tell a list under another name


@dataclass(frozen=True)
class Carried:
    """A previous result in terms of today's members, after which `everyone` has the absent ones that verdicts name.

    `rows` has each member's position among the previous members, or -1, and `before` its person id there. `links`
    are the previous questions and verdicts, `kept` the links that stay accepted, and `evidence` their reasons.
    """

    everyone: pd.DataFrame
    rows: Numbers
    before: pd.Series
    links: pd.DataFrame
    kept: pd.DataFrame
    evidence: pd.DataFrame
    list_changes: pd.DataFrame


def nothing_carried(members: pd.DataFrame) -> Carried:
    """What a first run starts from."""
    links = pd.DataFrame({"first": [], "second": []}, dtype="int64").assign(verdict=pd.Series(dtype="str"))
    changes = pd.DataFrame(columns=CHANGE_COLUMNS, dtype="str")
    return Carried(
        members, np.full(len(members), -1), pd.Series("", members.index, "str"), links, links, links, changes
    )


def carried(previous: Result, lists: Sequence[MemberList], members: pd.DataFrame) -> Carried:
    """`members` has the members of all the lists, in their order."""
    if previous.members is None:
        raise MobiusError(f"{previous.source} is not a result of resolve. Give the workbook or folder that it wrote.")
    links, numbering = numbered(with_member_verdicts(previous))
    verdicts = checked_verdicts(links, numbering, previous.source)
    earlier, count = numbering.everyone, len(numbering.persons)
    renamed = _renamed_lists(earlier, lists, members)
    earlier = earlier.assign(list=earlier["list"].replace(renamed))

    found = np.full(len(earlier), -1)
    for each in lists:
        before, now = (np.flatnonzero(table["list"] == each.name) for table in (earlier, members))
        at = recognised(earlier.take(before), members.take(now), each.id_column is not None)
        found[before] = np.append(now, -1)[at]
    staying = np.flatnonzero(found[:count] >= 0)
    rows = np.full(len(members), -1)
    rows[found[staying]] = staying

    same, differing = agreement(earlier.take(staying), members.take(found[staying]))
    staying = staying[(same > 0) | (differing < 2)]  # a member that is changed beyond recognition is decided anew
    groups = pd.factorize(groups_of(links, numbering)[staying])[0]
    heads = found[staying][np.unique(groups, return_index=True)[1]][groups]
    kept = pd.DataFrame({"first": heads, "second": found[staying], "verdict": "kept"})[heads != found[staying]]

    everyone, found = with_absent(members, earlier, found, verdicts[list(ENDS)].to_numpy().ravel())
    found = np.append(found, -1)
    links, evidence = (
        table.assign(**{end: found[table[end]] for end in ENDS}) for table in (links, numbering.evidence)
    )
    return Carried(
        everyone,
        rows,
        text_at(previous.members["person"], rows),
        links.sort_values("verdict", key=lambda words: words == "", kind="stable"),
        kept,
        evidence[evidence[list(ENDS)].min(axis=1) >= 0],
        _list_changes(set(earlier["list"][:count].unique()), {each.name for each in lists}, renamed),
    )


def _renamed_lists(earlier: pd.DataFrame, lists: Sequence[MemberList], members: pd.DataFrame) -> dict[str, str]:
    """Exports often carry their date in their name, so a missing list is sought among the added ones by its members."""

    def contents(table: pd.DataFrame, name: str) -> pd.Series:
        return in_one([table.loc[table["list"] == name, field] for field in FIELDS])

    before, now, shares = set(earlier["list"].unique()), {each.name for each in lists}, []
    for new in sorted(now - before):
        among = contents(members, new)
        for old in sorted(before - now):
            wanted = contents(earlier, old)
            shares.append(((positions(wanted[:: 1 + len(wanted) // _ENOUGH_TO_TELL], among) >= 0).mean(), old, new))
    renamed: dict[str, str] = {}
    for share, old, new in sorted(shares, reverse=True):
        if share > (0.3 if old[:3] == new[:3] else 0.8) and old not in renamed and new not in renamed.values():
            renamed[old] = new
    return renamed


def _list_changes(before: set[str], now: set[str], renamed: dict[str, str]) -> pd.DataFrame:
    rows = [
        *({"change": "list added", "list": name} for name in sorted(now - before)),
        *({"change": "list missing", "list": name} for name in sorted(before - now)),
        *({"change": "list renamed", "list": new, "was": old} for old, new in sorted(renamed.items()) if new in before),
    ]
    return pd.DataFrame(rows, columns=CHANGE_COLUMNS, dtype="str").fillna("")


def member_changes(earlier: pd.DataFrame, members: pd.DataFrame, carry: Carried) -> pd.DataFrame:
    """The lists that came and went, and in the other lists the members that joined, left or were renamed."""
    whole = carry.list_changes.loc[carry.list_changes["change"] != "list renamed", "list"]
    staying = np.flatnonzero(carry.rows >= 0)
    before, now = earlier.take(carry.rows[staying]), members.take(staying)
    changed = agreement(before, now)[1] > 0
    before, now = before[changed], now[changed]
    was = account_of(
        pd.DataFrame({name: before[name].mask(before[name].array == now[name].array, "") for name in FIELDS})
    )
    joiners, leavers = members[carry.rows < 0], earlier[~np.isin(np.arange(len(earlier)), carry.rows)]
    return pd.concat(
        [
            carry.list_changes,
            change_rows("joined", joiners[~joiners["list"].isin(whole)]),
            change_rows("left", leavers[~leavers["list"].isin(whole)]),
            change_rows("renamed", now, was),
        ]
    )
