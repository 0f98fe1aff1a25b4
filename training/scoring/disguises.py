"""Undoing the disguises that a person sees through at once: writing a name backwards, and leetspeak."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_LEET = "0134578962@$!+"
_FOLDED = str.maketrans(_LEET + "l", "oieastbggzasit" + "i")  # 1 stands for both i and l
SHORTEST_RUN = 3


class Unmasked(NamedTuple):
    """Two names with a disguise undone, and the disguise in words."""

    first: str
    second: str
    disguise: str


def backwards(name: str) -> str:
    """The name reversed, but for a number at its end."""
    body = name.rstrip("0123456789")
    return body[::-1] + name[len(body) :]


def unmasked(first: str, second: str) -> Iterator[Unmasked]:
    """Each way to read the first name as a disguised copy of the second, or both as leetspeak."""
    for turned in dict.fromkeys([first, backwards(first), first[::-1]]):
        plain = _spelled_out(turned, second), _spelled_out(second, turned)
        disguises = ["backwards"] * (turned != first) + ["in leetspeak"] * (plain != (turned, second))
        if disguises:
            yield Unmasked(*plain, " and ".join(disguises))


def _spelled_out(name: str, other: str) -> str:
    """The name with a letter for each digit or sign that stands where the other name has that letter."""
    letters = list(name)
    runs = SequenceMatcher(None, name.translate(_FOLDED), other.translate(_FOLDED), False).get_matching_blocks()
    for start, other_start, length in runs:
        for k in range(length if length >= SHORTEST_RUN else 0):
            if name[start + k] in _LEET and other[other_start + k].isalpha():
                letters[start + k] = other[other_start + k]
    plain = "".join(letters)
    # Once a name is known to be in leetspeak, its other digits before a letter are too.
    return name if plain == name else re.sub(r"\d{1,2}(?=[a-z])", lambda found: found[0].translate(_FOLDED), plain)
