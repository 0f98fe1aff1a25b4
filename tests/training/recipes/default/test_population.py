import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.training.recipes.default.plain_features import Counts
from training.recipes.default.comparing.population import KEPT, KEY, OWNERS, VARIED, ngrams
from training.text.letters import ALPHABET, BASE, NameSets, spell


def text(key):
    return text(key // BASE) + ALPHABET[key % BASE] if key else ""


@given(st.lists(st.lists(st.text("ab", min_size=1, max_size=7), min_size=1, max_size=3), min_size=1, max_size=9))
def test_ngrams_agree_with_plain_counting(people):
    counts = Counts(people)
    names = [name for owned in people for name in owned]
    grouped = NameSets.of(np.repeat(np.arange(len(people)), list(map(len, people))), np.arange(len(names)))
    found = {text(row[KEY]): [row[OWNERS], row[VARIED], row[KEPT]] for row in ngrams(spell(names), grouped, 0).tolist()}
    assert found == {gram: [count, counts.varied[gram], counts.kept[gram]] for gram, count in counts.owners.items()}
