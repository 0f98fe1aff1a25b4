"""Telling which columns of a member list hold its ids and usernames."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from labeling.sites import site_named
from mobius import MobiusError
from mobius.tables.header import column_key, listed

_USERNAME = re.compile(
    r".*(?:username|handle|screenname|nickname|loginname|benutzername)s?(?:\d|[?:*]*(?:\(.*\))?[?:*]*)"
    r"|(?:user|login|nick|alias|acct|account|accountname|gamertag|pseudo|usuario|discordtag)(?:\d|\(.*\))?"
)
_MAYBE_USERNAME = re.compile(
    r"(?:display|member|forum|chat|game|ingame|player|profile)?name|members?|users|(?:profile)?(?:url|link)|profile"
    r"|accountaddress"
)
_OWNERS = "user|member|membership|account|profile|person|contact|customer|subscriber|record"
_ID = re.compile(rf"(?:{_OWNERS})?(?:id|uid|uuid)|identity")
_NUMBER = re.compile(rf"(?:{_OWNERS})?(?:number|num|no|nr|#)\.?|mitglieds?(?:nummer|nr\.?)")
_OTHER_ID = re.compile(r".*(?:[ _.-][iI][dD]|[a-z]I[dD])")


def looks_like_a_heading(cell: str) -> bool:
    """Whether a cell reads like the name of an id or username column."""
    key = column_key(cell)
    return any(pattern.fullmatch(key) for pattern in (_USERNAME, _MAYBE_USERNAME, _ID, _NUMBER))


def find_column(frame: pd.DataFrame, name: str) -> str | None:
    """The column of that name, whatever its case and spacing."""
    if name in frame:
        return name
    return next((column for column in frame.columns if column_key(column) == column_key(name)), None)


def named_column(frame: pd.DataFrame, source: str, name: str) -> str:
    """`find_column`, or a message that lists the choices."""
    if (column := find_column(frame, name)) is None:
        raise MobiusError(f"{source} has no column {name!r}. Choose one of {listed(list(frame.columns))}.")
    return column


def id_column(frame: pd.DataFrame, source: str, option: str, usernames: Sequence[str]) -> str | None:
    """The obvious id column, if there is one. "Team ID" may group strangers, so such a column must not repeat."""
    tests: list[Callable[[str], object]] = [
        lambda column: column_key(column) == "id",
        lambda column: _ID.fullmatch(column_key(column)),
        lambda column: _NUMBER.fullmatch(column_key(column)),
        lambda column: _OTHER_ID.fullmatch(column) and frame[column].is_unique,
    ]
    found = _first_found([column for column in frame.columns if column not in usernames], tests)
    if len(found) > 1:
        raise MobiusError(
            f"{source} has several columns that could be the id: {listed(found)}. Name one with {option}."
        )
    return found[0] if found else None


def username_column(frame: pd.DataFrame, source: str, option: str, id_name: str | None) -> str:
    """The obvious username column, or a message that lists the choices."""
    columns = [column for column in frame.columns if column != id_name]
    others = [column for column in columns if not _ID.fullmatch(column_key(column))]
    tests: list[Callable[[str], object]] = [
        lambda column: column_key(column) == "username" and not _holds_addresses(frame[column]),
        lambda column: _USERNAME.fullmatch(column_key(column)) or site_named(column),
        lambda column: _MAYBE_USERNAME.fullmatch(column_key(column)),
        lambda column: others == [column] and len(frame.columns) == 2,
    ]
    found = _first_found(columns, tests)
    if len(found) > 1:
        raise MobiusError(
            f"{source} has several columns that could hold usernames: {listed(found)}. "
            f"Name one with {option}, or repeat it to use several."
        )
    if not found and len(frame.columns) == 1:
        raise MobiusError(
            f"{source} begins with {listed(list(frame.columns))}, which may be a heading or a member. "
            f"If it is a heading, name it with {option}; if not, add a header row that says username."
        )
    if not found:
        raise MobiusError(
            f"{source} has no obvious username column among {listed(list(frame.columns))}. "
            f"Name one with {option}, or add a header row if there is none."
        )
    return found[0]


def _holds_addresses(cells: pd.Series) -> bool:
    """Google Forms heads the respondents' e-mail addresses "Username", beside whatever the form asked for."""
    return bool(cells.head(100).astype("str").str.contains(r"\w@\w").all())


def _first_found(columns: Sequence[str], tests: Sequence[Callable[[str], object]]) -> list[str]:
    return next((found for test in tests if (found := list(filter(test, columns)))), [])
