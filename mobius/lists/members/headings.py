"""What a column's heading says that it holds, and whose value that is."""

import re
import tomllib
import unicodedata
from enum import IntEnum
from functools import lru_cache
from importlib.resources import files
from itertools import accumulate
from typing import NamedTuple

from labeling.sites import site_named

LONGEST_HEADING = 120
_INSIDE_A_WORD = 6  # a term of this many letters also ends a compound, as in "discordusername"
_UNSPACED = "\u2e80"  # scripts from here up put no spaces between words


class Standing(IntEnum):
    """How surely a column describes the row's own member: "Manager name", "Badge name", "Your name", "Name"."""

    FOREIGN = 0
    UNKNOWN = 1
    OWN = 2
    BARE = 3


class Heading(NamedTuple):
    """`kind` is one of the kinds in headings.toml, or blank, and `term` is what showed it."""

    kind: str
    standing: Standing
    term: str = ""


def _words(text: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", text).casefold()
    letters = (c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", "".join(letters)).replace("ı", "i").replace("ł", "l"))


_TABLE = tomllib.loads(files(__package__).joinpath("headings.toml").read_text("utf-8"))
_KINDS = {term: kind for kind, terms in _TABLE["kinds"].items() for term in _words(terms)}
_QUALIFIERS = {word: group for group, words in _TABLE["qualifiers"].items() for word in _words(words)}
_RANKS = {kind: -place for place, kind in enumerate(_TABLE["kinds"])}
_WEAK = ("profile", "member")


@lru_cache(maxsize=4096)
def read_heading(text: str) -> Heading:
    """The meaning of a heading such as "user_login", "Prénom" or "What is your Discord username?"."""
    text = re.sub(r"\(\S+ \S+ [^)]*\)|\(e\.g[^)]*\)", "", text[:LONGEST_HEADING]).replace("#", " number ")
    words = _words(text)
    term, others = _term(words)
    groups = {_QUALIFIERS.get(word) or ("services" if site_named(word) else "") for word in others}
    kind = _KINDS.get(term, "")
    if "foreign" in groups or ("things" in groups and kind not in ("email", "username", "id")):
        return Heading(kind, Standing.FOREIGN, term)
    if kind in ("", *_WEAK) and (site_named(text) or (not kind and groups == {"services"})):
        return Heading("username", Standing.OWN, "handle")
    kind = "nickname" if term == "name" and "services" in groups else kind
    if groups & {"", "things"} or not kind or ("services" in groups and kind in ("id", "number")):
        return Heading(kind, Standing.UNKNOWN, term)
    return Heading(kind, Standing.OWN if others else Standing.BARE, term)


def looks_like_a_heading(cell: str) -> bool:
    """Whether a cell reads like the heading of a member's id, username, name or address."""
    return len(cell) <= LONGEST_HEADING and "@" not in cell and read_heading(cell).standing >= Standing.OWN


def _term(words: list[str]) -> tuple[str, list[str]]:
    """The term that says most among these words, and the words around it."""
    joined, edges = "".join(words), [0, *accumulate(map(len, words))]
    stops = range(len(joined) + 1) if max(joined, default="") >= _UNSPACED else edges
    found = [
        (kind not in _WEAK, stop - start, _RANKS[kind], start)
        for stop in stops
        for start in range(max(stop - 24, 0), stop)
        if (kind := _KINDS.get(joined[start:stop]))
        and (
            start in edges
            or stop - start >= (2 if joined[start] >= _UNSPACED else _INSIDE_A_WORD)
            or _QUALIFIERS.get(joined[:start]) in ("own", "services")
        )
        and (stop in edges or stop - start > 1)
        and (joined[start:stop] not in ("first", "last", "given", "sn", "cn", "ad") or len(words) == 1)
    ]
    if not found:
        return "", words
    _, length, _, start = max(found)
    spaced = "".join(" " * (k in edges) + (c if not start <= k < start + length else " ") for k, c in enumerate(joined))
    return joined[start : start + length], spaced.split()
