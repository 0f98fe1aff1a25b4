"""Telling which columns of a member list hold its usernames, names and addresses, by heading and by content."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mobius import MobiusError
from mobius.lists.members.contents import Contents, contents_of
from mobius.lists.members.headings import Heading, Standing, read_heading
from mobius.tables.header import column_key, listed
from training.text.value_columns import read_values

FIELDS = ("username", "name", "email")
_SIGNED = re.compile(r"[^<@]+<.*@")
_FEDERATED = ("acct", "accountaddress", "handle", "handles")  # name@server under these is no e-mail address


@dataclass(frozen=True)
class Roles:
    """The columns that hold each field. The columns in `name_parts` make one name together, given name first."""

    username: Sequence[str] = ()
    name: Sequence[str] = ()
    email: Sequence[str] = ()
    name_parts: Sequence[str] = ()

    def columns(self, field: str) -> list[str]:
        return [*(self.name_parts if field == "name" else ()), *getattr(self, field)]


@dataclass(frozen=True)
class _Column:
    title: str
    heading: Heading
    contents: Contents

    def holds(self, least: float, *shapes: str) -> bool:
        return self.contents.share(*shapes) >= least

    @property
    def is_own(self) -> bool:
        return self.heading.standing >= Standing.OWN

    @property
    def is_text(self) -> bool:
        """Whether it holds text that differs from member to member, unless the heading leaves no doubt."""
        varied = self.contents.distinct >= (0.2 if self.is_own else 0.6) or self.heading.standing == Standing.BARE
        return bool(self.contents.full) and varied and not self.holds(0.6, "figure")


def find_column(frame: pd.DataFrame, name: str) -> str | None:
    """The column of exactly that name, or else of that name in another case and spacing."""
    if name in frame:
        return name
    alike = [column for column in frame.columns if column_key(column) == column_key(name)]
    return min(alike, key=lambda column: column.casefold() != name.strip().casefold(), default=None)


def named_column(frame: pd.DataFrame, source: str, name: str) -> str:
    """`find_column`, or a message that lists the choices."""
    if (column := find_column(frame, name)) is None:
        raise MobiusError(f"{source} has no column {name!r}. Choose one of {listed(list(frame.columns))}.")
    return column


def find_roles(frame: pd.DataFrame, named: dict[str, list[str]], id_column: str | None) -> Roles:
    """The role of each column. `named` holds the columns that the user gave for some fields, which may be none."""
    columns = {title: _Column(title, read_heading(title), found) for title, found in contents_of(frame).items()}
    taken = {id_column, *(title for titles in named.values() for title in titles)}
    free = [c for c in columns.values() if c.title not in taken and c.heading.standing != Standing.FOREIGN]
    free.sort(key=lambda c: (-round(c.contents.full * 2), -c.heading.standing))

    def claimed(field: str, found: list[_Column]) -> list[_Column]:
        if field in named:
            return [columns[title] for title in named[field]]
        free[:] = [column for column in free if column not in found]
        return found

    emails = claimed("email", _addresses(free))
    usernames = claimed("username", _usernames(free, bool(emails), bool(named.get("name"))))
    if "name" in named:
        names = claimed("name", [])
        parts = [c for c in names if c.heading.kind in ("given", "family") or c.holds(0.6, "word")]
        parts = sorted(parts, key=lambda c: c.heading.kind == "family") if len(parts) > 1 else []
    else:
        parts = _name_parts(free, usernames + emails)
        names = _names([column for column in free if column not in parts], usernames + emails, bool(parts))
        names = names or [c for c in emails if not parts and any(_SIGNED.match(cell) for cell in c.contents.cells)]
    names = [column for column in names if column not in parts]
    if not (usernames or names or parts or emails or "username" in named):
        usernames = [c for c in free if c.heading.kind not in ("id", "number")] if len(columns) <= 2 else []
        usernames = usernames if len(usernames) == 1 else []
    return Roles(*([column.title for column in found] for found in (usernames, names, emails, parts)))


def _of_kind(columns: list[_Column], *kinds: str) -> list[_Column]:
    return [column for column in columns if column.heading.kind in kinds and column.is_text]


def _own_or_first(columns: list[_Column]) -> list[_Column]:
    return [column for column in columns if column.is_own] or columns[:1]


def _addresses(columns: list[_Column]) -> list[_Column]:
    """Google Forms heads its respondents' addresses "Username", so content outranks such a heading."""
    headed = [c for c in _of_kind(columns, "email") if c.holds(0.1 if c.is_own else 0.5, "address")]
    others = [c for c in columns if c.holds(0.8, "address") and c.is_text and c.heading.term not in _FEDERATED]
    logins = [c for c in others if c.heading.kind in ("username", "id", "member", "name") and c.is_own]
    return _own_or_first(headed) + logins or others[:1]


