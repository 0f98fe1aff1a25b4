"""Invented owners, each with a name and the ways in which it shortens into the parts of a username."""

import re
from dataclasses import dataclass
from functools import cache
from random import Random

from nicknames import NickNamer

from training.synthetic.community import Community, coined, common_first, letters
from training.synthetic.vocabulary import Culture, plain

Parts = list[str]


@dataclass(frozen=True)
class Owner:
    """`stem` is what a relative or a branch would share. `forms` are weighted; the first is the full name."""

    name: Parts
    stem: str
    forms: list[tuple[Parts, float]]
    alias: Parts
    culture: Culture


def alias(rng: Random, culture: Culture) -> Parts:
    """A nickname that says nothing of its owner's name."""
    first, second = common_first(rng, culture.words, 800), common_first(rng, culture.words, 800)
    new, name = coined(rng, culture.words), coined(rng, culture.given)
    choices = [[first, second], [first, second], [first, second], [first], [new], [name], [new, first], [first, name]]
    return rng.choice([*choices, [letters(rng, rng.randint(3, 6))]])


def person(rng: Random, community: Community, culture: Culture, stem: str | None) -> Owner:
    """A person, who shares a surname with a relative if `stem` is given."""

    def pick(names: list[str], unusual: float, flatness: int) -> str:
        return coined(rng, names) if rng.random() < unusual else common_first(rng, names, flatness)

    given = pick(culture.given, community.unusual / 3, 20)
    family = stem or pick(culture.family, community.unusual, 6)
    middle, own = pick(rng.choice([culture.given, culture.family]), 0.2, 4), alias(rng, culture)
    cut = given[: rng.randint(2, 5)]
    short = rng.choice(_nicknames(given) or [cut, cut, cut + rng.choice("yio"), given[-4:]])
    g, m, f, two_names = given[0], middle[0], family[0], 6 if rng.random() < 0.15 else 0.3
    forms: list[tuple[Parts, float]] = [
        ([given, family], 4), ([g, family], 3), ([given, f], 1.5), ([family, given], 1.8),
        ([given], 1 + 3 / community.crowding),
        ([family], 2.5 if community.kind == "officials" else 0.8), ([short, family], 1.5), ([short], 0.4),
        ([given, m, family], 0.9), ([g, m, family], 0.9), ([given, family[: rng.randint(2, 5)]], 1.3),
        ([cut, family[: rng.randint(2, 4)]], 0.9), ([family, g], 0.6), ([family[: rng.randint(3, 5)], cut], 0.2),
        ([given, middle, family], two_names), ([given, middle], two_names / 2), ([given, m, f], 0.3),
        ([given, own[0]], 0.9), ([own[0], given], 0.6), ([own[0], family], 0.4), ([g, m, f], 0.3), ([g, f], 0.3),
        ([g, family[: rng.randint(3, 6)]], 0.6), ([given, _consonants(family)], 0.3), ([short, f], 0.3),
        ([_consonants(given), _consonants(family)], 0.25), ([g + f, own[0]], 0.2),
    ]  # fmt: skip
    return Owner([given, family], family, forms, own, culture)


def organisation(rng: Random, community: Community, culture: Culture, stem: str | None) -> Owner:
    """A firm or a public body, which shares a name with another branch if `stem` is given."""
    word, other = common_first(rng, culture.words, 600), common_first(rng, culture.words, 100)
    new = [coined(rng, culture.words), coined(rng, culture.family), rng.choice(culture.family)]
    core = stem or rng.choice([*new, *new, word, word, letters(rng, rng.randint(2, 4))])
    trade, second, third = (common_first(rng, community.trades) for _ in range(3))
    name = rng.choice(
        [[core], [core], [core, trade], [core, trade], [core, other], [other, core], [trade, core],
         [core, trade, second], [core, other, trade], [trade, rng.choice(["of", "de", "and"]), core]]
    )  # fmt: skip
    name = [*name, common_first(rng, community.after)] if stem and rng.random() < 0.4 else name
    initials, long = "".join(part[0] for part in name), len(name) > 1
    clipped = [part if part == core else part[: rng.randint(2, 4)] for part in name]
    forms: list[tuple[Parts, float]] = [
        (name, 3), ([core], 2), ([core, third], 2), ([third, core], 0.7), ([*name, third], 1), (name[::-1], 0.5),
        (name[:2], 1), (clipped, 1), ([initials, third], 0.7 * long), ([initials], 0.7 * (len(name) > 2)),
        ([initials[:-1], name[-1]], long), ([name[0], initials[1:]], long), ([core[:4], *name[1:]], 0.4),
    ]  # fmt: skip
    return Owner(name, core, forms, alias(rng, culture), culture)


def _consonants(word: str) -> str:
    return word[0] + re.sub("[aeiou]", "", word[1:])


@cache
def _nicknames(given: str) -> list[str]:
    return sorted(filter(None, map(plain, _nicknamer().nicknames_of(given))))


_nicknamer = cache(NickNamer)
