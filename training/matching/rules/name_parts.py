"""The names or usernames that a rule starts from: their parts, what a rule makes of them, and how common that is."""

from functools import reduce

import numpy as np
import pandas as pd
from anyascii import anyascii

from training.matching.rules.hashed_spans import Floats, Hashed, Hashes, Positions, Texts, outermost
from training.matching.rules.rule_grammar import ALL, Part, Piece, Rule

LONG = 9  # letters, from which pieces are too few to be told apart by their length
SYMBOLS = "[©®\u2100-\u2bff\ufe0f\U0001f000-\U0001faff]"
SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
# Institutions differ on which words of a long name count. Each rewrite is a guess, trusted as far as it finds logins.
NAME_REWRITES = [
    (r"-", " "),  # the outer halves of hyphenated names
    (r"[^a-z]+", " "),  # also after an apostrophe
    (r"-\S*", ""),  # their first halves
    (r"^(\S+) .* (\S+)$", r"\1 \2"),  # no middle name
    (r"^(.+ \S+) (\S+)$", r"\1\2"),  # a surname of two words
    (r"^(.+ \S+) (\S+) (\S+)$", r"\1\2\3"),  # of three
    (r"^(.+ \S+) \S+$", r"\1"),  # the first of two surnames
    (r"^(\S+) (\S+ .+)$", r"\1\2"),  # a given name of two words
    (r"^(\S+ \S)\S* (\S)\S* (\S+)$", r"\1\2 \3"),  # two middle initials
    (r"^(\S+)$", r"\1 \1"),  # one word for both parts
]


def folded(texts: "pd.Series[str]") -> "pd.Series[str]":
    """The texts in lower-case ASCII."""
    if not (plain := texts.str.isascii()).all():
        texts = texts.copy()
        texts[~plain] = np.array([anyascii(text).lower() for text in texts[~plain].tolist()], object)
    return texts.str.replace("\0", "").str.slice(0, ALL)


def usual_reading(texts: "pd.Series[str]", from_names: bool) -> "pd.Series[str]":
    """The texts as most rules read them: without accents, and names without punctuation."""
    return _words(folded(texts)) if from_names else folded(texts)


def readings(sources: pd.DataFrame, from_names: bool) -> pd.DataFrame:
    """Every way to read each source: its `row`, the number of the `reading` (0 is the usual one) and the `text`."""
    texts, typed = sources["text"].reset_index(drop=True), sources["typed"].str.lower().reset_index(drop=True)
    usual = usual_reading(texts, from_names)
    if from_names:
        odd = texts[~texts.str.fullmatch("[a-z]+ [a-z]+")]
        plain, accented = folded(odd), odd[~odd.str.isascii()]
        rewritten = [plain.str.replace(old, new, regex=True) for old, new in NAME_REWRITES]
        rewritten += [folded(accented.str.translate(SPELLED_OUT)), accented.str.slice(0, ALL)]
        typed = typed[typed != texts]  # a script that makes logins may not know a title or a nickname from a name
        lettered = folded(typed.str.replace(SYMBOLS, "", regex=True))
        rewritten += [folded(typed), lettered, folded(typed).str.replace("[^a-z]+", " ", regex=True)]
        padded = usual[usual.str.contains(" [a-z]{1,5}$")] + "xxxxxx"  # short surnames, filled to a fixed length
        others = pd.concat([_words(_numbered(rewritten, 3)), _numbered([plain, padded], 1)])
    else:
        others = _numbered([usual.str.replace(dropped, "", regex=True) for dropped in ("[^a-z0-9]", "[^a-z]")], 1)
    rows = others.index.get_level_values("row").to_numpy(np.intp)
    changed = others.loc[np.asarray(others.array != usual.take(rows).array)]
    return pd.concat([_numbered([usual], 0), changed]).rename("text").reset_index()


def _numbered(readings: "list[pd.Series[str]]", first: int) -> "pd.Series[str]":
    return pd.concat(readings, keys=range(first, first + len(readings)), names=["reading", "row"])


