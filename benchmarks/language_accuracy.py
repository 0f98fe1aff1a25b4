"""How often the paper's language detector is right. Run with: python -m benchmarks.language_accuracy"""

from itertools import islice

import numpy as np
import pandas as pd
import wordfreq
from faker import Faker
from faker.config import AVAILABLE_LOCALES
from simplemma.strategies import DefaultDictionaryFactory

import mobius
from training.features.behaviours.language import LANGUAGES
from training.features.lexicon import training_words

EACH = 1_000
COUNTRIES = {"cs": "CZ", "da": "DK", "el": "GR", "en": "GB", "et": "EE", "sl": "SI", "sv": "SE"}


def unseen_words(code: str) -> list[str]:
    """The most frequent words that the detector was not trained on, or for Estonian a sample of such lemmas."""
    seen = set(training_words(code))
    if code == "et":
        words = np.random.default_rng(0).permutation(
            sorted(set(DefaultDictionaryFactory().get_dictionary(code).values()))
        )
    else:
        words = wordfreq.iter_wordlist(code, "small")
    return list(islice((word for word in words if word.isalpha() and word not in seen), EACH))


def personal_names(code: str) -> list[str]:
    locale = f"{code}_{COUNTRIES.get(code, code.upper())}"
    assert locale in AVAILABLE_LOCALES
    faker = Faker(locale)
    faker.seed_instance(0)
    return [f"{faker.first_name()}.{faker.last_name()}" for _ in range(EACH)]


def accuracy(texts: list[str], code: str) -> float:
    detected = mobius.featurize(pd.DataFrame({"candidate": texts, "priors": "x"}))["candidate_language"]
    return (detected == LANGUAGES.index(code) + 1).mean()


def measured(code: str) -> dict[str, float]:
    words = unseen_words(code)
    assert len(words) == EACH
    joined = list(map("".join, zip(words, np.random.default_rng(0).permutation(words), strict=True)))
    texts = {"one word": words, "two words run together": joined, "given.family": personal_names(code)}
    return {kind: accuracy(some, code) for kind, some in texts.items()}


if __name__ == "__main__":
    table = pd.DataFrame({code: measured(code) for code in LANGUAGES}).T
    print(pd.concat([table, table.agg(["mean"])]).round(3).to_string())
