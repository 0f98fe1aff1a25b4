"""A year of refreshing an invented community, with a reviewer who gives some verdicts every month."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mobius import load_model
from training.synthetic import people

SIZE, SIDES, NAMING = 100, ("left", "right"), ("list", "id")


def exports(accounts):
    """A list with ids, one without, and one whose ids only number its rows."""
    forum, chat, club = (accounts[accounts["list"] == k].sample(frac=1, random_state=len(accounts)) for k in range(3))
    return {
        "forum": forum[["username", "name"]].assign(id=forum.index),
        "chat": chat[["username", "email"]].reset_index(drop=True),
        "club": club[["username", "name"]].assign(id=range(len(club))),
    }


def test_verdicts_and_ids_last_through_twelve_months():
    rng, model = np.random.default_rng(0), load_model("starter")
    world = people(2 * SIZE, seed=5).drop_duplicates("username").reset_index(drop=True)
    world = world.assign(list=world.groupby("identity").cumcount(), person=world["identity"].factorize()[0])
    world["email"] = [f"{name.split()[0].lower()}.{k}@mail.example" for k, name in enumerate(world["name"])]
    world = world[world["list"] < 3]
    here, verdicts, owners, earlier, before, stayed = set(range(SIZE)), {}, {}, None, None, []
    for month in range(12):
        away = rng.random(len(world)) < 0.02 * bool(month)
        accounts = world[world["person"].isin(here) & ~away]
        found = model.resolve(exports(accounts), previous=earlier)
        numbers = pd.Series(accounts.index, accounts["username"])
        now = found.members.set_index(numbers[found.members["username"]].to_numpy())["person"]
        for (first, second), same in verdicts.items():
            assert first not in now or second not in now or (now[first] == now[second]) == same
        assert len(found.verdicts) == len(verdicts)
        for person, truth in world["person"][now.index].groupby(now).agg(set).items():
            assert owners.setdefault(person, truth) & truth
            owners[person] |= truth
        if before is not None:
            old, new = (ids.groupby(world["person"]).agg(set) for ids in (before, now))
            stayed += [bool(old[person] & new[person]) for person in old.index.intersection(new.index)]

        members, rows = found.members.set_axis(now.index).sort_index(), []
        for place in rng.choice(len(members) - 1, 4, replace=False):
            pair = first, second = tuple(members.index[place : place + 2])
            verdicts[pair] = world["person"][first] == world["person"][second]
            ends = {f"{side}_{name}": members[name][k] for side, k in zip(SIDES, pair, strict=True) for name in NAMING}
            rows.append(ends | {"verdict": "yes" if verdicts[pair] else "no"})
        earlier, before = replace(found, review=pd.concat([found.review, pd.DataFrame(rows)], ignore_index=True)), now
        here -= set(rng.choice(sorted(here), SIZE // 20, replace=False))
        here |= set(range(SIZE + month * SIZE // 20, SIZE + (month + 1) * SIZE // 20))
        renamed = rng.choice(accounts.index, len(accounts) // 50, replace=False)
        world.loc[renamed, "username"] = ["".join(rng.choice(list("bcdfgklmnaeiou"), 9)) for _ in renamed]
    assert np.mean(stayed) >= 0.99
