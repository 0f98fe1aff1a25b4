"""Reading a value as it was typed: a username, a handle with its server, an address, or a profile's URL."""

import pandas as pd

from labeling.sites import read_usernames


def read_values(typed: "pd.Series[str]") -> pd.DataFrame:
    """The parts of each value.

    `text` is the whole value in canonical form, and `name` the part that its owner chose. Both are blank where the
    value is unusable, and `reason` then says why.
    """
    read = read_usernames(typed)
    return pd.DataFrame({"text": read["username"], "name": read["username"], "reason": read["reason"]})
