"""Usernames reduced to their letters and digits, and grouped by owner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import kernel, signed, vector_kernel
from training.text.strings import Strings

ALPHABET = "?abcdefghijklmnopqrstuvwxyz0123456789^$"
FIRST_DIGIT, START, END = ALPHABET.index("0"), ALPHABET.index("^"), ALPHABET.index("$")
BASE = len(ALPHABET)
SPACE = ord(" ")
LONGEST = 56  # a name's positions must fit the bits of one integer

_SYMBOL = np.zeros(128, np.uint8)
_SYMBOL[[ord(letter) for letter in ALPHABET[1:START]]] = np.arange(1, START)


class Letters(NamedTuple):
    """Name `k` is `symbols[starts[k]:starts[k + 1] - 1]`, followed by END.

    Bit `i` of `breaks[k]` says that a separator, or a change between letters and digits, comes before symbol `i`.
    Bit 0 says that the name is punctuation alone, for which letters stand in so that such names still differ.
    Bit `i` of `digits[k]` says that symbol `i` is a digit, and `spaced[k]` that a space comes between two symbols.
    """

    symbols: NDArray[np.uint8]
    starts: NDArray[np.int64]
    breaks: NDArray[np.int64]
    digits: NDArray[np.int64]
    spaced: NDArray[np.bool_]


class NameSets(NamedTuple):
    """Owner `k` has the names `names[starts[k]:starts[k + 1]]`, at least one. A name may come more than once."""

    starts: NDArray[np.int64]
    names: NDArray[np.int32]

    @classmethod
    def of(cls, owners: NDArray[np.integer], names: NDArray[np.integer]) -> "NameSets":
        """From one row per account. Owners are numbered from 0 with no gap."""
        entries = np.sort(owners.astype(np.int64) << 32 | names)
        return cls.in_order(owners, entries)

    @classmethod
    def in_order(cls, owners: NDArray[np.integer], names: NDArray[np.integer], count: int = 0) -> "NameSets":
        """From names that are grouped by rising owner already. There are at least `count` sets, which may be empty."""
        return cls(np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=count))]), names.astype(np.int32))

    @property
    def size(self) -> int:
        """The number of owners."""
        return len(self.starts) - 1

    def sizes(self, owners: NDArray[np.int32]) -> NDArray[np.int64]:
        """How many names those owners have."""
        return self.starts[owners + 1] - self.starts[owners]

    def numbers(self) -> NDArray[np.int32]:
        """The owner of each entry of `names`."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    def chosen(self, owners: NDArray[np.int32]) -> "NameSets":
        """The given owners, in that order."""
        counts = self.sizes(owners)
        starts = np.concatenate([[0], np.cumsum(counts)])
        return NameSets(
            starts, self.names[np.repeat(self.starts[owners] - starts[:-1], counts) + np.arange(starts[-1])]
        )

    def joined(self, other: "NameSets") -> "NameSets":
        """These owners, then the others."""
        starts = np.concatenate([self.starts, other.starts[1:] + self.starts[-1]])
        return NameSets(starts, np.concatenate([self.names, other.names]))


def spell(names: Sequence[str]) -> Letters:
    """The letters of canonical names. Other scripts are transliterated."""
    latin, count = Strings.of(names).in_ascii(_transliterated), len(names)
    symbols, starts = np.empty((latin.stops - latin.starts).sum() + count, np.uint8), np.zeros(count + 1, np.int64)
    letters = Letters(symbols, starts, np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, bool))
    _spell(np.frombuffer(latin.data, np.uint8), latin.starts, latin.stops, letters)
    return letters._replace(symbols=symbols[: starts[-1]])


def spellings(letters: Letters) -> NDArray[np.int64]:
    """A number for each name, which names share if they differ only in their separators."""
    hashes = np.zeros(len(letters.breaks), np.int64)
    _hash(letters, hashes)
    return np.unique(hashes, return_inverse=True)[1]


def _transliterated(name: str) -> str:
    from anyascii import anyascii

    return anyascii(name).lower() or "".join(f"{ord(character):x}" for character in name)


@vector_kernel
def _spell(text: NDArray[np.uint8], firsts: NDArray[np.int64], stops: NDArray[np.int64], out: Letters) -> None:
    symbols, at = out.symbols, 0
    for name in range(len(firsts)):
        size = breaks = digits = spaces = 0
        for k in range(firsts[name], stops[name]):
            character = text[np.uint64(k)]
            symbol = symbols[np.uint64(at + size)] = _SYMBOL[character]
            breaks, spaces = breaks | signed(symbol == 0) << size, spaces | signed(character == SPACE) << size
            digits |= signed(symbol >= FIRST_DIGIT) << size
            size += (symbol != 0) & (size < LONGEST)
        standing_in = size == 0
        if standing_in:
            size = min(stops[name] - firsts[name], LONGEST)
            for k in range(size):
                symbols[at + k] = 1 + text[firsts[name] + k] % 26
            breaks = spaces = 0
        symbols[at + size], inside = END, (1 << size) - 2
        at = out.starts[name + 1] = at + size + 1
        out.breaks[name] = (breaks | (digits ^ (digits << 1))) & inside | standing_in
        out.digits[name], out.spaced[name] = digits & (inside + 1), spaces & inside != 0


@kernel
def _hash(letters: Letters, hashes: NDArray[np.int64]) -> None:
    for name in range(len(hashes)):
        for at in range(letters.starts[name], letters.starts[name + 1]):
            hashes[name] = (hashes[name] + letters.symbols[at]) * 0x2545F4914F6CDD1D
