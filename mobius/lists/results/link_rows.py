"""Rows that show two members side by side: making them, naming their rivals, and putting questions in order."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mobius.lists.members.contents import text_of
from mobius.lists.members.member_list import Numbers, joined
from mobius.lists.members.roles import FIELDS, find_column
from mobius.lists.results.recognition import named_members
from training.matching.feedback import question_order

SIDES = ("left", "right")
ENDS = ("first", "second")
FINDINGS = ("verdict", "weight", "probability", "decision", "why", "rivals", "pattern")
LONG_SHOT = 0.2
MOST_RIVALS = 3


def side_by_side(left: pd.DataFrame, right: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The rows of two tables of members in one table, with like columns adjacent."""
    sides = list(zip(SIDES, (left, right), strict=True))
    return pd.DataFrame(
        {f"{side}_{name}": rows[name].array for name in columns for side, rows in sides if name in rows}
    )


def side_of(links: pd.DataFrame, side: str) -> pd.DataFrame:
    """The list, id and fields of one member of each link, as text."""
    blank = pd.Series("", links.index, "str")
    titles = {name: find_column(links, f"{side}_{name}") for name in ("list", "id", *FIELDS)}
    columns = {name: blank if title is None else text_of(links[title]) for name, title in titles.items()}
    return pd.DataFrame(columns if f"{side}_list" in links else columns | {"list": blank + side})


def with_ends(links: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The links with `first` and `second`, and the table of members in which those are positions."""
    codes, members = named_members(pd.concat([side_of(links, side) for side in SIDES], ignore_index=True))
    return links.assign(first=codes[: len(links)], second=codes[len(links) :]), members


def account_of(members: pd.DataFrame) -> pd.Series:
    """What to call each member: its username, or else its address, or else its name."""
    address = members["email"].mask(members["email"] == "", members["name"])
    return members["username"].mask(members["username"] == "", address)


def rivals_of(links: pd.DataFrame, is_open: pd.Series, many_to_one: bool = False) -> pd.Series:
    """For each open link, the other partners that its two members are offered in the same list."""
    rows = np.flatnonzero(is_open)
    asked, offers = links.take(rows), []
    percent = text_of((100 * asked["probability"].fillna(0)).round().astype(int))
    for end, side in list(zip(ENDS, SIDES[::-1], strict=True))[: 1 if many_to_one else 2]:
        partner = side_of(asked, side)
        label = account_of(partner) + " (" + partner["list"] + " " + partner["id"] + ", " + percent + "%)"
        offer = {"member": asked[end], "list": partner["list"], "label": label, "chance": asked["probability"]}
        offers.append(pd.DataFrame(offer).assign(row=rows))
    table = pd.concat(offers).sort_values("chance", ascending=False, kind="stable")
    table = table.assign(slot=table["member"].to_numpy() * len(table) + table["list"].factorize()[0])
    best = table.groupby("slot").head(MOST_RIVALS + 1)
    pairs = best.merge(table[["slot", "row"]], on="slot", suffixes=("_of_rival", ""))
    pairs = pairs[pairs["row"] != pairs["row_of_rival"]].groupby("row").head(MOST_RIVALS)
    return joined(pairs["label"], pairs["row"].to_numpy(), len(links), "; ").set_axis(links.index)


def in_question_order(links: pd.DataFrame, is_open: pd.Series) -> pd.DataFrame:
    """The open links, a member's candidates together. Long shots come last, and after them what was left unsure."""
    order = question_order(links[is_open | (links["verdict"] != "")])
    asked = links.assign(is_open=is_open)[is_open | (links["verdict"] != "")].take(order)
    asked = asked[asked.pop("is_open")]
    long_shots = asked["probability"].groupby(bands(asked)).transform("max") < LONG_SHOT
    return asked.take(np.lexsort((long_shots, asked["verdict"] != "")))


def bands(links: pd.DataFrame) -> Numbers:
    """A number for each run of neighbouring links that are about one member."""
    continues = np.any([links[end].diff().to_numpy() == 0 for end in ENDS], axis=0)
    return np.cumsum(~continues)
