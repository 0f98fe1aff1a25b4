"""Choosing which links to accept and which to offer for review."""

import numpy as np
import pandas as pd

PLAUSIBLE = 0.03  # the least probability worth a person's glance
LIKELY = 0.6  # the least at which a link is accepted, however sure the others are


def decided(links: pd.DataFrame, precision: float, many_to_one: bool) -> pd.DataFrame:
    """The plausible links (`row`, `column`, `weight`, `probability`), best first, with their `decision`.

    The longest run of the best whose mean probability meets `precision` is accepted. Their rivals are dropped.
    """
    links = links.sort_values(["probability", "weight", "row", "column"], ascending=[False, False, True, True])
    ends = ["row"] if many_to_one else ["row", "column"]
    first = ~np.any([links[end].duplicated() for end in ends], axis=0)
    chances = links["probability"].to_numpy()
    likely = chances[first & (chances >= LIKELY)]
    meets = np.cumsum(likely) >= precision * np.arange(1, len(likely) + 1)
    meets &= np.diff(likely, append=0) != 0  # equal links stand or fall together
    accepted = first & (chances >= likely[meets].min(initial=np.inf))
    taken = np.any([links[end].isin(links[end][accepted]) for end in ends], axis=0)
    links["decision"] = np.where(accepted, "match", "review")
    return links.take(np.flatnonzero(accepted | ~taken))
