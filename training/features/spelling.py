"""Usernames as arrays of characters: as they are written, and in Latin letters."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from db.errors import MobiusError
from training.text.pairs import MAX_LENGTH
from training.text.strings import Strings

LETTERS = "abcdefghijklmnopqrstuvwxyz"
NO_LETTER = len(LETTERS)

# Positions are unsigned because numba tests every signed index for being negative.
Starts = NDArray[np.uint32]
Points = NDArray[np.uint8 | np.uint32]
Bytes = NDArray[np.uint8]
Matrix = NDArray[np.float32]


class Spelling(NamedTuple):
    """Name `k` is `points[starts[k]:starts[k + 1]]`, and its transliteration lies likewise in `latin` and `letters`."""

    points: Points
    starts: Starts
    latin: Bytes
    letters: Bytes
    latin_starts: Starts


def spell(names: Sequence[str]) -> Spelling:
    """The arrays for these names. `latin` holds ASCII codes; `letters` holds 0 to 25, or NO_LETTER."""
    names = Strings.of(names)
    if (lengths := names.lengths()).max(initial=0) > MAX_LENGTH:  # the kernels count in bytes, and check no bounds
        raise MobiusError(f"A username has more than {MAX_LENGTH} characters. Shorten or remove it.")
    text, offsets = names.in_ascii(lambda name: transliteration(name)[:MAX_LENGTH]).joined()
    latin, latin_starts = np.frombuffer(text, np.uint8), offsets.astype(np.uint32)
    if names.ascii.all():  # a vector register then holds four times as many characters
        return Spelling(latin, latin_starts, latin, letter_numbers(latin), latin_starts)
    written = names.joined()[0].decode(errors="surrogatepass").encode("utf-32-le", "surrogatepass")
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32)
    return Spelling(np.frombuffer(written, np.uint32), starts, latin, letter_numbers(latin), latin_starts)


def transliteration(text: str) -> str:
    """The text in lower-case ASCII. Emoji and other pictures are left out, where anyascii would spell their names."""
    return "".join(map(_in_ascii, text))


def letter_numbers(latin: Bytes) -> Bytes:
    """0 to 25 for the letters a to z, and NO_LETTER for any other ASCII code."""
    return np.asarray(np.minimum(latin - np.uint8(ord("a")), np.uint8(NO_LETTER)))


@lru_cache(maxsize=1 << 16)
def _in_ascii(character: str) -> str:
    return "" if unicodedata.category(character) == "So" else anyascii(character).lower()
