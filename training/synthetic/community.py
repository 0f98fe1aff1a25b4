"""A community: who its members are likely to be, and the fashions that their usernames follow."""

from dataclasses import dataclass, replace
from functools import cache
from random import Random
from string import ascii_lowercase
from typing import Literal

from training.synthetic.vocabulary import MATERIAL, NAMES, Culture, culture

Kind = Literal["people", "officials", "organisations"]
BEFORE, AFTER, TITLES = (MATERIAL[key].split() for key in ("before", "after", "titles"))
MOST_FORMS = 64


@dataclass(frozen=True)
class Community:
    """Lists come commonest first, and numbers are probabilities. The defaults are middling habits."""

    kind: Kind
    cultures: list[Culture]
    shares: list[float]
    before: list[str]
    after: list[str]
    trades: list[str]
    tastes: list[float]  # multiplies the weight of each way to shorten a name
    affix: float = 0.1
    number: float = 0.22
    reuse: float = 0.35
    alias: float = 0.16
    formal: float = 0.45
    unusual: float = 0.5  # a surname is in no list
    related: float = 0.02  # a member shares a surname, or a firm's name, with an earlier one
    numbered: float = 0.002  # a site made the whole username up
    leet: float = 0.01
    crowding: float = 2  # how many times likelier a short name is to need an affix or a number


def common_first(rng: Random, items: list[str], flatness: float = 3) -> str:
    """One item by Zipf's law, which is flat over about the first `flatness` items."""
    return items[int(flatness * (1 + len(items) / flatness) ** rng.random() - flatness)]


def coined(rng: Random, items: list[str]) -> str:
    """A new word that sounds like the items: the head of one and the tail of another, joined at a shared letter."""
    head = rng.choice(items)
    cut = rng.randint(min(2, len(head) - 1), len(head) - 1)
    for _ in range(20):
        tail = rng.choice(items)
        if 0 <= (at := tail.find(head[cut])) < len(tail) - 1 and cut - at < 4 and cut + len(tail) - at < 11:
            return head[:cut] + tail[at:]
    return head


def letters(rng: Random, count: int) -> str:
    """Random letters, as in an acronym whose words we do not know."""
    return "".join(rng.choices(ascii_lowercase, k=count))


def mixed_community(rng: Random, names: list[str]) -> Community:
    """People of the named cultures, with middling habits."""
    cultures = [_ranked(rng.getrandbits(2), name) for name in names]
    shares = [MATERIAL["cultures"][name]["share"] for name in names]
    return Community("people", cultures, shares, BEFORE, AFTER, [], [1] * MOST_FORMS)


def random_community(rng: Random, kind: Kind, names: list[str]) -> Community:
    """A community with its own mix of the named cultures, its own affixes and its own habits."""
    evenness = rng.choice([0.02, 0.1, 1]) if kind == "officials" else rng.choice([0.05, 0.3, 1])
    shares = [rng.gammavariate(MATERIAL["cultures"][name]["share"] * evenness, 1) + 1e-9 for name in names]
    unlisted = rng.uniform(0, 0.3)
    cultures = [_with_local_names(rng, _ranked(rng.getrandbits(2), name), unlisted) for name in names]

    def own_words(count: int, short: float) -> list[str]:
        made = []
        for _ in range(count):
            word = common_first(rng, rng.choices(cultures, shares)[0].words, 300)
            made.append(rng.choice([word[:3], letters(rng, 2), letters(rng, 3)]) if rng.random() < short else word)
        return made

    def affixes(usual: list[str], count: int) -> list[str]:
        found = own_words(count, 0.5)
        for word in reversed(usual):
            found.insert(rng.randrange(count), word)
        return found

    casual = kind == "people"
    return Community(
        kind, cultures, shares,
        before=affixes(TITLES if kind == "officials" else BEFORE, rng.choice([4, 10, 40])),
        after=affixes(AFTER, rng.choice([10, 40, 150])),
        trades=own_words(300, 0.1),
        tastes=[rng.lognormvariate(0, 0.5) for _ in range(MOST_FORMS)],
        affix=rng.uniform(0.03, 0.25) if casual else rng.uniform(0.15, 0.7),
        number=rng.uniform(0.05, 0.45) if casual else rng.uniform(0.02, 0.15),
        reuse=rng.uniform(0.15, 0.55),
        alias=rng.uniform(0.05, 0.45) if casual else rng.uniform(0.01, 0.06),
        formal=rng.uniform(0.25, 0.6) if casual else rng.uniform(0.55, 0.85),
        unusual=rng.uniform(0.2, 0.8),
        related=rng.uniform(0.03, 0.25) if kind == "organisations" else 0.005 * 20 ** rng.random(),
        numbered=rng.choice([0.001, 0.001, 0.005, 0.03]),
        leet=rng.uniform(0, 0.03) if casual else 0.001,
        crowding=rng.choice([0.3, 1, 2, 3]),
    )  # fmt: skip


def in_own_script(community: Community) -> Community:
    """The community with only such names as can be written in their culture's script, where it has one."""

    def written(found: Culture) -> Culture:
        given = [name for name in found.given if ("given", name) in found.spellings]
        family = [name for name in found.family if ("family", name) in found.spellings]
        return replace(found, given=given or found.given, family=family or found.family)

    return replace(community, cultures=list(map(written, community.cultures)), unusual=0)


def _with_local_names(rng: Random, found: Culture, share: float) -> Culture:
    """Some names are common in a community although no list has them."""

    def localised(names: list[str]) -> list[str]:
        return [coined(rng, names) if rng.random() < share else name for name in names[:600]] + names[600:]

    return replace(found, given=localised(found.given), family=localised(found.family))


@cache
def _ranked(ranking: int, name: str) -> Culture:
    """The culture with its names in one of a few orders of popularity, each a loose version of the usual one."""
    rng, found = Random(ranking), culture(name)
    offset, spread = (2, 0.6) if name in NAMES else (20, 1.3)

    def loosened(names: list[str]) -> list[str]:
        places = {name: (place + offset) * rng.lognormvariate(0, spread) for place, name in enumerate(names)}
        return sorted(names, key=places.__getitem__)

    return replace(found, given=loosened(found.given), family=loosened(found.family))