def _usernames(columns: list[_Column], has_addresses: bool, has_names: bool) -> list[_Column]:
    headed = _of_kind(columns, "username")
    found = [c for c in headed if not c.holds(0.6, "words", "prose")]
    found = [c for c in found if c.is_own or not any(other.is_own and other.contents.full >= 0.5 for other in found)]
    loose = [c for c in _of_kind(columns, "nickname", "name", "member") if c.is_own or not found]
    has_names = has_names or any(c.holds(0.5, "words") for c in loose) or bool(_of_kind(columns, "given", "family"))
    loose = [c for c in loose if c.contents.full >= 0.5 and c.contents.distinct >= 0.8]
    handles = [c for c in loose if c.holds(0.6, "handle", "url")]
    if any(column.contents.full >= 0.5 for column in found):
        return found + [c for c in handles if has_names or c.heading.kind != "name"]
    if has_names and not handles:
        handles = [
            c for c in headed if c.is_own and c not in found and c.heading.term != "accountname"
        ]  # some forums allow spaces
    single_words = [
        c
        for c in loose
        if c.holds(0.7, "handle", "word")
        and "".join(c.contents.cells).isascii()
        and (c.heading.kind != "name" or not (has_addresses or has_names))
    ]
    unheaded = [
        c
        for c in columns
        if c.heading.kind in ("", "id", "profile") and c.contents.full >= 0.5 and c.contents.distinct >= 0.9
        if _reads_as_usernames(c)
    ]
    unheaded.sort(key=lambda c: -c.contents.echoed_in([other.contents for other in columns[:20] if other is not c]))
    blank = [c for c in columns if c.heading == ("username", Standing.BARE, "username") and not c.holds(0.6, "words")]
    return (_own_or_first(handles) or single_words[:1] or ([] if found else unheaded[:1])) + found or blank[:1]


def _reads_as_usernames(column: _Column) -> bool:
    """Profile addresses, or handles that people chose. Those that a machine made have one length, or one stem."""
    cells = [cell for cell in column.contents.cells if cell]
    if column.holds(0.8, "url"):
        return bool((read_values(pd.Series(cells, dtype="str"))["name"] != "").mean() >= 0.8)
    varied = len(cells) < 3 or (len(set(map(len, cells))) > 1 and len({cell[:2] for cell in cells}) > 1)
    return varied and column.holds(0.5, "handle") and column.holds(0.8, "handle", "word")


def _name_parts(columns: list[_Column], accounts: list[_Column]) -> list[_Column]:
    """The given and the family column. Beside one of them, "Nom", "Nombre" or "Name" may be the other."""
    given, family = (_own_or_first(_of_kind(columns, kind))[:1] for kind in ("given", "family"))
    if known := given + family:
        plain = [c for c in _of_kind(columns, "name") if c.heading.standing == Standing.BARE]
        rest = [c for c in plain if known[0].contents.echoed_in([c.contents]) < 0.5][:1]
        return (given or rest) + (family or rest) if rest or len(known) == 2 or not plain else []
    if _of_kind(columns, "name"):
        return []
    words = [c for c in _of_kind(columns, "") if c.holds(0.7, "word") and _is_echoed(c, accounts)]
    return words if len(words) == 2 else []


def _names(columns: list[_Column], accounts: list[_Column], has_parts: bool) -> list[_Column]:
    columns = [column for column in columns if not column.holds(0.6, "address", "url", "code")]
    spelt_out = [c for c in _of_kind(columns, "username", "member") if c.holds(0.5, "words") and not has_parts]
    headed = _of_kind(columns, "name")
    headed += spelt_out * (not any(c.is_own and c.contents.full >= 0.5 for c in headed))
    found = [c for c in headed if c.is_own] or [c for c in headed if not has_parts and not c.holds(0.5, "prose")][:1]
    found = [c for c in found if c.contents.full >= 0.3 or (c is found[0] and not has_parts)]
    nicknames = [c for c in _of_kind(columns, "nickname") if c.is_own and c.contents.full >= 0.3]
    if found or has_parts:
        return found + [column for column in nicknames if column.holds(0.5, "words")]
    unheaded = [c for c in _of_kind(columns, "") if c.holds(0.6, "words") and _is_echoed(c, accounts)]
    return unheaded[:1] or nicknames[:1]


def _is_echoed(column: _Column, accounts: list[_Column]) -> bool:
    """People's names recur in their usernames and addresses, and the names of their towns do not."""
    return not accounts or column.contents.echoed_in([account.contents for account in accounts]) >= 0.2
