"""What `match` reports: the links, the rows left over, and their counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mobius.lists.members.contents import text_of
from mobius.lists.members.member_list import MemberList, joined
from mobius.lists.members.roles import FIELDS, find_column
from mobius.lists.results.link_rows import ENDS, FINDINGS, LONG_SHOT, SIDES, rivals_of
from mobius.lists.results.verdicts import ABSENT, MATCH, REJECTED, REVIEW, YES
from mobius.tables.header import column_key

NO_PARTNER, BLANK = "no likely partner", "blank username"
STATES = {REJECTED: "you rejected the suggestion", REVIEW: "needs review", MATCH: "matched"}


def matches_table(
    links: pd.DataFrame,
    left: MemberList,
    right: MemberList,
    absent: pd.DataFrame,
    values: pd.DataFrame,
    keep: Sequence[str],
    many_to_one: bool,
) -> pd.DataFrame:
    """The links under the lists' own ids and fields, with like columns adjacent."""
    places, columns = {}, {}
    for each, side, end, start in zip((left, right), SIDES, ENDS, (0, left.count), strict=True):
        members, best = links[end].to_numpy(np.int64), links[f"{end}_value"].to_numpy(np.int64)
        gone = members >= left.count + right.count
        shown = pd.concat([each.shown, absent[list(each.shown)]], ignore_index=True) if gone.any() else each.shown
        shown = shown.take(np.where(gone, members - left.count - right.count + each.count, members - start))
        rows = np.where(gone, -1, each.first_rows[np.where(gone, 0, members - start)])
        if (chosen := best >= 0).any():
            chosen &= (values["field"].take(best) == "username").to_numpy(bool)
            shown["username"] = shown["username"].mask(chosen, values["value"].array.take(best))
        own = {name: shown[name].array for name in ("id", "username", *each.fields)}
        for name, cells in own.items():
            columns[f"{side}_{name}"], places[f"{side}_{name}"] = cells, ("id", *FIELDS).index(name)
        for place, title in enumerate((find_column(each.frame, name) for name in keep), len(FIELDS) + 1):
            if title is not None:
                # A kept column takes the place of a name or an address under the same heading.
                field = next((name for name in own if name == column_key(title)), "")
                name = f"{side}_{title}" + " (kept)" * (field in ("id", "username"))
                if field in ("name", "email"):
                    del columns[f"{side}_{field}"]
                    place = ("id", *FIELDS).index(field)
                columns[name], places[name] = each.frame[title].array.take(rows, allow_fill=True), place
    table = pd.DataFrame({name: columns[name] for name in sorted(columns, key=places.__getitem__)})
    rivals = rivals_of(table.join(links[[*ENDS, "probability"]]), links["decision"] == REVIEW, many_to_one)
    return table.join(links.assign(rivals=rivals)[list(FINDINGS)])


def member_states(links: pd.DataFrame, lists: Sequence[MemberList], faults: pd.Series) -> list[pd.Series]:
    """For each member of each list, the best that any link does for it, or else why it has none."""
    states, start, first_value = [], 0, 0
    for each, end in zip(lists, ENDS, strict=True):
        codes, words = faults.iloc[first_value : first_value + len(each.values)].factorize()
        reasons = [BLANK, *(BLANK if word == "empty" else word or NO_PARTNER for word in words), NO_PARTNER]
        state, members = np.zeros(each.count, np.int64), each.values["member"].to_numpy()
        state[members[::-1]] = codes[::-1] + 1
        state[members[np.asarray(words == "")[codes]]] = len(reasons) - 1
        for code, decision in enumerate(STATES, len(reasons)):
            state[links.loc[links["decision"] == decision, end].to_numpy(np.int64) - start] = code
        states.append(pd.Series(pd.array([*reasons, *STATES.values()], "str").take(state)))
        start, first_value = start + each.count, first_value + len(each.values)
    return states


def unmatched_table(lists: Sequence[MemberList], states: Sequence[pd.Series], keep: Sequence[str]) -> pd.DataFrame:
    """Each input row whose member has no accepted link, with its side and the reason."""
    parts = []
    for each, state in zip(lists, states, strict=True):
        rows = np.flatnonzero((state != STATES[MATCH]).to_numpy(bool)[each.members])
        frame, shown = each.frame.take(rows), each.shown.take(each.members[rows])
        typed = pd.concat(
            [text_of(frame[title]).reset_index(drop=True) for title in each.roles.username] or [shown["username"][:0]]
        )
        typed = typed[typed != ""]
        own = {"side": each.name, "row": frame.index, "id": text_of(each.ids.take(rows)).array}
        own |= {"username": joined(typed, typed.index.to_numpy(np.int64), len(rows)).array}
        own |= {"reason": state.array.take(each.members[rows])}
        kept = {
            name + " (kept)" * (column_key(name) in own): frame[title].array
            for name in keep
            if (title := find_column(frame, name)) is not None
        }
        others = [name for name in each.fields if name not in (*own, *map(column_key, keep))]
        parts.append(pd.DataFrame(own | kept | {name: shown[name].array for name in others}))
    return pd.concat(parts, ignore_index=True)


def link_counts(links: pd.DataFrame) -> dict[str, Any]:
    """How many links were accepted, on what basis, and how many are open."""
    accepted, in_review = (links[links["decision"] == decision] for decision in (MATCH, REVIEW))
    return {
        "matches": len(accepted),
        "confirmed": int((accepted["verdict"] == YES).sum()),
        "by_key": int((accepted["basis"] == "key").sum()),
        "expected_wrong": round(float((1 - accepted["probability"]).sum()), 2),
        "review": len(in_review),
        "long_shots": int((in_review["probability"] < LONG_SHOT).sum()),
        **{decision: int((links["decision"] == decision).sum()) for decision in (REJECTED, ABSENT)},
    }


def state_counts(states: pd.Series) -> dict[str, int]:
    """What became of a list's members. `no_username` counts those with no usable field at all."""
    counts = states.value_counts()
    matched, review, *alone = (int(counts.get(state, 0)) for state in (*reversed(STATES.values()), NO_PARTNER))
    rest = len(states) - matched - review - sum(alone)
    return {"matched": matched, "review": review, "no_partner": sum(alone), "no_username": rest}
