"""Open lists of names and words in plain letters, from Faker, wordfreq and names.toml."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from itertools import product
from typing import Any

from anyascii import anyascii
from wordfreq import get_frequency_dict, top_n_list

MATERIAL: dict[str, Any]
NAMES: dict[str, Any]
MATERIAL, NAMES = (
    tomllib.loads(files("training.synthetic").joinpath(file).read_text("utf-8"))
    for file in ("cultures.toml", "names.toml")
)
WORDS = 12_000
GRAMMAR_WORDS = 60  # the commonest words of a language hold its sentences together, and name nothing
Spellings = tuple[str, list[str]]
"""A name in its own script, or "", and its romanisations, the usual one first."""


@dataclass(frozen=True)
class Culture:
    """Given names, surnames and words that go together, commonest first, with the rest of its cultures.toml entry.

    `spellings` gives the names that share one usual romanisation, where more than that is known of them.
    """

    given: list[str]
    family: list[str]
    words: list[str]
    spellings: dict[tuple[str, str], list[Spellings]]
    middle: float
    surnames: int
    order: str


def plain(text: str) -> str:
    """The text in the letters a to z."""
    return re.sub("[^a-z]", "", anyascii(text).lower())


@cache
def culture(name: str) -> Culture:
    """One culture of `cultures.toml`."""
    entry, spellings = MATERIAL["cultures"][name], defaultdict(list)
    names: dict[str, dict[str, None]] = {"given": {}, "family": {}}
    for kind, found in names.items():
        for native, romanised in (*_listed(name, kind), *_from_faker(name, kind)):
            found[romanised[0]] = None
            if native:
                spellings[kind, romanised[0]].append((native, romanised))
    return Culture(
        list(names["given"]),
        list(names["family"]),
        _words(entry["language"]),
        dict(spellings),
        entry["middle"],
        entry.get("surnames", 1),
        entry.get("order", "{given} {family}"),
    )


def _listed(name: str, kind: str) -> list[Spellings]:
    """The names of names.toml, and then those made of a head and a tail."""

    def entries(text: str) -> list[Spellings]:
        return [(native, rest.split("/")) for native, _, rest in (entry.rpartition("=") for entry in text.split())]

    material = NAMES.get(name, {})
    heads, tails = (enumerate(entries(text), 3) for text in material.get(f"{kind}_parts", ("", "")))
    ranked = sorted(product(heads, tails), key=lambda parts: parts[0][0] * parts[1][0])
    return entries(material.get(kind, "")) + [
        (head[0] + tail[0], ["".join(parts) for parts in product(head[1], tail[1])])
        for (_, head), (_, tail) in ranked
        if head != tail
    ]


def _from_faker(name: str, kind: str) -> list[Spellings]:
    """Most of Faker's lists give no frequencies, but a common name is also a common word."""
    entry, found = MATERIAL["cultures"][name], dict[str, str]()
    frequency = get_frequency_dict(entry["language"], "small")
    for locale in entry["locales"]:
        provider = import_module(f"faker.providers.person.{locale}").Provider
        for written in provider.first_names if kind == "given" else provider.last_names:
            text = written
            for pattern, replacement in NAMES.get(name, {}).get("rewrites", ()):
                text = re.sub(pattern, replacement, text)
            if (2 if name in NAMES else 3) <= len(word := plain(text)) <= 13:
                found[word] = found.get(word) or (written.lower() if name in NAMES and not written.isascii() else "")

    def rank(word: str) -> tuple[float, str]:
        often = frequency.get(word, 0)
        return -often if often < 3e-4 and name not in NAMES else 0, word[::-1]  # the commonest words are just words

    return [(found[word], [word]) for word in sorted(found, key=rank)]


@cache
def _words(language: str) -> list[str]:
    common = top_n_list(language, WORDS, wordlist="small")[GRAMMAR_WORDS:]
    return [word for word in map(plain, common) if 3 <= len(word) <= 11]
