"""Invented people whose usernames follow the paper's habits, for the demo, the starter model and benchmarks."""

from random import Random

import pandas as pd

from training.synthetic.community import Kind, in_own_script, mixed_community, random_community
from training.synthetic.habits import SITES, display_name, usernames
from training.synthetic.personas import organisation, person
from training.synthetic.vocabulary import MATERIAL, NAMES

CULTURES = tuple(MATERIAL["cultures"])
SCRIPTS = tuple(NAMES)  # the cultures that have a script of their own


def people(
    count: int, seed: int = 0, kind: Kind | None = None, *, culture: str | None = None, native: bool = False
) -> pd.DataFrame:
    """One row per account of `count` identities: `identity`, `name`, `site` and `username`, unique on its site.

    By default they are people from everywhere. With a `kind`, the seed also invents their community's fashions.
    `culture` is one of CULTURES. With `native`, people of the SCRIPTS have their `name` in their own script.
    """
    return profiles(count, seed, kind, culture=culture, native=native).drop(columns="display_name")


def profiles(
    count: int, seed: int = 0, kind: Kind | None = None, *, culture: str | None = None, native: bool = False
) -> pd.DataFrame:
    """The same `people`, with each account's `display_name`: in full, shortened, reordered, respelled or decorated."""
    rng, cultures = Random(f"{seed} {kind} {culture}"), [culture] if culture else list(CULTURES)
    community = random_community(rng, kind, cultures) if kind else mixed_community(rng, cultures)
    community = in_own_script(community) if native else community
    invent = organisation if kind == "organisations" else person
    rows, taken, stems = [], set[tuple[str, str]](), [list[str]() for _ in cultures]
    for identity, k in enumerate(rng.choices(range(len(cultures)), community.shares, k=count)):
        stem = rng.choice(stems[k]) if stems[k] and rng.random() < community.related else None
        persona = invent(rng, community, community.cultures[k], stem)
        stems[k].append(persona.stem)
        name = (native and persona.native) or " ".join(persona.name).title()
        for site, wanted in usernames(rng, community, persona):
            username, digits = wanted, 1
            while (site, username) in taken:
                username = f"{wanted[: SITES[site]['longest'] - digits]}{rng.randrange(10**digits)}"
                digits += 1
            taken.add((site, username))
            rows.append((identity, name, site, username, display_name(rng, persona, 0.85 if native else 0.1)))
    return pd.DataFrame(rows, columns=["identity", "name", "site", "username", "display_name"])
