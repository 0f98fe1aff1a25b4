"""Display names as people write them, reduced to the words of the name with the given name first."""

import re

import pandas as pd

from labeling.sites.handles import is_placeholder
from training.text.decoration import segments, visible

TITLES = "mr mrs ms miss mx dr prof professor sir dame rev herr frau dott ing dipl mme mlle sra srta eng capt hon"
SUFFIXES = "jr sr ii iii iv phd md mba esq cpa msc bsc mph dds dvm pmp cfa jd rn inc llc ltd gmbh"
# What software fills in for a missing name.
DEFAULTS = "your name|first(?: ?name)? last(?: ?name)?|full name|user ?name|no name|no author|system administrator"
LONGEST_NAME = 300
_TITLES, _SUFFIXES = frozenset(TITLES.split()), frozenset(SUFFIXES.split())
_WORD = "(?:[A-ZÀ-ÖØ-Þ]?[a-zß-öø-ÿ]{2,30}|[A-Z]{2,30})"
_PLAIN = f"{_WORD}(?:(?: [A-Z])?[ -]{_WORD}){{0,4}}(?: [A-Z])?"
_SPECIAL = rf"\b(?:{'|'.join([*sorted(_TITLES | _SUFFIXES), DEFAULTS])})\b"
_HUMP = re.compile(r"(?<=[A-Za-z][a-z]{2})(?<!Mac)(?=[A-Z][a-z]{2})")
_SPACED_OUT = re.compile(r"(?<!\S)(?:\w ){3,}\w(?!\S)")
_NICKNAME = re.compile(r'(?<=\w )["“„«][^"“”«»]+["”“»](?= \w)')


def clean_names(typed: "pd.Series[str]") -> "pd.Series[str]":
    """`clean_name` for each. Arrow picks out those that only need lower case."""
    names = typed.str.lower()
    odd = ~typed.str.fullmatch(_PLAIN) | names.str.contains(_SPECIAL)
    numbers, distinct = typed[odd].factorize()
    names[odd] = pd.array([clean_name(str(name)) for name in distinct.tolist()], dtype="str").take(numbers)
    return names


def clean_name(typed: str) -> str:
    """Lower-case words without titles, pronouns, emoji or notes: `Sears, Dr. Ivan (he/him)` gives `ivan sears`."""
    text = visible(typed[:LONGEST_NAME])
    if is_placeholder(text.lower()) or re.fullmatch(r"\S+@\S+\.\S+|https?://\S+", text):
        return text.lower()
    text = _SPACED_OUT.sub(lambda found: found[0].replace(" ", ""), _NICKNAME.sub("", text))
    text = re.sub(r"\bph\.? ?d\b|\bm\.d\b", "phd", _HUMP.sub(" ", text).lower())
    # The comma is passed through as a word of its own.
    name = next(iter(segments(re.sub("['’`]", "", text).replace(",", " 0comma0 "))), "")
    parts = [words for part in name.split("0comma0") if (words := _words(part))]
    if len(parts) > 1 and (len(parts[0]) == 1 or len(parts[1]) < 3):
        name = " ".join(parts[1] + parts[0])
    else:
        name = " ".join(parts[0]) if parts else ""
    return "" if re.fullmatch(DEFAULTS, name) else name


def bracketed(typed: "pd.Series[str]") -> "pd.Series[str]":
    """The one word in brackets or quotation marks, in lower case, for the names that have one. It may be an alias."""
    noted = typed[typed.str.contains('[("“[]')]
    return noted.str.extract(r'[("“\[]@?([\w.-]{3,})[)"”\]]', expand=False).dropna().str.lower()


def latin(text: str) -> str:
    """The text in lower-case ASCII."""
    from anyascii import anyascii  # its tables take time to load

    return anyascii(text).lower()


def _words(text: str) -> list[str]:
    words = [word for word in (word.strip("-@&") for word in re.split(r"[ ._]+", text)) if word]
    while len(words) > 1 and words[0] in _TITLES:
        del words[0]
    # Md opens many Bengali names, so a suffix counts only at the end.
    while words and words[-1] in _SUFFIXES:
        del words[-1]
    return words
