"""Two lists of usernames, for callers that do not pass records yet."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from training.matching.records import Records
from training.matching.two_lists import match
from training.recipes.model import Model
from training.runtime.workers import Workers, threads


def link(
    model: Model,
    left: pd.DataFrame,
    right: pd.DataFrame,
    *,
    precision: float = 0.99,
    many_to_one: bool = False,
    confirmed: Iterable[tuple[int, int]] = (),
    rejected: Iterable[tuple[int, int]] = (),
    workers: Workers = threads,
) -> pd.DataFrame:
    """The plausible links between two lists of `owner` and `username`."""
    (a, lefts), (b, rights) = (pd.factorize(side["owner"]) for side in (left, right))
    values = pd.DataFrame(
        {
            "member": np.concatenate([a, b + len(lefts)]),
            "field": "username",
            "value": [*left["username"], *right["username"]],
        }
    )
    rows = [
        (lefts.get_loc(x), rights.get_loc(y) + len(lefts), verdict)
        for verdict, some in (("yes", confirmed), ("no", rejected))
        for x, y in some
        if x in lefts and y in rights
    ]
    known = pd.DataFrame(rows, columns=["first", "second", "verdict"])
    links = match(
        model,
        Records(np.repeat([0, 1], [len(lefts), len(rights)]), values),
        precision=precision,
        many_to_one=many_to_one,
        known=known,
        workers=workers,
    ).links
    ends = {
        "left": lefts[links["first"]],
        "right": rights[links["second"] - len(lefts)],
        "left_row": links["first_value"],
        "right_row": links["second_value"] - len(left),
    }
    return pd.DataFrame(ends).join(links[["weight", "probability", "decision", "why"]])
