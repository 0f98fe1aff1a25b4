"""Records for the engine, written briefly."""

import numpy as np
import pandas as pd

from training.matching import Records

FIELDS = ["username", "name", "email"]


def records(rows, fields=FIELDS):
    """Each row is a member, numbered by its position."""
    values = rows.reset_index(drop=True).reindex(columns=fields).melt(var_name="field", ignore_index=False).dropna()
    return Records(rows["list"].to_numpy(np.int64), values.rename_axis("member").reset_index())


def listed(*lists):
    """A member is a username, or a dict of fields."""
    members = [
        {"list": number, **(member if isinstance(member, dict) else {"username": member})}
        for number, members in enumerate(lists)
        for member in members
    ]
    return pd.DataFrame(members)


def known(*verdicts):
    return pd.DataFrame(verdicts, columns=["first", "second", "verdict"])


def pairs(linkage, decision=None):
    links = linkage.links if decision is None else linkage.links[linkage.links["decision"] == decision]
    return {tuple(sorted(pair)) for pair in zip(links["first"], links["second"], strict=True)}


def precision_and_recall(rows, persons):
    def together(*labels):
        sizes = pd.DataFrame(dict(enumerate(labels))).value_counts()
        return (sizes * (sizes - 1) // 2).sum()

    identities = rows["identity"].to_numpy()
    right = together(identities, persons)
    return right / max(together(persons), 1), right / together(identities)
