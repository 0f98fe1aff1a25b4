"""How a persona turns a name into usernames: reuse, affixes, numbers, changed characters and each site's rules."""

from collections.abc import Iterator
from random import Random
from typing import Any

from training.synthetic.community import Community, common_first, letters
from training.synthetic.personas import Parts, Persona, alias
from training.synthetic.vocabulary import MATERIAL

SITES: dict[str, dict[str, Any]] = MATERIAL["sites"]
SITE_NAMES, SITE_SHARES = list(SITES), [rules["share"] for rules in SITES.values()]
LEET = dict(zip("aeiost", "431057", strict=True))
RESPELLINGS = [
    ("s", "z"), ("i", "y"), ("c", "k"), ("i", "ee"), ("a", "aa"), ("u", "ue"), ("o", "oe"), ("a", "ae"), ("v", "w"),
    ("a", "x"), ("a", "v"), ("h", ""), ("e", ""), ("a", ""), ("o", "oo"), ("n", "nn"), ("l", "ll"), ("i", "ii"),
]  # fmt: skip


def usernames(rng: Random, community: Community, persona: Persona) -> Iterator[tuple[str, str]]:
    """The persona's sites, two or more, each with its username."""
    sites: dict[str, None] = {}
    count = rng.choice([2, 2, 2, 2, 3, 3, 3, 4, 5])
    while len(sites) < count:
        sites[rng.choices(SITE_NAMES, SITE_SHARES)[0]] = None
    reuse, hiding = _personal(rng, community.reuse, 3), _personal(rng, community.alias, 1.5)
    year = str(rng.randint(1965, 2008))
    numbers, badge = [_number(rng)] * 3 + [year, year[2:]], _affix(rng, community, persona)
    made: list[tuple[Parts, Parts]] = []
    for site in sites:
        rules = SITES[site]
        if rng.random() < community.numbered:
            yield (
                site,
                rng.choice(["user", "user", "anon", "guest", "id"]) + str(rng.randrange(10 ** rng.randint(3, 9))),
            )
            continue
        if made and rng.random() < reuse:
            bare, parts = rng.choice(made)
        else:
            again = made and rng.random() < 0.15
            bare = rng.choice(made)[0] if again else _form(rng, community, persona, hiding, rules)
            parts = _extended(rng, community, persona, _respelled(rng, community, persona, bare), numbers, badge)
        made.append((bare, parts))
        yield site, _spelled(rng, parts, rules)


def display_name(rng: Random, persona: Persona, in_script: float) -> str:
    """The name as typed into one profile. `in_script` is the probability of its own script, if it has one."""
    if persona.native and rng.random() < in_script:
        name = persona.native
    else:
        name = " ".join(_romanised(rng, persona, _weighted(rng, persona.shown))).title()
    return rng.choice(MATERIAL["decorations"]).format(name) if rng.random() < 0.06 else name


def _personal(rng: Random, mean: float, evenness: float) -> float:
    return rng.betavariate(mean * evenness, (1 - mean) * evenness)


def _form(rng: Random, community: Community, persona: Persona, hiding: float, rules: dict[str, Any]) -> Parts:
    formal = rules.get("formal", False)
    if rng.random() < (hiding / 3 if formal else hiding):
        return persona.alias if rng.random() < 0.55 else alias(rng, persona.culture)
    if rng.random() < (community.formal**0.5 if formal else community.formal**1.5):
        return _weighted(rng, persona.shown[:2])
    tastes = zip(persona.forms, community.tastes, strict=False)
    return _weighted(rng, [(form, weight * taste) for (form, weight), taste in tastes])


def _weighted(rng: Random, forms: list[tuple[Parts, float]]) -> Parts:
    return [part for part in rng.choices(forms, [weight for _, weight in forms])[0][0] if part]


def _affix(rng: Random, community: Community, persona: Persona) -> tuple[Parts, Parts]:
    """What goes before the name, and what goes after it."""
    word = common_first(rng, persona.culture.words, 200) if rng.random() < 0.7 else letters(rng, 2)
    if rng.random() < 0.4:
        return [common_first(rng, community.before, 1) if rng.random() < 0.85 else word], []
    return [], [common_first(rng, community.after, 1.5) if rng.random() < 0.7 else word]


def _number(rng: Random) -> str:
    day = f"{rng.randint(1, 28):02}{rng.randint(1, 12):02}"
    small = [f"{rng.randrange(10)}", f"{rng.randrange(32):02}", f"{rng.randrange(100)}"]
    loved = rng.choice(["1", "1", "01", "007", "123", "99", "42", "101"])
    rare = rng.choice([f"{rng.randrange(2008, 2027)}", f"{rng.randrange(100_000)}", day])
    return rng.choice([*small, *small, f"{rng.randrange(1000)}", day, loved, rare])


def _romanised(rng: Random, persona: Persona, parts: Parts) -> Parts:
    return [rng.choice(persona.respellings.get(part, [part])) if rng.random() < 0.25 else part for part in parts]


def _respelled(rng: Random, community: Community, persona: Persona, parts: Parts) -> Parts:
    parts = _romanised(rng, persona, parts)
    if rng.random() < 0.05:
        at, (old, new) = rng.randrange(len(parts)), rng.choice(RESPELLINGS)
        parts[at] = parts[at][0] + parts[at][1:].replace(old, new, 1)
    if rng.random() < community.leet:
        swaps = str.maketrans(dict(rng.sample(list(LEET.items()), rng.randint(2, 4))))
        parts = [part[0] + part[1:].translate(swaps) for part in parts]
    if rng.random() < 0.025:
        parts[-1] += rng.choice([parts[-1][-1], parts[-1][-1] * 2, "s", "y"])
    return parts


def _extended(
    rng: Random, community: Community, persona: Persona, parts: Parts, numbers: list[str], badge: tuple[Parts, Parts]
) -> Parts:
    """With affixes and a number, which are often the persona's own `badge` and one of its `numbers`."""
    taken = community.crowding if len(parts) == 1 or sum(map(len, parts)) < 7 else 0.8
    for chance in (community.affix * taken, community.affix / 6):
        if rng.random() < chance:
            before, after = badge if rng.random() < 0.3 else _affix(rng, community, persona)
            parts = [*before, *parts, *after]
    if rng.random() < community.number * taken:
        at = len(parts) if rng.random() < 0.92 else rng.randrange(len(parts))
        parts = [*parts[:at], rng.choice(numbers) if rng.random() < 0.6 else _number(rng), *parts[at:]]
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
