"""The rules that can be learned: pieces of a name or a username, in some order, perhaps cut to a length.

Separators and numbers are no part of a rule, since logins are compared without them. Fixed text is in `login_frames`.
"""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

Part = Literal["given", "middle", "surname", "username"]
ALL = 64  # letters; no text is read beyond that
CUTS = range(4, 25)
MOST_PIECES = 4


class Piece(NamedTuple):
    """The first `length` letters of a part, or the last ones if it is negative."""

    part: Part
    length: int = ALL


class Rule(NamedTuple):
    """Pieces put together, and then cut to `cut` letters."""

    pieces: tuple[Piece, ...]
    cut: int = ALL

    @property
    def complexity(self) -> float:
        """What the rule takes to state, in nats. Of two that fit alike, the simpler wins."""
        return sum(1 + 0.5 * (piece.length != ALL) + (piece.length < 0) for piece in self.pieces) + 2 * (self.cut < ALL)


GIVEN, MIDDLE, SURNAME = Piece("given"), Piece("middle"), Piece("surname")
SAME_USERNAME = Rule((Piece("username"),))
# What people choose unprompted, and every model has therefore learned.
NAME_HABITS = [
    Rule(pieces)
    for given, surname in [(GIVEN, SURNAME), (Piece("given", 1), SURNAME), (GIVEN, Piece("surname", 1))]
    for pieces in [(given, surname), (surname, given), (given, MIDDLE, surname), (given, Piece("middle", 1), surname)]
] + [Rule((GIVEN,)), Rule((SURNAME,)), Rule((GIVEN, MIDDLE))]


def seeds(from_names: bool) -> list[Rule]:
    """The rules that are always tried. The rest are reached through `neighbours`."""
    if not from_names:
        return [SAME_USERNAME, *(Rule((Piece("username", length),)) for length in [*CUTS, *range(-8, -3)])]
    lengths = [ALL, *range(1, 9), *range(-4, 0)]
    given, surname = ([Piece(part.part, length) for length in lengths] for part in (GIVEN, SURNAME))
    pairs = [pair for pair in product(given, surname) if max(pair[0].length, pair[1].length) > 0]
    return [
        *NAME_HABITS,
        *(Rule((piece,)) for piece in given + surname if abs(piece.length) > 2),
        *(Rule(pair[::step]) for pair in pairs for step in (1, -1)),
        *(Rule((GIVEN, SURNAME)[::step], cut) for cut in CUTS[2:10] for step in (1, -1)),
        *(Rule((Piece("given", 1), Piece("middle", 1), piece)) for piece in surname[1:9]),
    ]


def neighbours(rule: Rule) -> Iterator[Rule]:
    """The rules that differ from this one by a step."""
    pieces, cut = rule
    if pieces[0].part == "username":
        return
    yield Rule(pieces)
    yield from (Rule((*pieces[:-1], Piece(pieces[-1].part)), other) for other in CUTS if len(pieces) > 1)
    for at, (part, length) in enumerate(pieces):
        lengths = [ALL, *range(9, 19)] if length >= 8 else [ALL]
        for other in [*lengths, length - 1, length + 1]:
            if other == ALL or 0 < abs(other) < 20:
                yield Rule((*pieces[:at], Piece(part, other), *pieces[at + 1 :]), cut)
        if len(pieces) > 1:
            yield Rule(pieces[:at] + pieces[at + 1 :], cut)
    extras = [MIDDLE, *(Piece("middle", length) for length in (1, 2, 3))]
    extras += [Piece(part.part, length) for part in (GIVEN, SURNAME) for length in (1, -1)]
    if len(pieces) < MOST_PIECES:
        for at, extra in product(range(len(pieces) + 1), extras):
            yield Rule((*pieces[:at], extra, *pieces[at:]), cut)
