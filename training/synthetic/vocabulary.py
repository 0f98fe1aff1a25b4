"""Open lists of names and words, from Faker and wordfreq, in plain letters."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import Any

from anyascii import anyascii
from wordfreq import get_frequency_dict, top_n_list

MATERIAL: dict[str, Any] = tomllib.loads(files("training.synthetic").joinpath("cultures.toml").read_text("utf-8"))
WORDS = 12_000
GRAMMAR_WORDS = 60  # the commonest words of a language hold its sentences together, and name nothing


@dataclass(frozen=True)
class Culture:
    """Given names, surnames and words that go together, commonest first."""

    given: list[str]
    family: list[str]
    words: list[str]


def plain(text: str) -> str:
    """The text in the letters a to z."""
    return re.sub("[^a-z]", "", anyascii(text).lower())


@cache
def culture(name: str) -> Culture:
    """One culture of `cultures.toml`."""
    entry = MATERIAL["cultures"][name]
    frequency = get_frequency_dict(entry["language"], "small")
    providers = [import_module(f"faker.providers.person.{locale}").Provider for locale in entry["locales"]]

    def names(kind: str) -> list[str]:
        lists = (getattr(p, f"{kind}_romanized_names", None) or getattr(p, f"{kind}_names") for p in providers)
        found = {word for listed in lists for name in listed if 3 <= len(word := plain(name)) <= 11}
        # The lists give no frequencies, but a common name is also a common word. The commonest words are just words.
        return sorted(found, key=lambda word: (-often if (often := frequency.get(word, 0)) < 3e-4 else 0, word[::-1]))

    return Culture(names("first"), names("last"), _words(entry["language"]))


@cache
def _words(language: str) -> list[str]:
    common = top_n_list(language, WORDS, wordlist="small")[GRAMMAR_WORDS:]
    return [word for word in map(plain, common) if 3 <= len(word) <= 11]
