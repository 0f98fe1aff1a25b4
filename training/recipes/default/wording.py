"""Saying in words what the comparison of two names found."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from training.recipes.default.comparing.descriptions import BITS, BOUNDARY, GENERAL, Profiles, total
from training.recipes.default.comparing.tiles import Name, Tile, agreement, lay_tiles, longest_tile, name_of, widest_run
from training.recipes.default.evidence import Evidence
from training.recipes.default.storage import COLUMN
from training.runtime.compiled import inline, vector_kernel
from training.text.letters import ALPHABET, BASE, LONGEST

# Text is common if the lexicon finds it so, and rare if the lists do too. These are bits of surprise.
COMMON_PART, RARE_PART = 15, 21
COMMON_NAME, RARE_NAME = 22, 28
_TEXT = bytes.maketrans(bytes(range(BASE)), ALPHABET.encode())
_FEATURES = [COLUMN[name] for name in ("same_username", "same_symbols", "abbreviation_bits")]


def reasons(profiles: Profiles, found: Evidence) -> list[str]:
    """One line for each row of the evidence."""
    count, masks = len(found.first), np.zeros((2, max(BASE, LONGEST + 1)), np.int64)
    quoted, bits = np.zeros(count * (3 * LONGEST + 6), np.uint8), np.empty((count, 3, 2), np.float32)
    quoted = quoted[: _quotations(profiles, found.first, found.second, masks, quoted, bits)]
    texts = iter(quoted.tobytes().translate(_TEXT).decode().split(ALPHABET[0]))
    rarities = _rarity(bits, [COMMON_NAME, COMMON_PART, COMMON_PART], [RARE_NAME, RARE_PART, RARE_PART]).T.tolist()
    features = found.features[:, _FEATURES].T.tolist()
    return list(map("; ".join, map(_clauses, texts, texts, texts, texts, texts, texts, *rarities, *features)))


def _rarity(bits: NDArray[np.float32], common: list[int], rare: list[int]) -> NDArray[np.str_]:
    return np.where(bits[..., 0] < common, "common", np.where(bits.min(axis=-1) >= rare, "rare", ""))


def _clauses(
    name: str,
    first: str,
    second: str,
    number: str,
    rest: str,
    other_rest: str,
    name_rarity: str,
    first_rarity: str,
    second_rarity: str,
    same_username: float,
    same_symbols: float,
    abbreviation_bits: float,
) -> Iterator[str]:
    if same_symbols:
        yield "the same username" if same_username else "the same but for punctuation or accents"
        if name and name_rarity:
            is_short = name_rarity == "common" and len(name) <= 4
            yield f"`{name}` is {'short enough to recur by chance' if is_short else name_rarity}"
        return
    parts = (first, first_rarity), (second, second_rarity)
    shared = [f"`{part}`" + (f" ({rarity})" if rarity else "") for part, rarity in parts if part]
    shared += [f"the number `{number}`"] if number else []
    if not shared:
        yield "only initials or scattered letters agree" if abbreviation_bits > 0 else "no word or number in common"
        return
    yield f"shares {' and '.join(shared)}"
    short, long = sorted((rest, other_rest), key=len)
    if short and _abbreviates(short, long):
        yield f"`{short}` may be short for `{long}`"
    elif short and short != long:
        yield f"{'against: ' * (len(short) > 2)}one has `{rest}`, the other `{other_rest}`"
    elif long and not short:
        yield f"one adds `{long}`"


def _abbreviates(short: str, long: str) -> bool:
    """Whether it is the start of the longer word, or its first letter and then some of its consonants in order."""
    letters = iter(long[1:])
    is_skeleton = short[0] == long[0] and all(letter not in "aeiou" and letter in letters for letter in short[1:])
    return len(short) < len(long) and (long.startswith(short) or is_skeleton)


@inline
def _overhang(tile: int, length: int, breaks: int, size: int) -> tuple[int, int]:
    """How many letters at the front and the back of a tile, up to two, are the edge of a longer word of the name."""
    ends, front, back = (breaks | 1 | 1 << size) >> tile, 0, 0
    for cut in range(1, 3 if length > 5 else 0):
        front = cut if ends >> cut & ~ends & 1 else front
        back = cut if ends >> (length - cut) & ~(ends >> length) & 1 else back
    return front, back


@inline
def _quotable(values: NDArray[np.float32], a: Name, b: Name, a_breaks: int, b_breaks: int, tile: Tile) -> Tile:
    """The tile cut to whole words, so that zorblatq and zorblat.quimby share `zorblat`. A mere fragment is dropped."""
    a_front, a_back = _overhang(tile.start, tile.length, a_breaks, a.size)
    b_front, b_back = _overhang(tile.other, tile.length, b_breaks, b.size)
    front, back = max(a_front, b_front), max(a_back, b_back)
    i, j, length = a.at + tile.start, b.at + tile.other, tile.length
    starts = min(values[i, BOUNDARY], values[j, BOUNDARY]) > 0.5
    ends = max(values[i + length, BOUNDARY], values[j + length, BOUNDARY]) > 0.5
    is_word = _is_delimited(a_breaks, a.size, tile.start, length) and _is_delimited(
        b_breaks, b.size, tile.other, length
    )
    if length > 3 or (length == 3 and starts and ends) or (length > 0 and is_word):
        return Tile(tile.start + front, tile.other + front, length - front - back)
    return Tile(0, 0, 0)


@inline
def _is_delimited(breaks: int, size: int, start: int, length: int) -> bool:
    ends = breaks | 1 | 1 << size
    return bool(ends >> start & ends >> (start + length) & 1)


@inline
def _covered(start: int, length: int) -> int:
    return (1 << length) - 1 << start


@vector_kernel
def _quotations(
    profiles: Profiles,
    first: NDArray[np.int32],
    second: NDArray[np.int32],
    masks: NDArray[np.int64],
    quoted: NDArray[np.uint8],
    bits: NDArray[np.float32],
) -> int:
    """Write the six texts that `_clauses` takes, each followed by a zero, and give their total length.

    The bits of the first three are by the lexicon alone, and then with the lists.
    """
    letters, values, holders, agree, size = profiles.letters, profiles.values, masks[0], masks[1], 0
    for row in range(len(first)):
        a, b = name_of(letters, first[row]), name_of(letters, second[row])
        a_breaks, b_breaks = letters.breaks[first[row]], letters.breaks[second[row]]
        agreement(letters.symbols, a, b, holders, agree)
        one, two, _, _ = lay_tiles(values, a, b, agree)
        one, two = _quotable(values, a, b, a_breaks, b_breaks, one), _quotable(values, a, b, a_breaks, b_breaks, two)
        rest = widest_run(a.letters & ~_covered(one.start, one.length) & ~_covered(two.start, two.length))
        other_rest = widest_run(b.letters & ~_covered(one.other, one.length) & ~_covered(two.other, two.length))
        number = longest_tile(agree, a.digits, b.digits)
        is_number = number.length > 1 and _is_delimited(a_breaks, a.size, number.start, number.length)
        is_number = is_number and _is_delimited(b_breaks, b.size, number.other, number.length)
        for k, tile in enumerate((Tile(0, 0, min(a.size, b.size)), one, two)):
            for source, column in enumerate((GENERAL, BITS)):
                in_a = total(values, column, a.at + tile.start, tile.length)
                bits[row, k, source] = min(in_a, total(values, column, b.at + tile.other, tile.length))
        has_letters = ~(a_breaks | b_breaks) & 1
        for at, length in (
            (a.at, a.size),
            (a.at + one.start, one.length),
            (a.at + two.start, two.length),
            (a.at + number.start, number.length * is_number),
            (a.at + rest[0], rest[1] - rest[0]),
            (b.at + other_rest[0], other_rest[1] - other_rest[0]),
        ):
            for k in range(length * has_letters):
                quoted[size] = letters.symbols[at + k]
                size += 1
            size += 1
    return size
