"""Opening a text file in whichever encoding it was saved."""

import math
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from mobius import MobiusError

_SAMPLE_BYTES = 1 << 16


def encoding_of(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252, judged by the first stretch of the file in which they differ."""
    with path.open("rb") as file:
        while (sample := file.read(_SAMPLE_BYTES)) and sample.isascii() and b"\0" not in sample:
            pass
        if b"\0" not in sample:
            sample += file.readline(_SAMPLE_BYTES)
    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # The library ranks by how language-like the text is, which usernames are not. Valid UTF-8 is UTF-8.
    best = next((match for match in matches if "utf_8" in match.could_be_from_charset), matches.best())
    if best is None or "\0" in str(best):
        raise unreadable_text(path)
    return "utf_8_sig" if "utf_8" in best.could_be_from_charset else best.encoding


def open_text(path: Path, encoding: str | None = None) -> TextIO:
    """The file as text, with its line ends as they are."""
    return path.open(encoding=encoding or encoding_of(path), newline="")


def unreadable_text(path: Path) -> MobiusError:
    return MobiusError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252 throughout. Save it again as UTF-8.")
