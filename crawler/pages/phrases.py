"""The word lists and patterns of phrases.toml."""

import re
import tomllib
from importlib.resources import files

PHRASES = tomllib.loads((files(__package__) / "phrases.toml").read_text("utf-8"))


def words(section: str, name: str) -> frozenset[str]:
    """One of the file's word lists."""
    return frozenset(PHRASES[section][name].split())


def pattern(section: str, name: str) -> re.Pattern[str]:
    """One of the file's patterns."""
    return re.compile(PHRASES[section][name])
