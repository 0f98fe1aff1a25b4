"""Building the lexicon: how often open lists' names and words begin with each prefix.

Only the starter is built from the lists. Every other model copies its lexicon.
"""

from collections import Counter, defaultdict
from pathlib import Path

import names
import numpy as np
from numpy.typing import NDArray
from simplemma.strategies import DefaultDictionaryFactory
from wordfreq import get_frequency_dict

from training.recipes.default.comparing.tokens import LEXICON_SIZE, LONGEST_TOKEN, STEPS_PER_BIT, place
from training.synthetic.community import AFTER, BEFORE, TITLES
from training.synthetic.vocabulary import MATERIAL, culture, plain
from training.text.letters import ALPHABET, BASE, END, FIRST_DIGIT, START

# Each language's share of the words, and how many of its commonest are read.
LANGUAGES = {
    "en": (16, 150_000), "de": (2, 25_000), "es": (2, 15_000), "fr": (1.5, 12_000), "pt": (1, 8_000),
    "it": (1, 8_000), "nl": (0.5, 5_000), "id": (0.5, 5_000), "tr": (0.4, 4_000), "pl": (0.4, 4_000),
    "sv": (0.4, 4_000),
}  # fmt: skip
CENSUS = {"given": ("first:female", "first:male"), "family": ("last",)}  # the files of the package `names`
FLATTENING = 0.6  # usernames favour common words less than prose does
Frequencies = dict[str, float]


def lexicon() -> dict[str, NDArray[np.generic]]:
    """The prefix table, and the letter trigrams that spell the tokens it lacks."""
    words, proper = _words()
    given, family = (_names(kind, words, proper) for kind in ("given", "family"))
    for token, frequency in proper.items():
        # A word that no dictionary has is mostly a name: of the kind that the lists say, or else a surname.
        listed = given.get(token, 0) + family.get(token, 0)
        share = given.get(token, 0) / listed if listed else 0.3
        if listed or len(token) > 3:
            given[token] += 0.5 * frequency * share
            family[token] += 0.5 * frequency * (1 - share)
        else:
            words[token] += frequency
    for affixes, share in ((BEFORE, 0.05), (AFTER, 0.07), (TITLES, 0.025)):
        _add(words, _zipf(affixes, 5), share * sum(words.values()))
    kinds = _scaled(given, 0.29), _scaled(family, 0.29), _scaled(words, 0.42)
    tokens = sorted({token for frequencies in kinds for token in frequencies if 2 <= len(token) <= LONGEST_TOKEN})
    parts = {token: [frequencies.get(token, 0.0) for frequencies in kinds] for token in tokens}
    return {"lexicon": _prefix_table(parts), "spelling": _trigrams(tokens)}


def _words() -> tuple[Frequencies, Frequencies]:
    """The words that dictionaries have, and those that they lack or capitalise."""
    words, proper = defaultdict[str, float](float), defaultdict[str, float](float)
    everything = sum(share for share, _ in LANGUAGES.values())
    for language, (share, count) in LANGUAGES.items():
        dictionary = DefaultDictionaryFactory().get_dictionary(language)
        common = list(get_frequency_dict(language).items())[:count]
        flattened = {word: min(often, 2e-4) ** FLATTENING for word, often in common if word.isalpha()}
        for word, frequency in _scaled(flattened, 2 * share / everything).items():
            lemma = dictionary.get(word) or (dictionary.get(word.title(), "").lower() if language == "de" else "")
            (words if lemma.islower() else proper)[plain(word)] += frequency
    return words, proper


def _names(kind: str, words: Frequencies, proper: Frequencies) -> Frequencies:
    """A mixture of each culture's names, by their frequency as words and by their rank, and of the US census."""
    found = defaultdict[str, float](float)
    everything = sum(entry["share"] for entry in MATERIAL["cultures"].values())
    for name, entry in MATERIAL["cultures"].items():
        listed, share = getattr(culture(name), kind), entry["share"] / everything
        _add(found, {t: 4e-6 + min(words.get(t, 0), 4e-5) + proper.get(t, 0) for t in listed}, 0.4 * share)
        _add(found, _zipf(listed, 20 if kind == "given" else 8), 0.6 * share)
    for key in CENSUS[kind]:
        rows = map(str.split, Path(names.FILES[key]).read_text("ascii").splitlines())
        _add(found, {row[0].lower(): max(float(row[1]), 2e-4) for row in rows}, 0.6 / len(CENSUS[kind]))
    return found


def _zipf(tokens: list[str], flatness: int) -> Frequencies:
    return {token: 1 / (rank + flatness) for rank, token in enumerate(tokens)}


def _add(found: Frequencies, more: Frequencies, total: float) -> None:
    for token, frequency in _scaled(more, total).items():
        found[token] += frequency


def _scaled(frequencies: Frequencies, total: float) -> Frequencies:
    factor = total / sum(frequencies.values())
    return {token: frequency * factor for token, frequency in frequencies.items()}


def _prefix_table(parts: dict[str, list[float]]) -> NDArray[np.uint32]:
    prefixes: Frequencies = defaultdict(float)
    for token, frequencies in parts.items():
        for stop in range(1, len(token) + 1):
            prefixes[token[:stop]] += sum(frequencies)
    table = np.zeros(LEXICON_SIZE, np.uint32)
    for prefix, frequency in sorted(prefixes.items(), key=lambda item: (-item[1], item[0])):
        given, family, _ = frequencies = parts.get(prefix, [0.0, 0.0, 0.0])
        whole = sum(frequencies)
        cost = min(round(-np.log2(frequency) * STEPS_PER_BIT), 63)
        ending = min(round(-np.log2(whole / frequency) * STEPS_PER_BIT), 30) if whole else 31
        kind = int(3.99 * given / whole) << 2 | int(3.99 * family / whole) if whole else 0
        symbols = np.array([ALPHABET.index(letter) for letter in prefix], np.uint8)
        place(table, symbols, cost << 9 | ending << 4 | kind)
    return table


def _trigrams(tokens: list[str]) -> NDArray[np.float32]:
    """P(symbol | the two before it). END has its chance, and the letters share 1 for when the token goes on."""
    counts = np.zeros((BASE, BASE, BASE))
    found = Counter(text[k : k + 3] for token in tokens for text in [f"^^{token}$"] for k in range(len(token) + 1))
    for gram, count in found.items():
        counts[tuple(ALPHABET.index(letter) for letter in gram)] = count
    chances = np.zeros(BASE)
    chances[[*range(1, FIRST_DIGIT), END]] = 1 / FIRST_DIGIT
    for seen in (counts.sum((0, 1)), counts.sum(0), counts):
        chances = 0.96 * (seen + 20 * chances) / (seen.sum(-1, keepdims=True) + 20) + 0.04 * chances
    chances[..., :START] /= chances[..., :START].sum(-1, keepdims=True)
    return chances.astype(np.float32)
