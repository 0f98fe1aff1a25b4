"""What the parts of two values say beyond their names, as bounds on the weight that a model gives the names."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from training.text.parts import LONG_NUMBER, Value, organisation
from training.text.scripts import NameCounts, is_syllabic, words_of
from training.text.unchosen import PROVIDER

NUMBER = "[ ._-]?[0-9]+"  # a name with `#` in place of each is its pattern
_DIGITS = re.compile("[0-9]+")
BIRTH_YEAR = re.compile("19[3-9][0-9]|200[0-9]|201[0-2]")
SAME_ADDRESS = 24.0  # bits; only a shared or reassigned address has two owners
CERTAIN, DOUBT = 16.0, 4.0  # bits above and below log2 of the length of the lists


class Finding(NamedTuple):
    """The model's weight is shifted, and then kept between `least` and `most`. `kind` selects the words for it."""

    kind: str
    most: float = math.inf
    least: float = -math.inf
    shift: float = 0.0


class Likeness(NamedTuple):
    """What a lexicon makes of two names. `common`, `personal` and `bits` describe what they share.

    `numbered` says that both have digits. `unframed` is their weight without the frames, if both have one.
    """

    common: bool = False
    personal: bool = False
    namesakes: bool = False
    numbered: bool = False
    bits: float = math.inf
    unframed: float = math.inf


@dataclass(frozen=True)
class Context:
    """What the lists at hand have taught. A single pair has none.

    `level` is log2 of the longest list's length, which is the weight at which a link becomes as likely as not.
    `patterns` holds the numbered patterns of the lists, each with the weight of an identical name, or NaN if unknown.
    """

    listed: bool = False
    level: float = 7.0
    patterns: Mapping[str, float] = field(default_factory=dict)
    counts: NameCounts = field(default_factory=NameCounts)

    @property
    def doubt(self) -> float:
        """The weight of a pair that is worth a look and no more.

        It grows with the lists, because the chance that they hold a given member's relative or namesake does not.
        """
        return self.level - DOUBT


def finding(a: Value, b: Value, likeness: Likeness, context: Context) -> Finding | None:
    """The first of the rules that applies to two values."""
    if a.generic or b.generic:
        return Finding("generic", most=0)
    if a.mailbox or b.mailbox:
        return _mailboxes(a, b, context)
    if a.text == b.text and (a.domain or a.tag):
        return same_address(context)
    if a.tag and b.tag and a.tag != b.tag:
        return Finding("tags", most=context.doubt)
    if found := _serials(a, b, context):
        return found
    if a.label and b.label and a.label != b.label and a.name == b.name and not likeness.personal:
        return Finding("labels", most=-DOUBT)
    if a.native or b.native:
        return _native(a, b, context) if a.native and b.native else _romanised(a if a.native else b, context)
    if a.name == b.name:
        return _domains(a, b, likeness, context)
    if likeness.unframed < context.doubt:
        return Finding("frames", most=likeness.unframed)
    if likeness.namesakes:
        return Finding("namesakes", most=context.doubt if context.listed else math.inf)
    return _other_numbers(a.name, b.name, likeness, context)


def same_address(context: Context) -> Finding:
    """The finding on one address, or one name and tag, held twice."""
    return Finding("same address", least=max(SAME_ADDRESS, context.level + CERTAIN), shift=3)


def digits_of(name: str) -> str:
    """The digits of a name, run together."""
    return "".join(_DIGITS.findall(name))


def _mailboxes(a: Value, b: Value, context: Context) -> Finding:
    """A role's mailbox stands for its domain, which may be one person's or a whole firm's."""
    if a.text == b.text:
        return Finding("same mailbox", least=context.level + 4)
    if a.mailbox and b.mailbox:
        return Finding("mailboxes", most=min(context.doubt, 1) if a.name == b.name else 0)
    return Finding("mailbox", most=math.inf if words_run(a.name) == words_run(b.name) else context.doubt)


def words_run(name: str) -> str:
    """A name without its punctuation."""
    return re.sub(r"[\s._'-]", "", name)


def _domains(a: Value, b: Value, likeness: Likeness, context: Context) -> Finding | None:
    """A name need only be unique within its domain, so a small domain hands out names that are common outside it."""
    if not (a.domain and b.domain) or organisation(a.domain) == organisation(b.domain):
        return Finding("domains", shift=-1) if a.domain and b.domain and a.domain != b.domain else None
    if likeness.common and not all(map(_is_public, (a.domain, b.domain))):
        return Finding("common at domains", most=context.doubt)
    return Finding("domains", shift=-2)


def _is_public(domain: str) -> bool:
    return bool(PROVIDER.fullmatch(domain)) or domain.endswith(".social")


