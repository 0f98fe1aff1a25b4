"""Invented people and organisations, each with a name and the ways in which it shortens into a username's parts."""

import re
from dataclasses import dataclass, field
from functools import cache
from random import Random

from nicknames import NickNamer

from training.synthetic.community import Community, coined, common_first, letters
from training.synthetic.vocabulary import Culture, plain

Parts = list[str]


@dataclass(frozen=True)
class Persona:
    """`stem` is what a relative or a branch would share. `forms` and `shown` are weighted.

    Usernames are made of `forms`, and display names of `shown`. `native` is the name in its own script, or "".
    """

    name: Parts
    stem: str
    forms: list[tuple[Parts, float]]
    shown: list[tuple[Parts, float]]
    alias: Parts
    culture: Culture
    native: str = ""
    respellings: dict[str, list[str]] = field(default_factory=dict)


def alias(rng: Random, culture: Culture) -> Parts:
    """A nickname that says nothing of its owner's name."""
    first, second = common_first(rng, culture.words, 800), common_first(rng, culture.words, 800)
    new, name = coined(rng, culture.words), coined(rng, culture.given)
    choices = [[first, second], [first, second], [first, second], [first], [new], [name], [new, first], [first, name]]
    return rng.choice([*choices, [letters(rng, rng.randint(3, 6))]])


def person(rng: Random, community: Community, culture: Culture, stem: str | None) -> Persona:
    """A person, who shares a surname with a relative if `stem` is given."""

    def pick(names: list[str], unusual: float, flatness: float) -> str:
        return coined(rng, names) if rng.random() < unusual else common_first(rng, names, flatness)

    few = culture.order == "{family}{given}"  # a few surnames cover most Chinese and Korean people
    given = pick(culture.given, community.unusual / 4, 20)
    family = stem or (pick(culture.family, 0, 1.5) if few else pick(culture.family, community.unusual, 6))
    second = pick(culture.family, community.unusual / 2, 4)
    middle, own = pick(culture.given, 0.1, 4) if rng.random() < 0.65 else second, alias(rng, culture)
    full = [given, family, second] if culture.surnames == 2 and middle != second else [given, middle, family]
    full = [given, middle, family, second] if culture.surnames == 2 and rng.random() < 0.2 else full
    cut, word = given[: rng.randint(2, 5)], common_first(rng, culture.words, 400)
    short = rng.choice(_nicknames(given) or [cut, cut, cut + rng.choice("yio"), given[-4:]])
    g, m, f, long = given[0], middle[0], family[0], 6 if rng.random() < culture.middle else 0.15
    clipped, other, casual = family[: rng.randint(2, 5)], rng.choice(full[1:]), community.kind == "people"
    forms: list[tuple[Parts, float]] = [
        ([given, family], 4), ([g, family], 3), ([given, f], 1.5), ([family, given], 4 if few else 1.5),
        ([given], 1 + 3 / community.crowding), ([family], 0.8 if casual else 2.5), ([short, family], 1.5),
        ([short], 0.4), ([given, m, family], 0.9), ([g, m, family], 0.9), ([given, clipped], 1.3),
        ([cut, clipped], 1), ([family, g], 0.6), ([clipped, cut], 0.2), ([g, family[: rng.randint(3, 6)]], 0.6),
        (full, long / 2), ([given, other], long / 2), ([other, family], long / 6), ([g, *full[1:]], long / 6),
        ([given, *(part[0] for part in full[1:])], 0.2 + long / 6), ([part[0] for part in full], 0.3 + long / 12),
        ([given, own[0]], 0.5), ([own[0], given], 0.3), ([own[0], family], 0.2), ([g, f], 0.2), ([g + f, word], 0.3),
        ([given, word], 0.8), ([word, given], 0.5), ([short, word], 0.5), ([word, short], 0.3), ([family, word], 0.2),
        ([clipped, word], 0.2), ([word, family], 0.2), ([given, _consonants(family)], 0.3), ([short, f], 0.3),
        ([_consonants(given), _consonants(family)], 0.25), ([_consonants(given + family)], 0.1),
        ([given, second], 0.15), ([clipped + rng.choice(["y", "o", "ie", "z", "ster"])], 0.2), ([f, given], 0.2),
    ]  # fmt: skip
    shown: list[tuple[Parts, float]] = [
        ([given, family], 14), (full, 2 * long), ([given, other], long / 3), ([given, m, family], 0.8),
        ([family, given], 8 if "{family}" in culture.order[:8] else 0.6), ([short, family], 1), ([given], 1.2),
        ([given, f], 0.6), ([g, family], 0.3), ([short], 0.2), ([given, second], 0.15), ([given, family, word], 0.4),
        ([given, word], 0.2), (own, 4 * community.alias), ([given, family, "".join(own)], 0.3),
    ]  # fmt: skip
    (first, firsts), (last, lasts) = (
        rng.choice(culture.spellings.get(key, [("", [key[1]])])) for key in (("given", given), ("family", family))
    )
    native = culture.order.format(given=first, family=last).title() if first and last else ""
    return Persona([given, family], family, forms, shown, own, culture, native, {given: firsts, family: lasts})


def organisation(rng: Random, community: Community, culture: Culture, stem: str | None) -> Persona:
    """A firm or a public body, which shares a name with another branch if `stem` is given."""
    word, other = common_first(rng, culture.words, 600), common_first(rng, culture.words, 100)
    new = [coined(rng, culture.words), coined(rng, culture.family), rng.choice(culture.family)]
    core = stem or rng.choice([*new, *new, word, word, letters(rng, rng.randint(2, 4))])
    trade, second, third = (common_first(rng, community.trades) for _ in range(3))
    name = rng.choice(
        [[core], [core], [core, trade], [core, trade], [core, other], [other, core], [trade, core],
         [core, trade, second], [core, other, trade], [trade, rng.choice(["of", "de", "and"]), core],
         [core, other, trade, second]]
    )  # fmt: skip
    name = [*name, common_first(rng, community.after)] if stem and rng.random() < 0.4 else name
    initials, long = "".join(part[0] for part in name), len(name) > 1
    clipped = [part if part == core else part[: rng.randint(2, 4)] for part in name]
    forms: list[tuple[Parts, float]] = [
        (name, 3), ([core], 2), ([core, third], 2), ([third, core], 0.7), ([*name, third], 1), (name[::-1], 0.5),
        (name[:2], 1), (clipped, 1), ([initials, third], 0.9 * long), ([initials], 1.2 * (len(name) > 2)),
        ([initials[:-1], name[-1]], long), ([name[0], initials[1:]], long), ([core[:4], *name[1:]], 0.4),
        ([third, initials], 0.3 * long), ([_consonants(name[0])[:3], *name[1:]], 0.3 * long),
    ]  # fmt: skip
    return Persona(name, core, forms, [(name, 6), ([core], 1), ([*name, third], 1)], alias(rng, culture), culture)


def _consonants(word: str) -> str:
    return word[0] + re.sub("[aeiou]", "", word[1:])


@cache
def _nicknames(given: str) -> list[str]:
    return sorted(filter(None, map(plain, _nicknamer().nicknames_of(given))))


_nicknamer = cache(NickNamer)
