"""What the search for house rules adds to a match, where the lists follow a rule and where they follow none."""

from collections.abc import Callable
from functools import partial
from unittest import mock

import pandas as pd
from anyascii import anyascii

from benchmarks.harness import Peer, Row, inputs

Lists = Callable[[int], tuple[pd.DataFrame, pd.DataFrame]]


def free_choices(size: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    return inputs.left(size), inputs.right(size)


def ruled_logins(size: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Names, and logins of five letters of the surname, two of the given name and a counter. A third are alone."""
    people = inputs.people(size + size // 3).drop_duplicates("identity").rename(columns={"identity": "id"})
    words = people["name"].map(anyascii).str.lower().str.replace("[^a-z ]", "", regex=True).str.split()
    stems = words.str[-1].str[:5] + words.str[0].str[:2]
    counters = (stems.groupby(stems).cumcount() + 1).astype(str).replace("1", "")
    return people[["id", "name"]].head(size), people[["id"]].assign(username=stems + counters).tail(size)


def matching(lists: Lists, searching: bool, size: int) -> Callable[[], dict[str, float]]:
    from mobius import load_model
    from training.matching.rules import discovery, rule_scopes

    model, (left, right) = load_model("starter"), lists(size)
    model.match(left.head(50), right.head(50))  # loads the kernels

    def work() -> dict[str, float]:
        with mock.patch.object(discovery, "scopes", rule_scopes.scopes if searching else lambda *_: []):
            links = model.match(left, right).query("decision == 'match'")
        right_ones = links["left_id"] == links["right_id"]
        return {"precision": right_ones.mean(), "recall": right_ones.sum() / left["id"].isin(right["id"]).sum()}

    return work


ROWS = [
    Row(
        name,
        work,
        sizes=(10_000, 100_000),
        unit="members a side",
        ours={"Python": partial(matching, lists, True)},
        peers=[Peer("without house rules", partial(matching, lists, False), within=1.25, no_lower="recall")],
    )
    for name, work, lists in [
        ("house-rule", "Names against logins made by a rule", ruled_logins),
        ("no-house-rule", "Usernames that follow no rule", free_choices),
    ]
]
