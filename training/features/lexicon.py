"""The dictionary and the language detector: built once from open word lists, cached, and carried by each model."""

import logging
import tempfile
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from training.features.behaviours import dictionary, language

log = logging.getLogger(__name__)

DICTIONARY_SIZE = 10_000
SHORTEST_WORD = 3
WORDS_PER_LANGUAGE = 20_000
REVISION = 1  # of how the tables are built; part of the cached file's name

Arrays = Mapping[str, NDArray[Any]]


class Lexicon:
    """The tables in the compact form that is stored, `arrays`, and in the forms that the kernels read."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: arrays[name] for name in ("dictionary", "languages")}
        self.words = dictionary.automaton(arrays["dictionary"])
        self.languages = language.detector(arrays["languages"])


def holds_lexicon(arrays: Arrays) -> bool:
    """Whether arrays read from a file include sound tables."""
    if "dictionary" not in arrays or "languages" not in arrays:
        return False
    costs = arrays["languages"]
    return dictionary.is_trie(arrays["dictionary"]) and costs.dtype == np.uint8 and costs.shape == language.SHAPE


@cache
def installed_lexicon() -> Lexicon:
    """The tables for the installed word lists, from the user's cache folder, where the first call puts them."""
    from importlib.metadata import version

    from platformdirs import user_cache_path

    versions = "-".join(version(package) for package in ("wordfreq", "simplemma", "anyascii"))
    return cached_lexicon(user_cache_path("mobius") / f"lexicon-{REVISION}-{versions}.npz")


def cached_lexicon(path: Path) -> Lexicon:
    """The tables in this file. A missing or damaged file is built anew."""
    try:
        with path.open("rb") as file:
            arrays = dict(np.load(file))
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        arrays = {}
    if not holds_lexicon(arrays):
        log.warning("Building the dictionary and the language detector. This happens once.")
        arrays = built_tables()
        _keep(arrays, path)
    return Lexicon(arrays)


def english_words() -> list[str]:
    """The dictionary: wordfreq's most frequent English words of at least three letters, all from a to z."""
    words = [word for word in training_words("en") if len(word) >= SHORTEST_WORD and word.isascii()]
    return words[:DICTIONARY_SIZE]


def built_tables() -> dict[str, NDArray[Any]]:
    """Both tables, computed from the word lists. This takes a few seconds."""
    costs = [language.trigram_costs(training_words(code)) for code in language.LANGUAGES]
    return {"dictionary": dictionary.trie(english_words()), "languages": np.column_stack(costs)}


def training_words(code: str) -> list[str]:
    """The words from which the detector learns a language, most frequent first."""
    if code == "et":  # wordfreq has no Estonian
        from simplemma.strategies import DefaultDictionaryFactory

        lemmas = sorted(set(filter(str.isalpha, DefaultDictionaryFactory().get_dictionary(code).values())))
        return lemmas[:: max(len(lemmas) // WORDS_PER_LANGUAGE, 1)]
    import wordfreq

    return list(filter(str.isalpha, wordfreq.iter_wordlist(code, "small")))[:WORDS_PER_LANGUAGE]


def _keep(arrays: dict[str, Any], path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:  # other processes see the file whole or not at all
            np.savez(Path(folder, path.name), **arrays)
            Path(folder, path.name).replace(path)
    except OSError as error:
        log.warning(f"Cannot keep them in {path.parent}: {error.strerror}. Set XDG_CACHE_HOME to a writable folder.")
