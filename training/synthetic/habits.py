"""How an owner turns a name into usernames: reuse, fillers, numbers, changed characters and each site's rules."""

from collections.abc import Iterator
from random import Random
from typing import Any

from training.synthetic.community import Community, common_first, letters
from training.synthetic.personas import Owner, Parts, alias
from training.synthetic.vocabulary import MATERIAL

SITES: dict[str, dict[str, Any]] = MATERIAL["sites"]
SITE_NAMES, SITE_SHARES = list(SITES), [rules["share"] for rules in SITES.values()]
RESPELLINGS = [
    ("a", "4"), ("e", "3"), ("i", "1"), ("o", "0"), ("s", "z"), ("i", "y"), ("c", "k"), ("i", "ee"), ("a", "aa"),
    ("u", "ue"), ("o", "oe"), ("a", "ae"), ("v", "w"), ("a", "x"), ("h", ""), ("e", ""),
]  # fmt: skip


def usernames(rng: Random, community: Community, owner: Owner) -> Iterator[tuple[str, str]]:
    """The owner's sites, two or more, each with its username."""
    sites: dict[str, None] = {}
    count = rng.choice([2, 2, 2, 2, 3, 3, 3, 4, 5])
    while len(sites) < count:
        sites[rng.choices(SITE_NAMES, SITE_SHARES)[0]] = None
    reuse, hiding = _personal(rng, community.reuse, 3), _personal(rng, community.alias, 1.5)
    lucky, badge = _number(rng), _filler(rng, community, owner)
    made: list[tuple[Parts, Parts]] = []
    for site in sites:
        rules = SITES[site]
        if made and rng.random() < reuse:
            bare, parts = rng.choice(made)
        else:
            bare = rng.choice(made)[0] if made and rng.random() < 0.15 else _form(rng, community, owner, hiding, rules)
            parts = _decorated(rng, community, owner, bare, lucky, badge)
        made.append((bare, parts))
        yield site, _spelled(rng, parts, rules)


def _personal(rng: Random, mean: float, evenness: float) -> float:
    return rng.betavariate(mean * evenness, (1 - mean) * evenness)


def _form(rng: Random, community: Community, owner: Owner, hiding: float, rules: dict[str, Any]) -> Parts:
    formal = rules.get("formal", False)
    if rng.random() < (hiding / 3 if formal else hiding):
        return owner.alias if rng.random() < 0.55 else alias(rng, owner.culture)
    if rng.random() < (community.formal**0.5 if formal else community.formal**1.5):
        return owner.name
    forms, weights = zip(*owner.forms, strict=True)
    return [part for part in rng.choices(forms, weights)[0] if part]


def _filler(rng: Random, community: Community, owner: Owner) -> tuple[Parts, Parts]:
    """What goes before the name, and what goes after it."""
    word = common_first(rng, owner.culture.words, 200) if rng.random() < 0.7 else letters(rng, 2)
    if rng.random() < 0.4:
        return [common_first(rng, community.before, 1) if rng.random() < 0.85 else word], []
    return [], [common_first(rng, community.after, 1.5) if rng.random() < 0.7 else word]


def _number(rng: Random) -> str:
    day = f"{rng.randint(1, 28):02}{rng.randint(1, 12):02}"
    small = [f"{rng.randrange(10)}", f"{rng.randrange(32):02}", f"{rng.randrange(100)}"]
    loved = rng.choice(["1", "01", "007", "123", "99", "42", "101"])
    return rng.choice([*small, *small, f"{rng.randrange(1970, 2027)}", f"{rng.randrange(1000)}", day, loved])


def _decorated(
    rng: Random, community: Community, owner: Owner, parts: Parts, lucky: str, badge: tuple[Parts, Parts]
) -> Parts:
    taken = community.crowding if len(parts) == 1 or sum(map(len, parts)) < 7 else 0.8
    if rng.random() < 0.05:
        at, (old, new) = rng.randrange(len(parts)), rng.choice(RESPELLINGS)
        parts = [*parts[:at], parts[at][0] + parts[at][1:].replace(old, new, 1), *parts[at + 1 :]]
    if rng.random() < 0.025:
        parts = [*parts[:-1], parts[-1] + rng.choice([parts[-1][-1], parts[-1][-1], "s", "y"])]
    for chance in (community.filler * taken, community.filler / 6):
        if rng.random() < chance:
            before, after = badge if rng.random() < 0.3 else _filler(rng, community, owner)
            parts = [*before, *parts, *after]
    if rng.random() < community.number * taken:
        at = len(parts) if rng.random() < 0.92 else rng.randrange(len(parts))
        parts = [*parts[:at], lucky if rng.random() < 0.45 else _number(rng), *parts[at:]]
    return parts


def _spelled(rng: Random, parts: Parts, rules: dict[str, Any]) -> str:
    separator = "" if rng.random() < rules["joined"] else rng.choice(rules["separators"])
    name = parts[0]
    for part in parts[1:]:
        name += part if part.isdigit() and rng.random() < 0.7 else separator + part
    if "_" in rules["separators"] and rng.random() < 0.05:
        name = rng.choice([f"{name}_", f"{name}_", f"_{name}"])
    digits = rules.get("assigns", 0) if rng.random() < 0.07 else 0
    name = name[: rules["longest"] - digits].rstrip(".-")
    digits = max(digits, rules.get("shortest", 3) - len(name))
    return name + "".join(rng.choices("0123456789", k=digits))
