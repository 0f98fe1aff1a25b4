"""Invented member lists, with display names and addresses as untidy as those of real exports."""

from dataclasses import dataclass
from random import Random

import pandas as pd

from training.synthetic import profiles
from training.synthetic.community import Kind
from training.synthetic.vocabulary import culture, plain

PROVIDERS = ("gmail.com",) * 6 + ("yahoo.com", "hotmail.com", "outlook.com", "icloud.com", "proton.me", "gmx.de")


@dataclass(frozen=True)
class Service:
    """The chances that a profile's name is the full name as on record, or no name at all; and that its username is
    the name run together."""

    formal: float
    playful: float
    named_after: float

    @classmethod
    def random(cls, rng: Random) -> "Service":
        """Anything from a staff directory to a place for nicknames."""
        formal = rng.choice([0.1, 0.4, 0.6, 0.8, 0.95])
        return cls(formal, rng.uniform(0.1, 0.45) * (1 - formal), rng.choice([0, 0, 0.1, 0.8]))


def member_rows(count: int, seed: int = 0, kind: Kind | None = None, *, native: bool = False) -> pd.DataFrame:
    """Two to five accounts of each of `count` people: `identity`, `list` (0 to 4), `username`, `name` and `email`.

    The seed also decides how formal each list's service is.
    """
    rng, accounts = Random(f"lists {seed}"), profiles(count, seed, kind, native=native)
    services, words = [Service.random(rng) for _ in range(5)], culture("american").words[:4000]
    names = accounts["name"].tolist()
    employers = [
        f"{plain(rng.choice(names).split()[-1]) or 'lab'}{rng.choice(words)}.example" for _ in range(count // 8 + 1)
    ]
    rows, last, number = [], -1, 0
    for identity, name, username, shown in (
        accounts[["identity", "name", "username", "display_name"]].to_numpy().tolist()
    ):
        number, last = number + 1 if identity == last else 0, identity
        if number == 0:
            employer, private = (
                employers[int(len(employers) * rng.random() ** 2.5)],
                f"{username}@{rng.choice(PROVIDERS)}",
            )
            business = " ".join(rng.choices(words, k=rng.choice([2, 2, 3]))).title()
        service, parts = services[number], name.split()
        if (luck := rng.random()) < service.formal:
            shown = name
        elif luck < service.formal + service.playful:
            shown = _playful(rng, parts, username, business, rng.choice(names).split())
        if rng.random() < 0.06:
            shown = _blemished(rng, shown, rng.choice(words).title(), rng.choice(names).split())
        if rng.random() < service.named_after and (joined := plain(shown)):
            username = joined + (
                rng.choice([*business.lower().split(), str(rng.randrange(100))]) if rng.random() < 0.3 else ""
            )
        rows.append((identity, number, username, shown, _address(rng, parts, username, employer, private)))
    return pd.DataFrame(rows, columns=["identity", "list", "username", "name", "email"])


def _playful(rng: Random, name: list[str], username: str, business: str, stranger: list[str]) -> str:
    """What stands in a name's place: a username, a brand, a first name, or the surname of a spouse."""
    given, trade = name[0], business.split()[-1]
    choices = [username, username, business, business, given, given, given]
    choices += [f"{given} {name[-1][0]}", f"{given} {trade}"]
    return rng.choice(
        [*choices, f"{name[-1]} {trade}", f"{given} {stranger[-1]}", "".join(name), f"{stranger[0]} {trade}"]
    )


def _blemished(rng: Random, name: str, word: str, stranger: list[str]) -> str:
    at, (given, _, rest) = rng.randrange(len(name)), name.partition(" ")
    added = [
        f"{name} {word}",
        f"{name} {word}",
        f"{word} {name}",
        f"{name} {stranger[-1]}",
        f"{given} {stranger[0]} {rest}",
    ]
    return rng.choice([*added, name[:at] + name[at + 1 :] or name, name[:20]]).strip() or name


def _address(rng: Random, name: list[str], username: str, employer: str, private: str) -> str:
    given, family = plain(name[0]) or "x", plain(name[-1]) or "x"
    formal = rng.choice([f"{given}.{family}", f"{given}.{family}", given[0] + family, given, family, given + family[0]])
    own = f"{rng.choice([username, username, formal + str(rng.randrange(100))])}@{rng.choice(PROVIDERS)}"
    return rng.choice([private, private, own, own, f"{formal}@{employer}"])