class Parts:
    """Texts split into parts. Texts with the same number in `rows` are readings of one.

    Frequencies are counted within each list, as one person may be in all of them.
    """

    def __init__(self, texts: "pd.Series[str]", lists: Positions, from_names: bool, rows: Positions | None = None):
        self.texts, self.lists, self._rows = Texts(texts.tolist(), digits=not from_names), lists, rows
        starts, stops = self.texts.starts, self.texts.stops
        first, last = outermost(np.flatnonzero(self.texts.raw == ord(" ")), starts, stops)
        self._spans: dict[Part, tuple[Positions, Positions]] = {
            "username": (starts, stops),
            "given": (starts, first),
            "middle": (np.minimum(first + 1, last), last),
            "surname": (np.minimum(last + 1, stops), stops),
        }
        self._pieces: dict[tuple[tuple[Piece, ...], int], tuple[Hashed, Floats]] = {}

    def spans(self, rule: Rule) -> list[tuple[Positions, Positions]]:
        """Where each piece of the rule lies in the symbols of each text."""
        room, found = np.full(len(self.lists), rule.cut), []
        for part, length in rule.pieces:
            starts, stops = self._spans[part]
            starts = np.maximum(starts, stops + length) if length < 0 else starts
            stops = np.minimum(stops, starts + np.minimum(room, abs(length)))
            room = room - (stops - starts)
            found.append((self.texts.rank[starts], self.texts.rank[stops]))
        return found

    def hashes(self, rule: Rule) -> Hashes:
        """The hash of what the rule makes of each text."""
        return reduce(Hashed.then, (self.texts.hashed(*span) for span in self.spans(rule))).value

    def made(self, rule: Rule) -> tuple[Hashes, Floats]:
        """The rule's `hashes`, and a stranger's chance of each if pieces are independent. Pieces are kept for reuse."""
        hashed, chance = self._last_piece(rule, 1)
        for count in range(2, len(rule.pieces) + 1):
            piece, frequency = self._last_piece(rule, count)
            hashed, chance = hashed.then(piece), chance * frequency
        return hashed.value, chance

    def _last_piece(self, rule: Rule, count: int) -> tuple[Hashed, Floats]:
        key = rule.pieces[0 if rule.cut < ALL else count - 1 : count], rule.cut
        if key not in self._pieces:
            starts, stops = self.spans(Rule(*key))[-1]
            hashed = self.texts.hashed(starts, stops)
            frequency = np.where(starts < stops, self._frequencies(hashed.value, stops - starts), 1)
            if rule.pieces[0].part == "username":  # unique in their list by force, however many people want them
                frequency = np.maximum(frequency, 8.0 ** (starts - stops))
            self._pieces[key] = hashed, frequency
        return self._pieces[key]

    def _frequencies(self, hashes: Hashes, lengths: Positions) -> Floats:
        """The share of other people with each value.

        For a value seen once that is the Good-Turing estimate, from the values of its length where they are enough.
        """
        codes, lengths = listed(hashes, self.lists), np.minimum(lengths, LONG)
        new = np.ones(len(codes), bool) if self._rows is None else ~pd.Index(codes << 32 | self._rows).duplicated()
        seen = np.bincount(codes[new])[codes]
        once, twice = (np.bincount(lengths, new & (seen == count)) for count in (1, 2))
        overall = (twice.sum() + 1) / (once.sum() + 1)
        unseen = np.minimum((twice + 2) / (once + 2 / overall), 1)[lengths]
        return np.asarray((seen - 1 + unseen) / np.bincount(self.lists, new)[self.lists], float)


def listed(hashes: Hashes, lists: Positions) -> Positions:
    """A number for each distinct hash of each list."""
    return pd.factorize(hashes + lists.astype(np.uint64))[0]


def _words(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.str.replace("[^a-z ]+", "", regex=True).str.replace("  +", " ", regex=True).str.strip()
