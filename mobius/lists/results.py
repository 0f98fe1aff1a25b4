"""What a reviewer gets: the matches, the rows left over, and a summary."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mobius import MobiusError
from mobius.lists.columns import find_column
from mobius.lists.members import Members, text_of
from mobius.tables.header import column_key, listed

MATCHED, IN_REVIEW, REJECTED = "matched", "needs review", "you rejected the suggestion"
NO_PARTNER = "no likely partner"
LONG_SHOT = 0.2


def check_kept(keep: Sequence[str], left: Members, right: Members) -> None:
    """Raise unless each column to keep is in at least one list."""
    for name in keep:
        if all(find_column(side.frame, name) is None for side in (left, right)):
            choices = list(dict.fromkeys([*left.frame.columns, *right.frame.columns]))
            raise MobiusError(f"Neither list has a column {name!r} to keep. Choose from {listed(choices, 24)}.")


def matches_table(links: pd.DataFrame, left: Members, right: Members, keep: Sequence[str]) -> pd.DataFrame:
    """The links under the lists' own ids and usernames, with each kept column of each side.

    What a reviewer compares stands next to the verdict, so that both fit on one screen.
    """
    ids, usernames, kept = {}, {}, {}
    for members in (left, right):
        side, cells = members.side, links[f"{members.side}_cell"].to_numpy(np.int64)
        rows = members.cells["row"].to_numpy()[cells]
        ids[f"{side}_id"] = members.ids.array.take(rows)
        usernames[f"{side}_username"] = members.cells["typed"].array.take(cells)
        for column in _kept(members, keep):
            name = _free_name(f"{side}_{column}", (f"{side}_id", f"{side}_username"))
            kept[name] = members.frame[column].array.take(rows)
    findings = {name: links[name] for name in ("verdict", "weight", "probability", "decision", "why")}
    return pd.DataFrame({**ids, **usernames, **kept, **findings})


def unmatched_table(links: pd.DataFrame, left: Members, right: Members, keep: Sequence[str]) -> pd.DataFrame:
    """Each input row whose owner has no accepted link, with its side and the reason."""
    parts = []
    for members in (left, right):
        states = pd.Series(_states(links, members)[members.owners], dtype="str")
        typed, faults = _row_usernames(members)
        reasons = faults.where((faults != "") & (states == NO_PARTNER), states)
        own = {"side": members.side, "row": members.frame.index, "id": text_of(members.ids), "username": typed}
        own["reason"] = reasons
        kept = {
            _free_name(name, list(own)): members.frame[column].array for column, name in _kept(members, keep).items()
        }
        parts.append(pd.DataFrame(own | kept)[states != MATCHED])
    return pd.concat(parts, ignore_index=True)


def _row_usernames(members: Members) -> tuple[pd.Series, pd.Series]:
    """For each row, its usernames as typed and, if none of them is usable, why not."""
    count = len(members.frame)
    typed, faults = pd.Series("", range(count), "str"), pd.Series("empty", range(count), "str")
    for start in range(0, len(members.cells), count):
        cells = members.cells[start : start + count].set_index("row")
        typed = typed.mask((typed != "") & (cells["typed"] != ""), typed + " | ") + cells["typed"]
        faults = faults.mask((faults == "empty") | (cells["reason"] == ""), cells["reason"])
    return typed, faults.replace("empty", "blank username")


def summary(links: pd.DataFrame, left: Members, right: Members) -> dict[str, Any]:
    """How many links were accepted, on what basis, and what became of each list's members."""
    accepted, in_review = (links[links["decision"] == decision] for decision in ("match", "review"))
    return {
        "matches": len(accepted),
        "confirmed": int((accepted["basis"] == "verdict").sum()),
        "by_key": int((accepted["basis"] == "key").sum()),
        "expected_wrong": round(float((1 - accepted["probability"]).sum()), 2),
        "review": len(in_review),
        "long_shots": int((in_review["probability"] < LONG_SHOT).sum()),
        "rejected": int((links["decision"] == "rejected").sum()),
        **{members.side: _side_summary(links, members) for members in (left, right)},
    }


def _side_summary(links: pd.DataFrame, members: Members) -> dict[str, Any]:
    states = _states(links, members)
    named = np.zeros(members.count, bool)
    named[members.cells["owner"][members.cells["username"] != ""]] = True
    matched, in_review = states == MATCHED, states == IN_REVIEW
    return {
        "file": members.source,
        "id_column": members.id_column,
        "username_columns": list(members.username_columns),
        "rows": len(members.frame),
        "members": members.count,
        "matched": int(matched.sum()),
        "review": int(in_review.sum()),
        "no_partner": int((~matched & ~in_review & named).sum()),
        "no_username": int((~matched & ~in_review & ~named).sum()),
    }


def _states(links: pd.DataFrame, members: Members) -> NDArray[np.object_]:
    """For each owner, the best that any link does for them."""
    states = np.full(members.count, NO_PARTNER, object)
    for decision, state in (("rejected", REJECTED), ("review", IN_REVIEW), ("match", MATCHED)):
        states[links[members.side][links["decision"] == decision].to_numpy(np.int64)] = state
    return states


def _kept(members: Members, keep: Sequence[str]) -> dict[str, str]:
    """The list's own spelling of each kept column that it has, and the user's."""
    return {column: name for name in keep if (column := find_column(members.frame, name)) is not None}


def _free_name(name: str, taken: Sequence[str]) -> str:
    return f"{name} (kept)" if column_key(name) in map(column_key, taken) else name
