"""The text in logins that comes from no name: a fixed prefix, say, or a middle initial that the other list lacks."""

from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from training.matching.rules.hashed_spans import Hashes, Mask, Positions, Texts, outermost

SAMPLE, MOST_FIXED, LONGEST_FIXED = 300, 10, 24
COMMON = 0.08  # of the logins, the least that must hold a text for it to be tried as fixed
WORD = "*"


class Frame(NamedTuple):
    """What is taken out of a login before it is compared. "?" stands for any letter, and "*" for any word."""

    prefix: str = ""
    infix: str = ""
    suffix: str = ""

    @property
    def fixed(self) -> bool:
        """Whether it is the same text in every login."""
        return not set("".join(self)) & set("?*")


VARYING = [
    *(Frame(prefix=text) for text in ("?", "??", "???", WORD)),
    *(Frame(suffix=text) for text in ("?", "??", WORD)),
    *(Frame(infix=text) for text in ("?", WORD)),
]


class Logins:
    """A list's logins, as ASCII. Beside names their digits are ignored.

    Beside usernames digits count, so a login that may end in a counter is also entered without it, after the others.
    `rows` gives the login of each entry.
    """

    def __init__(self, logins: "pd.Series[str]", from_names: bool) -> None:
        self.size, self._from_names, entries = len(logins), from_names, [logins.reset_index(drop=True)]
        if not from_names:
            numbered = entries[0][entries[0].str.contains("[0-9]$")]
            entries += [
                numbered.str.slice(0, -1),
                numbered[numbered.str.contains("[0-9]{2}$")].str.rstrip("0123456789"),
            ]
        every = pd.concat(entries)
        self.rows, self._texts = every.index.to_numpy(), Texts(every.tolist(), digits=not from_names)
        self._starts, self._stops = self._texts.rank[self._texts.starts], self._texts.rank[self._texts.stops]
        kept = self._texts.kept
        self._breaks = outermost(self._texts.rank[1:-1][kept[1:] & ~kept[:-1]], self._starts, self._stops)

    def frames(self) -> list[Frame]:
        """The frames worth trying: none, the text that many logins share, and varying text."""
        starts, stops = self._starts[: self.size], self._stops[: self.size]
        sample = np.argsort(self._texts.hashed(starts, stops).value)[:: self.size // SAMPLE + 1]
        fixed = _fixed_frames([self._texts.spelled(starts[row], stops[row]) for row in sample])
        return [Frame(), *fixed, *(VARYING if self._from_names else [])]

    def inside(self, frame: Frame) -> tuple[Positions, Hashes]:
        """The entries that fit the frame, and the hash of what is left of each."""
        first, last = self._breaks
        starts = first if frame.prefix == WORD else self._starts + len(frame.prefix)
        stops = np.where(last < self._stops, last, 0) if frame.suffix == WORD else self._stops - len(frame.suffix)
        entries = np.flatnonzero(stops - starts >= 2 + len(frame.infix))
        entries = entries[self._holds(frame.prefix, self._starts[entries])]
        entries = entries[self._holds(frame.suffix, stops[entries])]
        starts, stops = starts[entries], stops[entries]
        if not frame.infix:
            return entries, self._texts.hashed(starts, stops).value
        if frame.infix == WORD:
            opens, closes = first[entries], last[entries]
        else:
            opens = starts + 1 if frame.infix == "?" else outermost(self._places(frame.infix), starts, stops)[0]
            closes = opens + len(frame.infix)
        fits = (opens < closes) & (closes < stops)
        left = self._texts.hashed(starts[fits], opens[fits]).then(self._texts.hashed(closes[fits], stops[fits]))
        return entries[fits], left.value

    def by_entry(self, entries: Positions, hashes: Hashes) -> Hashes:
        """The result of `inside` for every entry, with 0 for those that do not fit."""
        spread = np.zeros(len(self.rows), np.uint64)
        spread[entries] = hashes
        return spread

    def _holds(self, text: str, places: Positions) -> Mask:
        holds = np.ones(len(places), bool)
        for offset, symbol in enumerate(text.strip("?*").encode()):
            holds &= self._texts.symbols.take(places + offset, mode="clip") == symbol
        return holds

    def _places(self, text: str) -> Positions:
        places = np.flatnonzero(self._texts.symbols == ord(text[0]))
        return places[self._holds(text, places)]


def _fixed_frames(logins: list[str]) -> list[Frame]:
    least = max(COMMON * len(logins), 3)
    shared = _shared_texts([f"^{login}$" for login in logins], least)
    prefixes = [text[1:] for text in shared if text[0] == "^" and text[-1] != "$"]
    suffixes = [text[:-1] for text in shared if text[0] != "^" and text[-1] == "$"]
    found = {
        Frame(prefix, "", suffix): sum(login.startswith(prefix) and login.endswith(suffix) for login in logins)
        for prefix, suffix in product(["", *prefixes[:4]], ["", *suffixes[:4]])
        if prefix or suffix
    }
    # Names are full of the same letters and pairs of letters, which are no fixed text.
    found |= {
        Frame(infix=text): count
        for text, count in shared.items()
        if text.isalnum() and (len(text) > 2 or count > len(logins) * (0.9, 0.25)[len(text) - 1] or text in "qxz")
    }
    common = [frame for frame, count in found.items() if count >= least]
    return sorted(common, key=lambda frame: (-found[frame] * len("".join(frame)), frame))[:MOST_FIXED]


def _shared_texts(texts: list[str], least: float) -> dict[str, int]:
    """How many texts hold each common substring that is not mostly part of a longer one. The weightiest come first."""
    shared: dict[str, int] = {}
    places = [(number, start) for number, text in enumerate(texts) for start in range(len(text))]
    for length in range(1, LONGEST_FIXED):
        grams = [texts[number][start : start + length] for number, start in places]
        holders = Counter(gram for gram, _ in set(zip(grams, (number for number, _ in places), strict=True)))
        common = {gram: count for gram, count in holders.items() if count >= least and len(gram) == length}
        places = [place for place, gram in zip(places, grams, strict=True) if gram in common]
        for gram, count in common.items():
            for shorter in (gram[1:], gram[:-1]):
                if count >= 0.85 * shared.get(shorter, np.inf):
                    del shared[shorter]
        shared |= common
    ranked = sorted(shared, key=lambda gram: (-shared[gram] * len(gram), gram))
    return {gram: shared[gram] for gram in ranked if gram not in "^$"}
