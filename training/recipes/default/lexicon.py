"""Building the lexicon: how often open lists' names and words begin with each prefix.

Only the starter is built from the lists. Every other model copies its lexicon.
"""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray
from wordfreq import get_frequency_dict

from training.invented.vocabulary import MATERIAL, culture, plain
from training.letters import ALPHABET, BASE, END, FIRST_DIGIT, START
from training.recipes.default.tokens import LEXICON_SIZE, LONGEST_TOKEN, STEPS_PER_BIT, place

# Each language's share of the words, and how many of its commonest are read.
LANGUAGES = {
    "en": (16, 110_000), "de": (2, 25_000), "es": (2, 15_000), "fr": (1.5, 12_000), "pt": (1, 8_000),
    "it": (1, 8_000), "nl": (0.5, 5_000), "id": (0.5, 5_000), "tr": (0.4, 4_000), "pl": (0.4, 4_000),
    "sv": (0.4, 4_000), "ru": (0.3, 3_000),
}  # fmt: skip
FLATTENING = 0.6  # usernames favour common words less than prose does
SHARES = {"given": 0.27, "family": 0.23, "word": 0.5}


def lexicon() -> dict[str, NDArray[np.generic]]:
    """The prefix table, and the letter trigrams that spell the tokens it lacks."""
    frequency: dict[str, float] = defaultdict(float)
    for language, (share, count) in LANGUAGES.items():
        common = list(get_frequency_dict(language).items())[:count]
        flattened = {word: min(often, 2e-4) ** FLATTENING for word, often in common}
        for word, mass in _scaled(flattened, share).items():
            frequency[plain(word)] += mass
    kinds = {"word": _scaled(frequency, SHARES["word"])}
    for kind in ("given", "family"):
        names: dict[str, float] = defaultdict(float)
        for name, entry in MATERIAL["cultures"].items():
            # The lists give no frequencies, but a common name is also a common word.
            listed = {token: 1e-6 + min(kinds["word"].get(token, 0), 4e-5) for token in getattr(culture(name), kind)}
            for token, mass in _scaled(listed, entry["share"]).items():
                names[token] += mass
        kinds[kind] = _scaled(names, SHARES[kind])
    tokens = sorted({token for masses in kinds.values() for token in masses if 2 <= len(token) <= LONGEST_TOKEN})
    parts = {token: [kinds[kind].get(token, 0.0) for kind in SHARES] for token in tokens}
    return {"lexicon": _prefix_table(parts), "spelling": _trigrams(tokens)}


def _scaled(masses: dict[str, float], total: float) -> dict[str, float]:
    factor = total / sum(masses.values())
    return {token: mass * factor for token, mass in masses.items()}


def _prefix_table(parts: dict[str, list[float]]) -> NDArray[np.uint32]:
    prefixes: dict[str, float] = defaultdict(float)
    for token, masses in parts.items():
        for stop in range(1, len(token) + 1):
            prefixes[token[:stop]] += sum(masses)
    table = np.zeros(LEXICON_SIZE, np.uint32)
    for prefix, mass in sorted(prefixes.items(), key=lambda item: (-item[1], item[0])):
        given, family, _ = masses = parts.get(prefix, [0.0, 0.0, 0.0])
        whole = sum(masses)
        cost = min(round(-np.log2(mass) * STEPS_PER_BIT), 63)
        ending = min(round(-np.log2(whole / mass) * STEPS_PER_BIT), 30) if whole else 31
        kind = int(3.99 * given / whole) << 2 | int(3.99 * family / whole) if whole else 0
        symbols = np.array([ALPHABET.index(letter) for letter in prefix], np.uint8)
        place(table, symbols, cost << 9 | ending << 4 | kind)
    return table


def _trigrams(tokens: list[str]) -> NDArray[np.float32]:
    """P(symbol | the two before it) over letters and END. After a letter, END has its own chance, and the rest sum to 1."""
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
