"""A reviewer's verdicts: reading them as typed, and finding those that contradict each other."""

import re
from collections.abc import Callable
from unicodedata import normalize

import pandas as pd

from mobius import MobiusError
from mobius.lists.members.contents import text_of
from mobius.lists.results.grouping import Groups
from mobius.tables.header import rows_named

YES, NO, UNSURE = CHOICES = ("yes", "no", "unsure")
MATCH, REVIEW, REJECTED, ABSENT = DECISIONS = ("match", "review", "rejected", "absent")
REASONS = {YES: "you confirmed it", NO: "you rejected it", UNSURE: "you were unsure"}
_SPELLINGS = {
    YES: "yes y true 1 match same confirm confirmed accept accepted ok correct ✓ ✔ ja oui si sí",
    NO: "no n false 0 different reject rejected wrong incorrect nomatch notsame ✗ ✘ nein non",
    UNSURE: "unsure ? maybe notsure",
}
_MEANINGS = {word: verdict for verdict, words in _SPELLINGS.items() for word in words.split()}


def written_verdicts(table: pd.DataFrame) -> pd.Series:
    """Each row's verdict as yes, no, unsure or blank, or else as it was written."""
    return _words(table["verdict"], _MEANINGS)


def edited_decisions(table: pd.DataFrame) -> pd.Series:
    """The rows in which a reviewer wrote over the decision, taking it for the verdict."""
    if "decision" not in table:
        return pd.Series(False, table.index)
    return ~_words(table["decision"], {}).isin([*DECISIONS, ""])


def understood_verdicts(table: pd.DataFrame, source: str) -> pd.Series:
    """`written_verdicts`, or a refusal that names the rows."""
    words = written_verdicts(table)
    for faulty, fault in (
        (edited_decisions(table), "the decision was edited. Put yes or no in the verdict column instead"),
        (~words.isin([*CHOICES, ""]), "the verdict is not understood. Write yes, no or unsure"),
    ):
        if faulty.any():
            raise MobiusError(f"{source}, {rows_named(table.index[faulty].tolist())}: {fault}.")
    return words


def one_per_pair(links: pd.DataFrame) -> pd.DataFrame:
    """The links (`first`, `second`, `verdict`) that have a verdict, once each. A yes or a no outranks an unsure."""
    given = links[links["verdict"] != ""].sort_values("verdict", key=lambda words: words == UNSURE, kind="stable")
    ends = given[["first", "second"]]
    return given[~pd.DataFrame({"low": ends.min(axis=1), "high": ends.max(axis=1)}).duplicated().to_numpy()]


def refuse_rival_partners(links: pd.DataFrame, source: str, many_to_one: bool) -> None:
    """Raise, naming all such rows, if verdicts on two lists differ on a pair or give a member two partners."""
    given = links[links["verdict"].isin([YES, NO])]
    confirmed = given[given["verdict"] == YES].drop_duplicates(["first", "second"])
    twice = "one {} member is confirmed with several partners"
    faults = {
        "the same pair has different verdicts": given.groupby(["first", "second"])["verdict"].transform("nunique") > 1,
        twice.format("left"): confirmed.duplicated("first", keep=False),
        twice.format("right") + " (see --many-to-one)": confirmed.duplicated("second", keep=False) & (not many_to_one),
    }
    if found := [f"{rows_named(rows.index[rows].tolist())}: {fault}" for fault, rows in faults.items() if rows.any()]:
        raise MobiusError(f"{source}, {'; '.join(found)}. Keep one of each.")


def refuse_contradictions(links: pd.DataFrame, source: str, called: Callable[[int], str]) -> None:
    """Raise, naming them all, if a no stands between members that a chain of yeses joins."""
    confirmed, rejected = (links.loc[links["verdict"] == word, ["first", "second"]].to_numpy() for word in (YES, NO))
    groups = Groups(())
    for first, second in confirmed.tolist():
        groups.join(first, second)
    faults: dict[int, list[str]] = {}
    for word, pairs in ((NO, rejected), (YES, confirmed)):
        for first, second in pairs.tolist():
            group = groups.of(first)
            if group == groups.of(second) and first != second and (word == NO or group in faults):
                faults.setdefault(group, []).append(f"{word} to {called(first)} with {called(second)}")
    if faults:
        named = "; ".join(", ".join(verdicts) for verdicts in faults.values())
        raise MobiusError(f"{source} has verdicts that contradict each other: {named}. Change one in each group.")


def _words(column: pd.Series, meanings: dict[str, str]) -> pd.Series:
    codes, typed = text_of(column).factorize()
    words = [
        re.sub(r"(?<=[a-z])[.!]$", "", re.sub("[\\s\ufe0f]+", "", normalize("NFKC", text).lower())) for text in typed
    ]
    return pd.Series(pd.array([meanings.get(word, word) for word in words], "str").take(codes), column.index)
