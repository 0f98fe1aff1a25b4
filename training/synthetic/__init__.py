"""Invented people whose usernames follow the paper's habits, for the demo, the starter model and benchmarks."""

from random import Random

import pandas as pd

from training.synthetic.community import Kind, mixed_community, random_community
from training.synthetic.habits import SITES, usernames
from training.synthetic.personas import organisation, person


def people(count: int, seed: int = 0, kind: Kind | None = None) -> pd.DataFrame:
    """One row per account of `count` owners: `identity`, `name`, `site` and `username`, unique on its site.

    By default they are people from everywhere. With a `kind`, the seed also invents their community's fashions.
    """
    rng = Random(seed)
    community = random_community(rng, kind) if kind else mixed_community(rng)
    invent = organisation if kind == "organisations" else person
    rows, stems, taken = [], list[str](), set[tuple[str, str]]()
    for identity, culture in enumerate(rng.choices(community.cultures, community.shares, k=count)):
        stem = rng.choice(stems) if stems and rng.random() < community.related else None
        owner = invent(rng, community, culture, stem)
        stems.append(owner.stem)
        name = " ".join(owner.name).title()
        for site, wanted in usernames(rng, community, owner):
            username, digits = wanted, 1
            while (site, username) in taken:
                username = f"{wanted[: SITES[site]['longest'] - digits]}{rng.randrange(10**digits)}"
                digits += 1
            taken.add((site, username))
            rows.append((identity, name, site, username))
    return pd.DataFrame(rows, columns=["identity", "name", "site", "username"])
