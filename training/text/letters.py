"""Usernames reduced to their letters and digits, and grouped by owner."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.runtime.compiled import bare_kernel, signed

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
        return cls(np.concatenate([[0], np.cumsum(np.bincount(owners))]), entries.astype(np.int32))

    @property
    def size(self) -> int:
        """The number of owners."""
        return len(self.starts) - 1

    def numbers(self) -> NDArray[np.int32]:
        """The owner of each entry of `names`."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    def chosen(self, owners: NDArray[np.int32]) -> "NameSets":
        """The given owners, in that order."""
        counts = self.starts[owners + 1] - self.starts[owners]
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
    if not (text := "".join(names)).isascii():
        names = [name if name.isascii() else _transliterated(name) for name in names]
        text = "".join(names)
    count = len(names)
    lengths = np.fromiter(map(len, names), np.int64, count)
    symbols, starts = np.empty(len(text) + count, np.uint8), np.zeros(count + 1, np.int64)
    letters = Letters(symbols, starts, np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, bool))
    _spell(np.frombuffer(text.encode(), np.uint8), lengths, _SYMBOL, letters)
    return letters._replace(symbols=symbols[: starts[-1]])


def _transliterated(name: str) -> str:
    from anyascii import anyascii

    return anyascii(name).lower() or "".join(f"{ord(character):x}" for character in name)


@bare_kernel
def _spell(text: NDArray[np.uint8], lengths: NDArray[np.int64], table: NDArray[np.uint8], out: Letters) -> None:
    read = 0
    for name in range(len(lengths)):
        at, size, breaks, digits, separated, spaces = out.starts[name], 0, 0, 0, 0, 0
        for k in range(read, read + lengths[name]):
            symbol = table[text[k]]
            if symbol == 0:
                separated, spaces = 1, spaces | signed(text[k] == SPACE) << size
            elif size < LONGEST:
                out.symbols[at + size] = symbol
                breaks |= separated << size
                digits |= signed(symbol >= FIRST_DIGIT) << size
                size, separated = size + 1, 0
        standing_in = size == 0
        if standing_in:
            size = min(lengths[name], LONGEST)
            for k in range(size):
                out.symbols[at + k] = 1 + text[read + k] % 26
        out.symbols[at + size] = END
        out.starts[name + 1] = at + size + 1
        out.breaks[name] = (breaks | (digits ^ (digits << 1))) & ((1 << size) - 2) | standing_in
        out.digits[name], out.spaced[name] = digits, spaces & ((1 << size) - 2) != 0
        read += lengths[name]
