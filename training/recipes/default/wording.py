"""Saying in words what the comparison of two names found."""

from collections.abc import Iterator


from training.letters import ALPHABET
from training.recipes.default.comparison import layout
from training.recipes.default.evidence import Evidence
from training.recipes.default.profiles import Profiles
from training.recipes.default.storage import COLUMN

# Bits of surprise below which text is called common, and from which it is called rare.
COMMON_STRETCH, RARE_STRETCH = 15, 22
COMMON_NAME, RARE_NAME = 25, 30
_TEXT = bytes.maketrans(bytes(range(len(ALPHABET))), ALPHABET.encode())


def reasons(profiles: Profiles, found: Evidence) -> list[str]:
    """One line for each row of the evidence."""
    names = [COLUMN[name] for name in ("same_username", "same_symbols", "shorter_bits", "shorter_copy_bits")]
    marks, bits = layout(profiles, found.first, found.second)
    text = profiles.letters.symbols.tobytes().translate(_TEXT).decode() if len(marks) else ""
    rows = zip(marks.tolist(), bits.tolist(), found.features[:, names].tolist(), strict=True)
    return ["; ".join(_clauses(text, places, tile_bits, *values)) for places, tile_bits, values in rows]


def _clauses(
    text: str, marks: list[list[int]], bits: list[float], same: float, alike: float, surprise: float, copied: float
) -> Iterator[str]:
    name, first, second, number, left, right = (text[start:stop] for start, stop in marks)
    if same or alike:
        yield "the same username" if same else "the same but for punctuation or accents"
        if surprise < COMMON_NAME:
            yield f"`{name}` is a common name" if len(name) > 4 else f"`{name}` is short enough to recur by chance"
        elif surprise >= RARE_NAME:
            yield f"`{name}` is rare"
        return
    shared = [
        f"the {_rarity(tile_bits)}stretch `{tile}`"
        for tile, tile_bits in zip((first, second), bits, strict=True)
        if tile
    ]
    shared += [f"the number `{number}`"] if len(number) > 1 else []
    if not shared:
        yield "only scattered letters agree" if copied > 0 else "nothing in common"
        return
    yield f"shares {' and '.join(shared)}"
    short, long = sorted((left, right), key=len)
    if short and short[0] == long[0] and len(short) < len(long) and set(short) <= set(long):
        yield f"`{short}` may be short for `{long}`"
    elif short:
        yield f"one has `{left}`, the other `{right}`"
    elif long:
        yield f"one adds `{long}`"


def _rarity(bits: float) -> str:
    return "common " if bits < COMMON_STRETCH else "rare " if bits >= RARE_STRETCH else ""
