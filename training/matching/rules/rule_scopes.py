"""Where a rule is looked for: in one list's logins, made from the names or the usernames in the other lists."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from training.matching.rules.hashed_spans import Mask, Positions
from training.matching.rules.name_parts import folded


@dataclass(frozen=True, eq=False)
class Scope:
    """`sources` has the columns `member`, `list`, `text` and `typed`; `logins` `member`, `field` and ASCII `text`."""

    sources: pd.DataFrame
    logins: pd.DataFrame
    from_names: bool

    def covers(self, first: Positions, second: Positions, lists: Positions) -> Mask:
        """Which pairs of members have a source on one side and a login on the other."""
        source, login = np.zeros((2, len(lists)), bool)
        source[self.sources["member"]] = login[self.logins["member"]] = True
        return np.asarray(source[first] & login[second] | source[second] & login[first])

    def rows(self, pairs: Positions) -> tuple[Positions, Positions]:
        """The rows of `sources` and of `logins` for the pairs of members, given one to a row in either order."""
        if not len(pairs):
            return pairs[:, 0], pairs[:, 1]
        both = pd.DataFrame(np.concatenate([pairs, pairs[:, ::-1]]), columns=["source", "login"])
        for end, table in (("source", self.sources), ("login", self.logins)):
            both = both.merge(pd.DataFrame({end: table["member"].array, f"{end}_row": range(len(table))}), on=end)
        return both["source_row"].to_numpy(), both["login_row"].to_numpy()

    @property
    def most_links(self) -> int:
        """The number of true links if the lists overlapped as far as they can."""
        sources = self.sources.drop_duplicates("member")["list"].value_counts()
        return int(sources.clip(upper=self.logins["member"].nunique()).sum())


def scopes(values: pd.DataFrame, lists: Positions) -> Iterator[Scope]:
    """Two for each list, where it has logins to explain.

    A login says nothing more than the full name that it was made from, so members who show theirs are left out.
    """
    values = values.assign(list=lists[values["member"]])
    is_name, spaced = values["field"] == "name", values["text"].str.contains(" ", regex=False)
    named, fully_named = np.zeros((2, len(lists)), bool)
    named[values["member"][is_name]] = fully_named[values["member"][is_name & spaced]] = True
    values = values.assign(named=named[values["member"]], full=fully_named[values["member"]], spaced=spaced)
    handles, names = values[~is_name], values[is_name]
    every_login = pd.concat([handles, names[~names["spaced"] & ~names["member"].isin(handles["member"])]])
    alone = values["list"].nunique() == 1
    for number, logins in every_login.groupby("list"):
        logins = logins.assign(text=folded(logins["text"]))
        nameless = logins[~logins["full"] & ~logins["spaced"]]
        others = handles[handles["list"] != number]
        own_names = names[names["spaced"]] if alone else names[names["list"] != number]
        unnamed = others[~others["named"]]
        found = [
            Scope(pd.concat([own_names, _read_as_names(unnamed, logins)]), nameless, from_names=True),
            Scope(others, logins if len(unnamed) > len(others) / 2 else nameless, from_names=False),
        ]
        yield from (scope for scope in found if len(scope.sources) and len(scope.logins))


def _read_as_names(handles: pd.DataFrame, logins: pd.DataFrame) -> pd.DataFrame:
    """Usernames such as "ivan.sears", from lists where that is the norm, unless the logins simply repeat them."""
    worded = handles["text"].str.contains(r"[^\d._ -][._ ]+[^\d._ -]")
    names: pd.DataFrame = handles[worded & (worded.groupby(handles["list"]).transform("mean") > 0.5)]
    if names.empty:
        return names
    repeated = pd.Index(logins["text"].unique()).get_indexer(pd.Index(names["text"])) >= 0
    names = names.assign(typed=names["text"], text=names["text"].str.replace(r"[\d._ ]+", " ", regex=True).str.strip())
    return names.iloc[np.flatnonzero(names["spaced"] | ~repeated)]
