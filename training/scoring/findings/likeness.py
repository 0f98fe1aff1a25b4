"""Reading two names with a lexicon: whether what they share is common, and whether they are two people's names."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from training.recipes import default, model_file
from training.scoring.findings.value_rules import Likeness
from training.text.decoration import FRAMED
from training.text.pairs import Pairs
from training.text.strings import Strings

COMMON_BITS = 22  # the surprise of `jsmith`, or of `john.smith`


def likenesses(pairs: Pairs, framed: NDArray[np.bool_], wanted: NDArray[np.bool_]) -> dict[int, Likeness]:
    """Of each candidate and its one prior, by the features of the default recipe. `framed` says that both names are.

    The lexicon is the starter's, since a stored model may have an older one, or none. Only the rows that are `wanted`
    are given, and those of namesakes or of two numbered names.
    """
    names = [name.removeprefix("closest_") for name in default.feature_names()]
    found = dict(zip(names, default.features(model_file.starter().arrays, pairs).T, strict=True))
    may_be_given_name = found["tile_length"] <= np.where(found["tile_given"] > 1, 10, 8)
    common = (found["shorter_bits"] < COMMON_BITS) | (found["shorter_letters"] + found["shorter_digits"] <= 5)
    common |= may_be_given_name & (found["shorter_digits"] + found["shorter_separators"] == 0)
    personal = (found["shorter_name_share"] > 0.5) & (found["shorter_separators"] > 0)

    # Beside what they share, each has a personal name of its own, which does not shorten the other's.
    def of_each(feature: str) -> NDArray[np.float32]:
        return np.array([found[f"shorter_{feature}"], found[f"longer_{feature}"]])

    rest = np.square(of_each("left_letters")).round()
    as_word, as_name = np.array([of_each("left_word"), of_each("left_given") + of_each("left_family")]) / rest.clip(1)
    shortest = rest.min(axis=0)
    unrelated = (shortest > 2) & (found["left_subsequence"] <= 0.6 * shortest) & (found["second_tile_length"] == 0)
    shares_name = found["tile_given"] + found["tile_family"] > 1.2
    in_two_words = (of_each("separators") == 1).all(axis=0) & (as_name.max(axis=0) > 0.6)
    may_be_names = (shortest > 3) & (shares_name | in_two_words)
    may_be_names &= as_word.max(axis=0) < np.where(in_two_words, 0.6, 0.45)  # many a surname holds a word
    namesakes = unrelated & (may_be_names | (as_name.min(axis=0) > 0.75))

    bits = np.maximum(found["tile_general_bits"], found["shorter_shared_bits"])
    numbered, unframed = of_each("digits").min(axis=0) > 0, np.full(len(pairs), np.inf)
    if framed.any():
        unframed[framed] = _unframed(pairs[framed])
    rows = np.flatnonzero(wanted | namesakes | numbered)
    columns = (column[rows].tolist() for column in (common, personal, namesakes, numbered, bits, unframed))
    return dict(zip(rows.tolist(), map(Likeness, *columns), strict=True))


def _unframed(pairs: Pairs) -> NDArray[np.float64]:
    cores = [found[1] or found[2] if (found := FRAMED.fullmatch(name)) else name for name in pairs.names]
    return model_file.starter().weights(replace(pairs, names=Strings.of(cores)))
