"""The 414 features in plain Python, straight from their definitions. The kernels are held to these values."""

import math
import re
import string
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import pairwise

from anyascii import anyascii

from training.features.behaviours.keyboard import KEYBOARD
from training.features.lexicon import english_words, installed_lexicon

ALPHABET = string.ascii_lowercase + string.digits + "._-"
SYMBOLS = ALPHABET + "?$"  # any other character, and the end


def latin(name):
    return "".join(anyascii(c) for c in name if unicodedata.category(c) != "So").lower()[:100]


def letter_counts(name):
    return Counter(c for c in latin(name) if c in string.ascii_lowercase)


@cache
def dictionary():
    return frozenset(english_words())


@cache
def trigram_costs():
    return installed_lexicon().arrays["languages"].tolist()


@cache
def keys(layout):
    return {
        character: (row, column + KEYBOARD["stagger"][row], int(KEYBOARD["fingering"][row][column]))
        for rows in KEYBOARD["layouts"][layout].values()
        for row, characters in enumerate(rows)
        for column, character in enumerate(characters)
    }


def share(truths):
    truths = list(truths)
    return sum(truths) / len(truths) if truths else 0


def typing(text, layout):
    pressed = [keys(layout)[c] for c in text if c in keys(layout)]
    fingers = [finger for *_, finger in pressed]
    return {
        "same_hand_share": share((a < 4) == (b < 4) for a, b in pairwise(fingers)),
        "same_finger_share": share(a == b for a, b in pairwise(fingers)),
        **{f"{name}_share": share(f == k for f in fingers) for k, name in enumerate(KEYBOARD["fingers"])},
        **{f"{name}_row_share": share(key[0] == k for key in pressed) for k, name in enumerate(KEYBOARD["rows"])},
        "distance_metres": sum(0.018 * math.dist(a[:2], b[:2]) for a, b in pairwise(pressed)),
    }


def language(text):
    rows = []
    for word in re.findall("[a-z]+", text):
        symbols = [26, 26, *(ord(c) - ord("a") for c in word), 26]
        rows += [trigram_costs()[(a * 27 + b) * 27 + c] for (a, b), (_, c) in pairwise(pairwise(symbols))]
    costs = [sum(column) for column in zip(*rows, strict=True)]
    return costs.index(min(costs)) + 1 if costs else 0


@cache
def of_name(name):
    text, counts = latin(name), letter_counts(name)
    total = counts.total()
    substrings = {text[start:stop] for stop in range(len(text) + 1) for start in range(stop)}
    return {
        "length": len(name),
        "dictionary_words": len(substrings & dictionary()),
        **{f"{layout}_{k}": value for layout in ("qwerty", "dvorak") for k, value in typing(text, layout).items()},
        "language": language(text),
        "distinct_letters": len(counts),
        "letter_entropy": -sum(n / total * math.log2(n / total) for n in counts.values()),
        **{f"letter_{c}_share": counts[c] / max(total, 1) for c in string.ascii_lowercase},
    }


def table(a, b, edge, cell):
    rows = [[edge(i + j) for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            rows[i + 1][j + 1] = cell(x == y, rows[i][j], rows[i][j + 1], rows[i + 1][j])
    return rows


def of_comparison(a, b):
    runs = table(a, b, lambda _: 0, lambda same, both, *_: both + 1 if same else 0)
    subsequences = table(a, b, lambda _: 0, lambda same, both, up, left: both + 1 if same else max(up, left))
    edits = table(a, b, lambda n: n, lambda same, both, up, left: min(both + (not same), up + 1, left + 1))
    warps = table(a, b, lambda n: math.inf if n else 0, lambda same, *before: min(before) + (not same))
    raw = {
        "common_substring": max(map(max, runs)),
        "common_subsequence": subsequences[-1][-1],
        "edit_distance": edits[-1][-1],
        "time_warping": warps[-1][-1],
    }
    return raw | {f"{measure}_normalised": value / max(len(a), len(b)) for measure, value in raw.items()}


def summary(values):
    values, n = sorted(values), len(values)
    mean = sum(values) / n
    return {
        "mean": mean,
        "std": math.sqrt(sum((value - mean) ** 2 for value in values) / n),
        "median": (values[(n - 1) // 2] + values[n // 2]) / 2,
        "min": values[0],
        "max": values[-1],
    }


def similarity(candidate, priors):
    own, their = letter_counts(candidate), sum(map(letter_counts, priors), Counter())
    if not own or not their:
        return {"letters_jensen_shannon": 1, "letters_cosine": 0, "letters_jaccard_distance": 1}
    p, q = ({c: counts[c] / counts.total() for c in own + their} for counts in (own, their))
    divergences = [sum(d[c] * math.log2(2 * d[c] / (p[c] + q[c])) for c in d if d[c]) for d in (p, q)]
    return {
        "letters_jensen_shannon": sum(divergences) / 2,
        "letters_cosine": sum(p[c] * q[c] for c in p) / math.hypot(*p.values()) / math.hypot(*q.values()),
        "letters_jaccard_distance": 1 - len(own & their) / len(own | their),
    }


def six_grams(name):
    text = "^" * 5 + "".join(c if c in ALPHABET else "?" for c in latin(name)) + "$"
    return [text[k : k + 6] for k in range(len(text) - 5)]


def kneser_ney(priors):
    """The function that gives the probability of a symbol after a context."""
    following, counts = defaultdict(Counter), Counter(gram for prior in priors for gram in six_grams(prior))
    for _ in range(6):
        for gram, count in counts.items():
            following[gram[:-1]][gram[-1]] = count
        counts = Counter(gram[1:] for gram in counts)

    def discount(count):
        return (0, 0.5, 1, 1.5)[min(count, 3)]

    def probability(context, symbol):
        lower = probability(context[1:], symbol) if context else 1 / len(SYMBOLS)
        if not (seen := following.get(context)):
            return lower
        return (seen[symbol] - discount(seen[symbol]) + sum(map(discount, seen.values())) * lower) / seen.total()

    return probability


def features(candidate, priors):
    """Every feature of one pair, by name."""
    values = {f"candidate_{name}": value for name, value in of_name(candidate).items()}
    for prefix, rows in ("priors_", list(map(of_name, priors))), ("", [of_comparison(candidate, p) for p in priors]):
        for name in rows[0]:
            for statistic, value in summary([row[name] for row in rows]).items():
                values[f"{prefix}{name}_{statistic}"] = value
    probability = kneser_ney(priors)
    return {
        **values,
        "candidate_count_in_priors": priors.count(candidate),
        "priors_count": len(priors),
        "candidate_length_in_priors_range": min(map(len, priors)) <= len(candidate) <= max(map(len, priors)),
        "priors_uniqueness": len(set(priors)) / len(priors),
        **similarity(candidate, priors),
        "kneser_ney_log_likelihood": sum(math.log(probability(gram[:-1], gram[-1])) for gram in six_grams(candidate)),
    }
