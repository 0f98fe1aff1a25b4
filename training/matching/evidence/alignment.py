"""Looking for the words of a personal name in another name, or in a username."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from nicknames import name_triplets
from numpy.typing import NDArray

from training.matching.fields import Numbers
from training.recipes import Arrays, default
from training.runtime.arithmetic import ones
from training.runtime.compiled import inline, kernel
from training.text.letters import Letters, NameSets, spell
from training.text.pairs import Pairs
from training.text.personal_names import latin
from training.text.strings import Strings

# How well a word was found, worst first.
MISSING, INITIAL, CLIPPED, NEAR, WHOLE = range(5)
COLUMNS = (
    *("missing_bits", "initial_bits", "clipped_bits", "near_bits", "whole_bits"),
    *("missing_name", "first_word", "last_word", "words", "letters_left"),
)
MISSING_NAME, FIRST_WORD, LAST_WORD, WORDS, LETTERS_LEFT = range(WHOLE + 1, len(COLUMNS))
MOST_WORDS, MOST_VALUES = 8, 12
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class Words(NamedTuple):
    """The words of each value that is a personal name; and for each word its letters, its rarity in bits, how much it
    reads like a name, and the words that can stand for it, such as nicknames.

    `bits` has two columns: with one name left out of the count, and with two.
    """

    of_value: NameSets
    letters: Letters
    bits: NDArray[np.float32]
    name_share: NDArray[np.float32]
    nicknames: NameSets


def name_words(names: "pd.Series[str]", count: int, arrays: Arrays) -> Words:
    """Of distinct names, indexed by their number among `count` values. Rarity blends these names and the lexicon."""
    split = pc.list_slice(pc.split_pattern_regex(pa.array(names, pa.large_string()), "[ ._-]+"), 0, MOST_WORDS)
    words = pd.Series(pc.list_flatten(split), dtype="str")
    value = names.index.to_numpy()[pc.list_parent_indices(split).to_numpy()]
    numbers, distinct = pd.factorize(words[words != ""])
    of_value = NameSets.in_order(value[words != ""], numbers, count)
    texts = [word if word.isascii() else latin(word) or word for word in distinct.tolist()]
    variants = [(k, other) for k, word in enumerate(distinct.tolist()) for other in _variants(word, texts[k])]
    each = np.arange(len(texts), dtype=np.int32)
    features = default.features(arrays, Pairs(Strings.of(texts), each, np.arange(len(texts) + 1), each))
    column = {name: features[:, k] for k, name in enumerate(default.feature_names())}
    unseen = max(0.4 * len(names) + 500, 3_000 - len(names))  # a short list says little of what is common
    others = (np.bincount(numbers)[:, None] - [1, 2]).clip(0)
    chance = (others + unseen * 2.0 ** -column["closest_shorter_bits"].clip(0, 26)[:, None]) / (len(names) + unseen)
    owners = np.array([k for k, _ in variants], int)
    nicknames = NameSets.in_order(owners, len(texts) + np.arange(len(variants)), len(texts))
    letters = spell([*texts, *(other for _, other in variants)])
    return Words(
        of_value, letters, -np.log2(chance, dtype=np.float32), column["closest_shorter_name_share"].copy(), nicknames
    )


def _variants(word: str, in_latin: str) -> list[str]:
    """Its nicknames, and how it is written where accents are spelled out or lost."""
    respelled = (
        {latin(word.translate(_SPELLED_OUT)), word.encode("ascii", "ignore").decode()} if word != in_latin else ()
    )
    return [*_nicknames().get(in_latin, ()), *sorted(other for other in respelled if len(other) > 2)]


@cache
def _nicknames() -> dict[str, list[str]]:
    """From a name to its nicknames, and back."""
    found: dict[str, list[str]] = {}
    for name, _, nickname in sorted(name_triplets()):
        found.setdefault(name, []).append(nickname)
        found.setdefault(nickname, []).append(name)
    return found


def alignments(words: Words, letters: Letters, sets: NameSets, names: Numbers, targets: Numbers) -> NDArray[np.float32]:
    """The COLUMNS for each set of `names` in the matching set of `targets`, from the two values that fit best."""
    out = np.zeros((len(names), len(COLUMNS)), np.float32)
    room = np.empty(MOST_WORDS, np.int64), np.empty(len(COLUMNS), np.float32)
    _best(words, letters, sets, names, targets, *room, out)
    return out


@kernel
def _best(
    words: Words,
    letters: Letters,
    sets: NameSets,
    names: Numbers,
    targets: Numbers,
    levels: NDArray[np.int64],
    row: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    for k in range(len(out)):
        best, first, other = -np.inf, sets.starts[names[k]], sets.starts[targets[k]]
        for a in range(first, min(sets.starts[names[k] + 1], first + MOST_VALUES)):
            for b in range(other, min(sets.starts[targets[k] + 1], other + MOST_VALUES)):
                _align(words, sets.names[a], letters, sets.names[b], levels, row)
                fit = row[WHOLE] + 0.7 * row[NEAR] + 0.3 * row[CLIPPED] + 0.1 * row[INITIAL] + 0.01 * row[MISSING]
                if fit > best:
                    best = fit
                    for column in range(len(row)):
                        out[k, column] = row[column]


@inline
def _align(
    words: Words, name: int, letters: Letters, target: int, levels: NDArray[np.int64], out: NDArray[np.float32]
) -> None:
    """Whole words claim their letters first, and shortened ones choose among the rest."""
    first, count = words.of_value.starts[name], words.of_value.starts[name + 1] - words.of_value.starts[name]
    at, size = letters.starts[target], letters.starts[target + 1] - letters.starts[target] - 1
    free, edges = (1 << size) - 1, letters.breaks[target] | 1 | 1 << size
    for column in range(len(out)):
        out[column] = 0
    is_other_name = target != name and words.of_value.starts[target + 1] > words.of_value.starts[target]
    for least in (NEAR, INITIAL):
        for k in range(count):
            if least == INITIAL and levels[k] != MISSING:
                continue
            word, level, claimed = words.of_value.names[first + k], MISSING, 0
            for n in range(words.nicknames.starts[word] - 1, words.nicknames.starts[word + 1]):
                itself = n < words.nicknames.starts[word]
                spelled = word if itself else words.nicknames.names[n]
                found, mask = _find(words.letters, spelled, letters.symbols, at, size, free, edges)
                found = found if itself else NEAR * (found == WHOLE and ones(mask) > 2 and mask & -mask & edges != 0)
                if found > level:
                    level, claimed = found, mask
                if level >= NEAR:
                    break
            levels[k] = level if level >= least else MISSING
            if level >= least:
                free, edges = free & ~claimed, edges | (claimed ^ claimed << 1)
    for k in range(count):
        word = words.of_value.names[first + k]
        out[levels[k]] += words.bits[word, int(is_other_name and levels[k] == WHOLE)]
        if levels[k] == MISSING and words.letters.starts[word + 1] - words.letters.starts[word] > 3:
            out[MISSING_NAME] = max(out[MISSING_NAME], words.name_share[word])
    if count:
        out[FIRST_WORD], out[LAST_WORD] = levels[0], levels[count - 1]
    out[WORDS], out[LETTERS_LEFT] = count, ones(free & ~letters.digits[target])


@inline
def _find(
    spelled: Letters, word: int, symbols: NDArray[np.uint8], at: int, size: int, free: int, edges: int
) -> tuple[int, int]:
    """How well a word is found among the free letters of a target, and the mask of those that it takes."""
    start, length = spelled.starts[word], spelled.starts[word + 1] - spelled.starts[word] - 1
    best, claimed = 0, 0
    for place in range(size):
        if symbols[at + place] != spelled.symbols[start] or not free >> place & 1:
            continue
        # Follow the word, forgiving one letter that is changed, added or dropped.
        i, j, run, edits = 0, place, 0, 0
        while i < length and j < size and free >> j & 1:
            if spelled.symbols[start + i] == symbols[at + j]:
                i, j, run = i + 1, j + 1, run + (edits == 0)
            elif edits or length < 5 or (edges >> j & 1 and j > place + 2):
                break
            else:
                same_next = spelled.symbols[start + i + 1] == symbols[at + j + 1]
                dropped = not same_next and spelled.symbols[start + i + 1] == symbols[at + j]
                added = not same_next and not dropped and spelled.symbols[start + i] == symbols[at + j + 1]
                i, j, edits = i + (not added), j + (not dropped), 1
        opens, closes = edges >> place & 1, edges >> (place + run) & 1
        if run == length and length > 1 and (length > 3 or opens or closes) and (length > 2 or opens + closes == 2):
            level = WHOLE
        elif i == length and edits and (edges >> j & 1 or length > 5) and run < length - 1:
            level, run = NEAR, j - place
        elif run > 2 and opens and closes:
            level = NEAR
        elif run > 2 and (opens or run > 3):
            level = CLIPPED
        else:
            level = INITIAL * (opens and (closes or length == 1))
        rank = level * 256 + 2 * run + opens + closes
        if level and rank > best:
            best, claimed = rank, ((1 << run) - 1) << place
    return best >> 8, claimed
