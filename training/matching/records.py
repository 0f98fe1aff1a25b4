"""What the engine takes, and what it gives back."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FIELDS = ("username", "name", "email")
USERNAME, NAME, EMAIL, ALIAS = range(4)  # an alias is a username that the engine finds inside a name
SETTLING = ("yes", "key", "kept")  # the verdicts that join two members, strongest first


@dataclass(frozen=True)
class Records:
    """The members of some lists, numbered from 0 in any order.

    `lists` gives each member's list. `values` has the columns `member`, `field` (one of FIELDS) and `value`, as typed.
    """

    lists: NDArray[np.int64]
    values: pd.DataFrame


@dataclass(frozen=True)
class Linkage:
    """Who is who.

    links    the accepted and the open links, best first: the members `first` and `second`; `first_value` and
             `second_value`, the positions of the usernames that agree best, or -1; `weight`, `probability`, `decision`,
             `why`, and the agreement `pattern`. Pairs that a verdict settles are left out
    persons  each member's person, which verdicts also join
    rules    the house rules that were found, in words
    faults   for each value, why it is unusable, or ""
    """

    links: pd.DataFrame
    persons: NDArray[np.int64]
    rules: list[str]
    faults: pd.Series
