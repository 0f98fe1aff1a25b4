from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from training.recipes.default.comparing.population import KEPT, KEY, OWNERS, VARIED, ngrams
from training.text.letters import ALPHABET, BASE, NameSets, spell


def text(key):
    return text(key // BASE) + ALPHABET[key % BASE] if key else ""


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=7), min_size=1, max_size=3), min_size=1, max_size=9))
def test_ngrams_agree_with_plain_counting(people):
    owners, varied, kept = Counter(), Counter(), Counter()
    for names in map(set, people):
        padded = [f"^{name}$" for name in names]
        uses = Counter(t[i : i + n] for t in padded for n in range(2, 7) for i in range(len(t) - n + 1))
        owners.update(uses.keys())
        if len(names) > 1:
            varied.update(uses.keys())
            kept.update(ngram for ngram, count in uses.items() if count > 1)
    names = [name for owned in people for name in owned]
    grouped = NameSets.of(np.repeat(np.arange(len(people)), list(map(len, people))), np.arange(len(names)))
    found = {text(row[KEY]): [row[OWNERS], row[VARIED], row[KEPT]] for row in ngrams(spell(names), grouped, 0).tolist()}
    assert found == {ngram: [count, varied[ngram], kept[ngram]] for ngram, count in owners.items() if count >= 3}
