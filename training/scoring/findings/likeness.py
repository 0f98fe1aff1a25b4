"""Reading two names with a lexicon: whether what they share is common, and whether they are two people's names."""

from functools import cache

import numpy as np

from training.recipes import default, model_file
from training.recipes.model import Model
from training.scoring.findings.value_rules import Likeness
from training.text.pairs import Pairs

COMMON_BITS = 22  # the surprise of `jsmith`, or of `john.smith`


@cache
def starter() -> Model:
    """The model whose lexicon is used, since a stored one may have an older lexicon, or none."""
    return model_file.load(model_file.STARTER)


def likenesses(pairs: Pairs) -> list[Likeness]:
    """Of each candidate and its one prior, by the features of the default recipe."""
    names = [name.removeprefix("closest_") for name in default.feature_names()]
    found = dict(zip(names, default.features(starter().arrays, pairs).T, strict=True))
    may_be_given_name = found["tile_length"] <= np.where(found["tile_given"] > 1, 10, 8)
    common = (found["shorter_bits"] < COMMON_BITS) | (found["shorter_letters"] + found["shorter_digits"] <= 5)
    common |= may_be_given_name & (found["shorter_digits"] + found["shorter_separators"] == 0)
    personal = (found["shorter_name_share"] > 0.5) & (found["shorter_separators"] > 0)

    # Both keep letters of their own, which neither spell a word nor shorten the other's, beside a personal name.
    left = np.square([found[f"{side}_left_letters"] for side in ("shorter", "longer")]).round()
    words = np.array([found[f"{side}_left_word"] for side in ("shorter", "longer")]) / np.maximum(left, 1)
    named = np.array([found[f"{side}_left_given"] + found[f"{side}_left_family"] for side in ("shorter", "longer")])
    named /= np.maximum(left, 1)
    unrelated = (left.min(axis=0) >= 3) & (found["left_subsequence"] <= 0.6 * left.min(axis=0))
    shares_name = found["tile_given"] + found["tile_family"] > 1
    namesakes = unrelated & np.where(shares_name, words.max(axis=0) < 0.7, named.min(axis=0) > 0.6)

    bits = np.maximum(found["tile_general_bits"], found["shorter_shared_bits"])
    return list(map(Likeness, common.tolist(), personal.tolist(), namesakes.tolist(), bits.tolist()))
