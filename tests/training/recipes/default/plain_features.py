"""Every default feature by its plain definition, on strings. Only the stored tables are shared with the kernels."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import LCSseq

from training.recipes.default.comparing import copying, tokens
from training.recipes.default.comparing.descriptions import LEAST_CHANCE, LOCAL, SMOOTHING
from training.text.letters import ALPHABET

KINDS = ("given", "family", "word")


class Counts:
    """For each n-gram that three people use: its owners, those with different names, and those who repeat it."""

    def __init__(self, people):
        self.owners, self.varied, self.kept = Counter(), Counter(), Counter()
        for names in map(set, people):
            padded = [f"^{name}$" for name in names]
            uses = Counter(t[i : i + n] for t in padded for n in range(2, 7) for i in range(len(t) - n + 1))
            self.owners.update(uses.keys())
            if len(names) > 1:
                self.varied.update(uses.keys())
                self.kept.update(gram for gram, count in uses.items() if count > 1)
        for gram in [gram for gram, count in self.owners.items() if count < 3]:
            del self.owners[gram], self.varied[gram], self.kept[gram]

    def chance(self, before, symbol, chance):
        for context in (before[-n:] for n in range(2, min(len(before), 5) + 1)):
            if not (owners := self.owners[context]):
                break
            unlisted = max(owners - sum(self.owners[context + other] for other in ALPHABET), 0)
            chance = (self.owners[context + symbol] + (unlisted + SMOOTHING) * chance) / (owners + SMOOTHING)
        return np.clip(chance, LEAST_CHANCE, 1)

    def usage(self, text):
        if len(text) < 2:
            return 0, 0
        gram = min(text[-6:], text[:6], key=self.owners.__getitem__)
        kept = self.kept[gram] + 1
        return math.log2(self.owners[gram] + 1), math.log2(kept / (self.varied[gram] + 2 - kept))


def lexicon_entry(arrays, text):
    """The probability that a known token begins so, that it then ends, and its shares of each kind."""
    key = entry = 0
    for letter in text:
        key = (key + ALPHABET.index(letter)) * tokens.MIX % 2**64
        slot = key >> 64 - tokens.LEXICON_BITS & ~1
        held = [e for e in arrays["lexicon"][slot : slot + 2].tolist() if e >> 15 == key >> 24 & 0x1FFFF | 1]
        if not held or len(text) > tokens.LONGEST_TOKEN:
            return 0, 0, np.zeros(3)
        entry = held[0]
    given, family = (entry >> 2 & 3) / 3, (entry & 3) / 3
    return tokens.CHANCE[entry >> 9 & 63], tokens.ENDING[entry >> 4 & 31], np.array([given, family, 1 - given - family])


def token(arrays, text):
    """The probability that a token begins with the text, is the text, and is a known one of each kind."""
    symbols = [ALPHABET.index(letter) for letter in f"^^{text}$"]
    steps = [float(arrays["spelling"][tuple(symbols[k : k + 3])]) for k in range(len(text) + 1)]
    going_on = math.prod(1 - arrays["spelling"][a, b, -1] for a, b in pairwise(symbols[2:-2]))
    unknown = tokens.UNKNOWN * math.prod(steps[:-1]) * going_on
    initial = tokens.INITIAL * steps[0] * (len(text) == 1)
    begins, ends, kinds = lexicon_entry(arrays, text)
    known = tokens.KNOWN * begins
    return unknown + initial + known, (initial or unknown * steps[-1]) + known * ends, known * ends * kinds


def read_word(arrays, word):
    """For each letter: its probability, that of a token beginning at it, and of each kind. Then that of a clean end."""
    size = len(word)
    found = {(i, j): token(arrays, word[i:j]) for i in range(size) for j in range(i + 1, size + 1)}
    before, after = [1.0], {size: 1.0}
    for j in range(1, size + 1):
        before.append(sum(before[i] * found[i, j][1] for i in range(j)))
    for i in reversed(range(size)):
        after[i] = sum(found[i, j][1] * after[j] for j in range(i + 1, size + 1))
    prefixes = [1.0] + [sum(before[i] * found[i, j][0] for i in range(j)) for j in range(1, size + 1)]
    rows = []
    for k in range(size):
        kinds = sum(before[i] * found[i, j][2] * after[j] for i, j in found if i <= k < j)
        rows.append([prefixes[k + 1] / prefixes[k], before[k] * after[k] / after[0], *kinds / after[0]])
    return rows, before[size] / prefixes[size]


@dataclass
class Name:
    typed: str
    text: str
    columns: dict

    @classmethod
    def read(cls, arrays, counts, typed):
        text, rows, ends = "", [], 1
        for run in re.findall("[a-z]+|[0-9]+", typed):
            if run.isalpha():
                found, ends = read_word(arrays, run)
            else:
                follows = [text[-1:].isdigit(), *[True] * len(run[1:])]
                chances = [0.1 * (tokens.DIGIT_FOLLOWS if digit else tokens.NUMBER) for digit in follows]
                found, ends = [[chance, k == 0, 0, 0, 0] for k, chance in enumerate(chances)], 1
            text, rows = text + run, rows + found
        chances, boundary, *kinds = np.array([*rows, [tokens.NAME_ENDS * ends, 1, 0, 0, 0]]).T
        general = chances.clip(LEAST_CHANCE, 1)
        local = np.array([counts.chance(f"^{text[:i]}", symbol, general[i]) for i, symbol in enumerate(f"{text}$")])
        odds = 1 / (LOCAL * local + (1 - LOCAL) * general)
        columns = {"bits": np.log2(odds), "general": -np.log2(general), "boundary": boundary, "odds": odds}
        return cls(typed, text, columns | dict(zip(KINDS, kinds, strict=True)))

    def where(self, test):
        return [i for i, symbol in enumerate(self.text) if test(symbol)]

    def at(self, positions):
        return "".join(self.text[i] for i in positions)

    def total(self, column, positions=None):
        return sum(self.columns[column][i] for i in (range(len(self.text)) if positions is None else positions))


def longest_shared(a, b, a_free, b_free, alike=str.__eq__):
    """The positions in each name of the first longest substring that they share among their free positions."""
    best = range(0), range(0)
    for i in a_free:
        for j in b_free:
            n = 0
            while i + n in a_free and j + n in b_free and alike(a.text[i + n], b.text[j + n]):
                n += 1
            best = (range(i, i + n), range(j, j + n)) if n > len(best[0]) else best
    return best


def tiled(a, b):
    tiles, a_free, b_free = [], a.where(str.isalpha), b.where(str.isalpha)
    while len(tiles) < 3:
        one, other = longest_shared(a, b, a_free, b_free)
        if len(one) < 2 or (len(one) == 2 and a.total("boundary", one[:1]) + b.total("boundary", other[:1]) < 0.9):
            break
        tiles.append((one, other))
        a_free, b_free = [i for i in a_free if i not in one], [j for j in b_free if j not in other]
    return [*tiles, *[(range(0), range(0))] * 2], a_free, b_free


def copy_bits(name, source, within, across, skip):
    """The forward algorithm over every position."""
    size, own, theirs = len(source.text), name.columns["boundary"], source.columns["boundary"]
    targets = 0.75 * (theirs[:size] + 0.03) / (theirs[:size] + 0.03).sum()
    targets[0] += 0.25
    stays = [within + theirs[j + 1] * (across - within) for j in range(size - 1)] + [0]
    free, leaving, staying, off = 1.0, 0.0, {}, {}
    for i, letter in enumerate(name.text):
        begin = 0.02 + 0.4 * own[i] if i else 0.65
        enter = free * begin + leaving * copying.REENTER
        free = free * (1 - begin) + leaving * (1 - copying.REENTER - skip)
        flows = {
            j: name.columns["odds"][i]
            * (enter * targets[j] + staying.get(j - 1, 0) + skip * (off.get(j - 2, 0) + off.get(j - 3, 0) / 2))
            for j in source.where(letter.__eq__)
        }
        staying = {j: flow * stays[j] for j, flow in flows.items()}
        off = {j: flow * (1 - stays[j]) for j, flow in flows.items()}
        leaving = sum(off.values()) * (0.35 + 0.65 * own[i + 1])
    return math.log2(free + leaving)


def of_name(counts, name, left, other, other_left):
    letters = name.where(str.isalpha)
    shared = [i for i in letters if i not in left]
    masked = "".join(symbol if i in left else " " for i, symbol in enumerate(name.text))
    owners, kept = counts.usage(
        max(re.findall(r"\^?[a-z]+\$?", f"^{masked}$") or [""], key=lambda r: len(r.strip("^$")))
    )
    initials = [j for j in other_left if left and other.text[j] == name.text[left[0]]]
    return {
        "letters": len(letters),
        "digits": len(name.where(str.isdigit)),
        "bits": name.total("bits"),
        "general_bits": name.total("general"),
        "separators": len(re.findall("(?<=[a-z])[ ._]+(?=[a-z])|(?<=[0-9])[ ._]+(?=[0-9])", name.typed)),
        "spaced": " " in name.typed.strip(" ._"),
        "name_share": (name.total("given") + name.total("family")) / (len(letters) + 1),
        "word_share": name.total("word") / (len(letters) + 1),
        "shared_bits": name.total("bits", shared),
        "left_letters": len(left) ** 0.5,
        **{f"left_{column}": name.total(column, left) for column in ("bits", *KINDS)},
        "left_initial": max((other.columns["boundary"][j] + 0.15 for j in initials), default=0),
        "left_before": sum(i < min(shared, default=99) for i in left) ** 0.5,
        "left_after": sum(i > max(shared, default=-1) for i in left) ** 0.5,
        "left_owners": owners,
        "left_kept": kept,
    }


def features(counts, a, b):
    """`a` is the shorter name."""
    ((one, other), (second, second_other), *_), a_left, b_left = tiled(a, b)
    a_digits, b_digits = a.where(str.isdigit), b.where(str.isdigit)
    a_letters, b_letters = a.at(a.where(str.isalpha)), b.at(b.where(str.isalpha))
    number, (owners, kept) = longest_shared(a, b, a_digits, b_digits)[0], counts.usage(a.at(one))
    leet = str.maketrans("431057", "aeiost")
    loose = longest_shared(a, b, a.where(bool), b.where(bool), lambda x, y: x.translate(leet) == y.translate(leet))
    years = [re.findall("[0-9]+", name.text)[:1] for name in (a, b)]
    token_starts = [j for j in b_left if b.columns["boundary"][j] > 0.5]
    return {
        **{f"shorter_{key}": value for key, value in of_name(counts, a, a_left, b, b_left).items()},
        **{f"longer_{key}": value for key, value in of_name(counts, b, b_left, a, a_left).items()},
        "tile_length": len(one),
        "tile_bits_shorter": a.total("bits", one),
        "tile_bits_longer": b.total("bits", other),
        "tile_general_bits": min(a.total("general", one), b.total("general", other)),
        "tile_starts_shorter": a.total("boundary", one[:1]),
        "tile_starts_longer": b.total("boundary", other[:1]),
        "tile_ends_shorter": len(one) and a.columns["boundary"][one.stop],
        "tile_ends_longer": len(one) and b.columns["boundary"][other.stop],
        **{f"tile_{kind}": len(one) and (a.total(kind, one) + b.total(kind, other)) / len(one) for kind in KINDS[:2]},
        "tile_owners": owners,
        "tile_kept": kept,
        "copy_bits": copy_bits(a, b, *copying.HABITS[0]),
        "abbreviation_bits": copy_bits(a, b, *copying.HABITS[1]),
        "second_tile_length": len(second),
        "tiles_swapped": len(second) and (one.start < second.start) != (other.start < second_other.start),
        "same_username": a.typed == b.typed,
        "same_symbols": a.text == b.text,
        "same_initial": a.text[0] == b.text[0],
        "left_subsequence": LCSseq.similarity(a.at(a_left), b.at(b_left)),
        "digit_run": len(number),
        "digit_bits": a.total("bits", number),
        "digit_subsequence": LCSseq.similarity(a.at(a_digits), b.at(b_digits)),
        "letters_missing": (len(a_letters) - LCSseq.similarity(a_letters, b_letters)) ** 0.5,
        "initials_of_longer": LCSseq.similarity(a.at(a_left), b.at(token_starts)),
        "leet_bits": bool(re.search("[0-9][a-z]", f"{a.text} {b.text}"))
        and min(a.total("bits", loose[0]), b.total("bits", loose[1])),
        "years_differ": years[0] != years[1] and all(y and re.fullmatch("(19|20)..", y[0]) for y in years),
    }
