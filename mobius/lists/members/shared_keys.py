"""Links that a shared key, such as a member number or an e-mail address, settles or speaks against."""

import logging
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labeling.sites import plain_text
from mobius import MobiusError
from mobius.lists.members.contents import BLANK, fits, text_of
from mobius.lists.members.member_list import MemberList
from mobius.lists.members.roles import named_column

log = logging.getLogger(__name__)
ENDS = ["first", "second"]


def key_columns(rule: str) -> tuple[str, str]:
    """The two columns in LEFT=RIGHT. One name alone stands for both."""
    left, equals, right = rule.partition("=")
    if not left.strip() or (equals and not right.strip()):
        raise MobiusError(f"--same-if {rule!r} does not name two columns. Write it as in --same-if Email=Mail.")
    return left, right or left


@dataclass(frozen=True)
class Keys:
    """The keys that one rule reads: `left` has the columns first and key, and `right` has second and key."""

    rule: str
    title: str
    left: pd.DataFrame
    right: pd.DataFrame

    @classmethod
    def of(cls, left: MemberList, right: MemberList, rule: str) -> "Keys":
        """The members of the right list are numbered on from those of the left."""
        first, second = key_columns(rule)
        title = named_column(left.frame, left.source, first)
        rights = _keys(right, named_column(right.frame, right.source, second), "second", left.count)
        return cls(rule, title, _keys(left, title, "first", 0), rights)

    @property
    def are_addresses(self) -> bool:
        """A person has one member number, but may well have two addresses."""
        return bool(self.left["key"].str.contains("@", regex=False).mean() > 0.5)

    def links(self, many_to_one: bool) -> pd.DataFrame:
        """The members whose keys are equal, with `why`. A key that points two ways settles nothing."""
        common = self.left["key"][self.left["key"].isin(self.right["key"])].nunique()
        left = self.left if many_to_one else self.left.drop_duplicates("key", keep=False)
        equal = left.merge(self.right.drop_duplicates("key", keep=False), on="key")
        links = equal[ENDS].drop_duplicates()
        shared = links.duplicated("second", keep=False) & (not many_to_one)
        links = links[~(links.duplicated("first", keep=False) | shared)]
        if not common:
            log.warning("--same-if %s settled nothing: the two columns have no value in common.", self.rule)
        elif unused := common - equal.merge(links)["key"].nunique():
            log.warning(
                "--same-if %s: %s values point to several members, and were not used.", self.rule, f"{unused:,}"
            )
        return links.assign(why=f"same {self.title}")

    def differ(self, links: pd.DataFrame) -> NDArray[np.bool_]:
        """Whether both members of each link have a key, and none in common."""
        equal = links[ENDS].assign(row=np.arange(len(links))).merge(self.left).merge(self.right)["row"]
        both = links["first"].isin(self.left["first"]) & links["second"].isin(self.right["second"])
        return np.asarray(both.to_numpy(bool) & ~np.isin(np.arange(len(links)), equal))


def _keys(members: MemberList, column: str, end: str, start: int) -> pd.DataFrame:
    typed = text_of(members.frame[column]).reset_index(drop=True)
    keys, untidy = typed.str.lower(), ~typed.str.fullmatch(r"(?:[A-Za-z0-9][A-Za-z0-9@._+-]*[A-Za-z0-9])?")
    keys = keys.mask(untidy, typed[untidy].map(lambda value: plain_text(value).removeprefix("mailto:")).astype("str"))
    usable = (keys.str.strip("0 +-.()") != "") & ~fits(keys, BLANK)
    keys = keys.str.replace(r"^0*([0-9]+)(?:\.0)?$", r"\1", regex=True)
    return pd.DataFrame({end: members.members + start, "key": keys})[usable].drop_duplicates()
