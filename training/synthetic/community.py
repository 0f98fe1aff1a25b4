"""A community: who its members are likely to be, and the fashions that their usernames follow."""

from dataclasses import dataclass
from functools import cache
from random import Random
from string import ascii_lowercase
from typing import Literal

from training.synthetic.vocabulary import MATERIAL, Culture, culture

Kind = Literal["people", "officials", "organisations"]


@dataclass(frozen=True)
class Community:
    """Lists come commonest first; numbers are chances. `crowding` says how much oftener a short name is taken."""

    kind: Kind
    cultures: list[Culture]
    shares: list[float]
    before: list[str]
    after: list[str]
    trades: list[str]
    filler: float
    number: float
    reuse: float
    alias: float
    formal: float
    unusual: float
    related: float
    crowding: float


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


def mixed_community(rng: Random) -> Community:
    """People from everywhere, with middling habits."""
    shares = {name: entry["share"] for name, entry in MATERIAL["cultures"].items()}
    cultures = [_ranked(rng.getrandbits(2), name) for name in shares]
    return Community(
        "people", cultures, list(shares.values()), MATERIAL["before"], MATERIAL["after"], [],
        filler=0.1, number=0.22, reuse=0.35, alias=0.16, formal=0.45, unusual=0.55, related=0.01, crowding=2,
    )  # fmt: skip


def random_community(rng: Random, kind: Kind) -> Community:
    """A community with its own mix of cultures, its own fillers and its own habits."""
    evenness = rng.choice([0.02, 0.1, 1]) if kind == "officials" else rng.choice([0.05, 0.3, 1])
    shares = {name: rng.gammavariate(entry["share"] * evenness, 1) for name, entry in MATERIAL["cultures"].items()}
    cultures = [_ranked(rng.getrandbits(2), name) for name in shares]
    weights = list(shares.values())

    def own_words(count: int, short: float) -> list[str]:
        made = []
        for _ in range(count):
            word = common_first(rng, rng.choices(cultures, weights)[0].words, 300)
            made.append(rng.choice([word[:3], letters(rng, 2), letters(rng, 3)]) if rng.random() < short else word)
        return made

    def fillers(usual: list[str], count: int) -> list[str]:
        found = own_words(count, 0.5)
        for word in usual:
            found.insert(rng.randrange(count), word)
        return found

    casual = kind == "people"
    return Community(
        kind, cultures, weights,
        before=fillers(MATERIAL["before"], rng.choice([4, 10, 40])),
        after=fillers(MATERIAL["after"], rng.choice([10, 40, 150])),
        trades=own_words(300, 0.1),
        filler=rng.uniform(0.03, 0.25) if casual else rng.uniform(0.15, 0.7),
        number=rng.uniform(0.08, 0.45) if casual else rng.uniform(0.02, 0.15),
        reuse=rng.uniform(0.15, 0.55),
        alias=rng.uniform(0.05, 0.45) if casual else rng.uniform(0.01, 0.06),
        formal=rng.uniform(0.25, 0.6) if casual else rng.uniform(0.55, 0.85),
        unusual=rng.uniform(0.2, 0.8),
        crowding=rng.choice([0.3, 1, 2, 3]),
        related=rng.uniform(0.03, 0.25) if kind == "organisations" else rng.uniform(0.005, 0.03),
    )  # fmt: skip


@cache
def _ranked(ranking: int, name: str) -> Culture:
    """The culture with its names in one of a few orders of popularity, each a loose version of the usual one."""
    rng, found = Random(ranking), culture(name)

    def loosened(names: list[str]) -> list[str]:
        places = {name: (place + 20) * rng.lognormvariate(0, 1.3) for place, name in enumerate(names)}
        return sorted(names, key=places.__getitem__)

    return Culture(loosened(found.given), loosened(found.family), found.words)