def _serials(a: Value, b: Value, context: Context) -> Finding | None:
    """A serial number is all or nothing."""
    if not (a.serial or b.serial or context.patterns):
        return None
    (pattern, number), (other, other_number) = _numbered(a.name), _numbered(b.name)
    if not (a.serial or b.serial or (pattern in context.patterns and other in context.patterns)):
        return None
    is_opaque = a.serial and (len(number) >= 10 or not re.fullmatch("[^#]*#+", pattern))  # too long to recur by chance
    if words_run(a.name) == words_run(b.name):
        if is_opaque:
            return Finding("same identifier", least=max(SAME_ADDRESS, context.level + CERTAIN))
        weight = context.patterns.get(pattern, math.nan)
        if math.isnan(weight):
            weight = context.doubt if context.listed else 1.5 * len(number) - 1
            return Finding("same serial", weight, weight) if a.serial else None
        return Finding("shared numbering" if weight > context.level else "same serial", weight, weight)
    if number != other_number or (is_opaque and b.serial and len(number) < 10):
        is_year = (
            not (a.serial or b.serial)
            and number[-2:] == other_number[-2:]
            and {len(number), len(other_number)} == {2, 4}
        )
        return None if is_year else Finding("serials", most=0)
    if a.serial and b.serial:
        return Finding("same number", most=context.doubt if len(number) > 3 else 0)
    is_related = not (a.serial or b.serial) and (pattern.strip("#") in other or other.strip("#") in pattern)
    return None if is_related or len(number) > 4 else Finding("same number", most=0)


@lru_cache(maxsize=65_536)
def _numbered(name: str) -> tuple[str, str]:
    return re.sub(NUMBER, "#", name), digits_of(name)


def _other_numbers(name: str, other: str, likeness: Likeness, context: Context) -> Finding | None:
    """People keep their number, or drop it. Two different ones mark namesakes, unless the rest is very rare."""
    numbers, others = _DIGITS.findall(name), _DIGITS.findall(other)
    if not (numbers and others):
        return None
    number, other_number = "".join(numbers), "".join(others)
    are_long = LONG_NUMBER.search(name) and LONG_NUMBER.search(other)
    half = len(number) // 2
    if are_long and number != other_number and (len(number), number[:half]) == (len(other_number), other_number[:half]):
        return Finding("serials", most=0)
    if any(x.endswith(y) or y.endswith(x) for x in [*numbers, number] for y in [*others, other_number]):
        return None
    if context.listed and all(BIRTH_YEAR.fullmatch(max(found, key=len)) for found in (numbers, others)):
        return Finding("numbers", most=context.doubt)
    is_all = words_run(re.sub(NUMBER, "", name)) == words_run(re.sub(NUMBER, "", other))
    if is_all and (are_long or (context.listed and min(len(number), len(other_number)) > 1)):
        return Finding("numbers", most=max(context.doubt, likeness.bits - 12))
    return Finding("numbers")


def _rarity(name: str, context: Context) -> float:
    return context.counts.bits("".join(words_of(name))) + min(2 * len(digits_of(name)), 8)


def _romanised(native: Value, context: Context) -> Finding:
    """Many names share one transliteration, so it never weighs as much as the original."""
    return Finding("transliterated", most=_rarity(native.name, context) - 3)


def _native(a: Value, b: Value, context: Context) -> Finding:
    """Two names in their own script, in which the model would see only a transliteration, and take it for rare."""
    words, others = words_of(a.name), words_of(b.name)
    short, long = "".join(words), "".join(others)
    if len(short) > len(long):
        words, others, short, long = others, words, long, short
    if short == long or sorted(words) == sorted(others):
        number, other_number = digits_of(a.name), digits_of(b.name)
        if number and other_number and not (number.endswith(other_number) or other_number.endswith(number)):
            return Finding("native", most=context.doubt)
        weight = min(map(context.counts.bits, {short, long})) - (not context.listed)
        weight += min(2 * len(number), 8) if number == other_number else -2
        weight -= bool(a.domain and b.domain)
        return Finding("native", weight, weight)
    missing = 0 if set(words) < set(others) else len(short) - LCSseq.similarity(short, long)
    if is_syllabic(long) and len(short) < 6 and (missing or (len(long) < 4 and not long.endswith(short))):
        return Finding("native", most=min(context.doubt, 2))
    if missing > 1:
        return Finding("native", most=context.doubt)
    most = context.counts.bits(short) - 5
    is_respelled = missing or (len(words) > 1 and not set(words) < set(others))
    return Finding("native", most=min(most, context.level) if is_respelled else most)
