"""Writing people as a .mailmap, from which git counts the same people."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists.members.contents import text_of
from mobius.lists.members.member_list import MemberList
from mobius.lists.members.roles import find_column
from mobius.lists.results import Result
from mobius.lists.results.people import best_of, name_merit
from mobius.tables import whole_file

HEADER = "# Written by mobius resolve. Each line gives a name and address, then the ones that they replace.\n"
_ENTRY = re.compile(r"(?!#) ?([^<>]*<[^<>]*>) ([^<>]*<[^<>]*>)")
_UNSIGNED = r"(?i)no-?reply|\(none\)|\.local(?:domain)?$|@[^.]*$|^[^@]*$|^root@"


def check_mailmap(path: Path, others: Sequence[Path]) -> None:
    """Raise unless the mailmap can be written, and would replace at most an earlier one of ours."""
    if path.resolve() in [other.resolve() for other in others] or not path.parent.is_dir() or path.is_dir():
        raise MobiusError(f"{path} cannot be the mailmap. Name a file of its own, in a folder that exists.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if file.read(len(HEADER)) != HEADER.encode():
                raise MobiusError(f"{path} was not written by mobius, and would be lost. Choose another name.")


def write_mailmap(result: Result, lists: Sequence[MemberList], path: Path) -> None:
    """Each person goes by their best name, and by the address under which they committed most.

    Every line names both the name and the address that it replaces, since strangers may share an address.
    """
    assert result.members is not None
    authors = pd.concat([_authors(each, result.members) for each in lists if each.roles.email], ignore_index=True)
    for name in ("name", "email"):
        authors[name] = authors[name].str.replace(r"[<>\x00-\x1f]", "", regex=True).str.strip()
    persons = authors["person"].factorize(sort=True)[0]
    share = authors["commits"].to_numpy() / (authors["commits"].max() + 1)
    reachable = (authors["email"] != "").to_numpy(int) + ~authors["email"].str.contains(_UNSIGNED).to_numpy(bool)
    merits = {"name": name_merit(authors["name"]), "email": reachable}
    proper = {
        name: authors[name].take(best_of(merit + share, persons)[persons]).array for name, merit in merits.items()
    }
    old, new = (names + " <" + emails + ">" for names, emails in ((authors["name"], authors["email"]), proper.values()))
    table = pd.DataFrame({"old": old, "new": new, "person": persons})
    # Two people could come out under one name and address, and git would count them as one.
    clash = table.groupby("new")["person"].transform("nunique") > 1
    table["new"] = table["new"].mask(clash, table["old"].take(best_of(share, persons)[persons]).array)
    needed = (table["old"] != table["new"]) | authors["email"].str.lower().duplicated(keep=False)
    needed &= ~table["new"].str.endswith("<>")
    old, new = (table[name].str.lstrip().tolist() for name in ("old", "new"))
    lines = {_line(new[row], old[row]) for row in np.flatnonzero(needed)} | _earlier_lines(path, old, new)
    with whole_file(path) as file:
        file.write_text(HEADER + "".join(f"{line}\n" for line in sorted(lines)), "utf-8")


def _line(new: str, old: str) -> str:
    return f"{' ' * new.startswith('#')}{new} {old}"


def _earlier_lines(path: Path, old: list[str], new: list[str]) -> set[str]:
    """The lines of the file that is replaced, which git applied before it listed today's authors.

    Git follows no chains, so they now lead to today's names.
    """
    today, lines = {before.lower(): after for before, after in zip(old, new, strict=True)}, set()
    for line in path.read_text("utf-8", "replace").splitlines()[1:] if path.is_file() else ():
        if not (parts := _ENTRY.fullmatch(line)):
            lines.add(line)
        else:
            lines.add(_line(today.get(parts[2].lower()) or today.get(parts[1].lower(), parts[1]), parts[2]))
    return lines - {""}


def _authors(each: MemberList, members: pd.DataFrame) -> pd.DataFrame:
    """The names and addresses of a list's members, each with its person and its number of commits."""
    title = find_column(each.frame, "commits")
    commits = pd.to_numeric(text_of(each.frame[title]), errors="coerce").fillna(1) if title else None
    persons = members.loc[members["list"] == each.name, "person"].sort_index().array
    table = pd.DataFrame(
        {"member": range(each.count), "person": persons, "commits": np.bincount(each.members, commits)}
    )
    by_handle = list(each.roles.username) == ["name"]  # most of its authors sign with a username
    for name, field in (("name", "username" if by_handle else "name"), ("email", "email")):
        values = each.values.loc[each.values["field"] == field, ["member", "value"]]
        table = table.merge(values.rename(columns={"value": name}), how="left").fillna({name: ""})
    return table[(table["email"] != "") | ((table["name"] != "") & (by_handle or not each.roles.username))]
