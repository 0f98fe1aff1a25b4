"""Saying in words what the comparison of two names found."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.descriptions import BITS, Profiles, total
from training.recipes.default.comparing.tiles import Tile, agreement, lay_tiles, longest_tile, name_of, widest_run
from training.recipes.default.evidence import Evidence
from training.recipes.default.storage import COLUMN
from training.runtime.arithmetic import stretch
from training.runtime.compiled import inline, kernel
from training.text.letters import ALPHABET, BASE, LONGEST

# Bits of surprise below which text is called common, and from which it is called rare.
COMMON_STRETCH, RARE_STRETCH = 15, 21
COMMON_NAME, RARE_NAME = 24, 28
_TEXT = bytes.maketrans(bytes(range(BASE)), ALPHABET.encode())
_FEATURES = [COLUMN[name] for name in ("same_username", "same_symbols", "shorter_bits", "abbreviation_bits")]


def reasons(profiles: Profiles, found: Evidence) -> list[str]:
    """One line for each row of the evidence."""
    quoted, bits = _quotations(profiles, found.first, found.second)
    texts = iter(quoted.tobytes().translate(_TEXT).decode().split(ALPHABET[0]))
    values = np.column_stack([bits, found.features[:, _FEATURES]]).T.tolist()
    return list(map("; ".join, map(_clauses, texts, texts, texts, texts, texts, texts, *values)))


def _clauses(
    name: str,
    first: str,
    second: str,
    number: str,
    left: str,
    right: str,
    first_bits: float,
    second_bits: float,
    same_username: float,
    same_symbols: float,
    name_bits: float,
    abbreviation_bits: float,
) -> Iterator[str]:
    if same_symbols:
        yield "the same username" if same_username else "the same but for punctuation or accents"
        if name and name_bits < COMMON_NAME:
            yield f"`{name}` is a common name" if len(name) > 3 else f"`{name}` is short enough to recur by chance"
        elif name and name_bits >= RARE_NAME:
            yield f"`{name}` is rare"
        return
    shared = [_stretch(tile, bits) for tile, bits in ((first, first_bits), (second, second_bits)) if tile]
    shared += [f"the number `{number}`"] if len(number) > 1 else []
    if not shared:
        yield "only initials or scattered letters agree" if abbreviation_bits > 0 else "nothing in common"
        return
    yield f"shares {' and '.join(shared)}"
    short, long = sorted((left, right), key=len)
    if short and short[0] == long[0] and len(short) < len(long) and set(short) <= set(long):
        yield f"`{short}` may be short for `{long}`"
    elif short:
        yield f"one has `{left}`, the other `{right}`"
    elif long:
        yield f"one adds `{long}`"


def _stretch(text: str, bits: float) -> str:
    return f"the {'common ' if bits < COMMON_STRETCH else 'rare ' if bits >= RARE_STRETCH else ''}stretch `{text}`"


@inline
def _overhang(tile: int, length: int, breaks: int, size: int) -> tuple[int, int]:
    """How many letters at the front and the back of a tile, up to two, are the edge of a longer word of the name."""
    ends, front, back = (breaks | 1 | 1 << size) >> tile, 0, 0
    for cut in range(1, 3 if length > 5 else 0):
        front = cut if ends >> cut & ~ends & 1 else front
        back = cut if ends >> (length - cut) & ~(ends >> length) & 1 else back
    return front, back


@kernel
def _quotations(
    profiles: Profiles, first: NDArray[np.int32], second: NDArray[np.int32]
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """The six texts that `_clauses` takes, each followed by a zero, and the bits of the two tiles."""
    letters, values = profiles.letters, profiles.values
    quoted, bits = np.zeros(len(first) * (3 * LONGEST + 6), np.uint8), np.empty((len(first), 2), np.float32)
    holders, agree, size = np.empty(BASE, np.int64), np.empty(LONGEST + 1, np.int64), 0
    for row in range(len(first)):
        a, b = name_of(letters, first[row]), name_of(letters, second[row])
        agreement(letters.symbols, a, b, holders, agree)
        one, two, a_left, b_left = lay_tiles(values, a, b, agree)
        # Words are quoted whole: zorblatq and zorblat.quimby share `zorblat`, and leave `q` and `quimby`.
        a_front, a_back = _overhang(one.start, one.length, letters.breaks[first[row]], a.size)
        b_front, b_back = _overhang(one.other, one.length, letters.breaks[second[row]], b.size)
        front, back = max(a_front, b_front), max(a_back, b_back)
        cut = stretch(0, front) | stretch(one.length - back, one.length)
        a_left, b_left = a_left | cut << one.start, b_left | cut << one.other
        one = Tile(one.start + front, one.other + front, one.length - front - back)
        number, left, right = longest_tile(agree, a.digits, b.digits), widest_run(a_left), widest_run(b_left)
        for k, tile in enumerate((one, two)):
            in_a, in_b = a.at + tile.start, b.at + tile.other
            bits[row, k] = min(total(values, BITS, in_a, tile.length), total(values, BITS, in_b, tile.length))
        quotable = ~(letters.breaks[first[row]] | letters.breaks[second[row]]) & 1
        for at, length in (
            (a.at, a.size),
            (a.at + one.start, one.length),
            (a.at + two.start, two.length),
            (a.at + number.start, number.length),
            (a.at + left[0], left[1] - left[0]),
            (b.at + right[0], right[1] - right[0]),
        ):
            for k in range(length * quotable):
                quoted[size] = letters.symbols[at + k]
                size += 1
            size += 1
    return quoted[:size], bits
