"""Names in scripts other than Latin: which those are, the form in which they are compared, and how rare they look."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from math import log2, sqrt

PRIOR_MEMBERS = 100  # how many members the prior counts for
# Scripts in which one character is a syllable or a word, and the bits that one takes to choose in a common name.
_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_SYLLABIC = [(re.compile(f"[{_HAN}]"), 6.3), (re.compile("[\uac00-\ud7a3]"), 4.7), (re.compile("[\u3041-\u30ff]"), 3.2)]
SYMBOL_BITS = 5.0
_SYLLABLE = re.compile(f"[{_HAN}\uac00-\ud7a3\u3041-\u30ff]")
_LATIN = re.compile("[a-z\u00c0-\u024f\u1e00-\u1eff]")
_FOREIGN = re.compile("[\u0370-\u1cff\u1f00-\u1fff\u2c00-\ud7a3\uf900-\ufdff\U00020000-\U0003ffff]")
_BETWEEN_WORDS = re.compile(r"[\s\d._'@$&-]+")
# Spellings that writers vary freely: Greek and Cyrillic accents, Arabic and Hebrew vowel signs, and the two kanas.
_VARIANTS = {
    **{ord(typed): plain for typed, plain in zip("ёάέήίόύώςأإآةىیک", "еαεηιουωσاااهييك", strict=True)},
    **dict.fromkeys([0x640, *range(0x64B, 0x653), *range(0x5B0, 0x5BE)]),
    **{katakana: chr(katakana - 0x60) for katakana in range(0x30A1, 0x30F7)},
}


def is_native(name: str) -> bool:
    """Whether a name is mostly in a script other than Latin, or has no letter or digit at all."""
    if name.isascii():
        return False
    foreign = len(_FOREIGN.findall(name)) + 4 * len(_SYLLABLE.findall(name))
    return foreign >= max(len(_LATIN.findall(name)), 1) or not any(map(str.isalnum, name))


def is_syllabic(letters: str) -> bool:
    """Whether a single character can tell two names apart, as in Chinese, Japanese and Korean, or among emoji."""
    return any(map(_syllable_bits, letters))


@lru_cache(maxsize=65_536)
def words_of(name: str) -> tuple[str, ...]:
    """The words of a name, without its digits, in one spelling of each."""
    return tuple(filter(None, _BETWEEN_WORDS.split(name.translate(_VARIANTS))))


@lru_cache(maxsize=16_384)
def _syllable_bits(letter: str) -> float:
    """0 for a letter of an alphabet."""
    found = (bits for script, bits in _SYLLABIC if script.match(letter))
    return next(found, SYMBOL_BITS if unicodedata.category(letter)[0] == "S" else 0)


@dataclass(frozen=True)
class NameCounts:
    """The native names that some members hold, sorted from the front and from the back."""

    members: int = 0
    forwards: list[str] = field(default_factory=list)
    backwards: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, names: Iterable[str], members: int) -> "NameCounts":
        """From a name for each member who holds it."""
        letters = sorted("".join(words_of(name)) for name in names)
        return cls(members, letters, sorted(name[::-1] for name in letters))

    def bits(self, letters: str) -> float:
        """-log2 of the chance that a stranger has this name.

        A name is taken as two independent parts, such as a surname and a given name, split where that is likeliest.
        Each is as common as the other members make it, with a prior that goes by its length.
        """
        own = min(bisect_left(self.forwards, letters + " ") - bisect_left(self.forwards, letters), 2)
        heads, tails = self._parts(letters, self.forwards, own), self._parts(letters[::-1], self.backwards, own)
        return min(head + tail for head, tail in zip(heads, reversed(tails), strict=True))

    def _parts(self, letters: str, names: list[str], own: int) -> list[float]:
        """The bits of each prefix, from the empty one on."""
        found, syllables, alphabetic, others = [0.0], 0.0, 0, len(names)
        for length, letter in enumerate(letters, 1):
            cost = _syllable_bits(letter)
            syllables, alphabetic = syllables + cost, alphabetic + (not cost)
            bits = syllables + min(2.2 * alphabetic, 6 + alphabetic)
            if others > 0:
                prefix = letters[:length]
                others = bisect_left(names, prefix + "\U0010ffff") - bisect_left(names, prefix) - own
            # Of many counts some are low by luck, and those names would be the ones accepted. So each gains its error.
            holders = others + 2 * sqrt(others) if others > 0 else 0
            found.append(-log2((holders + PRIOR_MEMBERS * 2**-bits) / (self.members + PRIOR_MEMBERS)))
        return found
