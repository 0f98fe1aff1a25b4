"""Ids for people, which stay from one result to the next.

A new id is a hash of one of the person's members. So it does not depend on the order of rows or files, and an id
that has gone out of use never comes back as a stranger's.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mobius.lists.members.member_list import Numbers
from mobius.lists.results.recognition import positions

_DIGITS = np.frombuffer(b"0123456789BCDFGHJKLMNPQRSTVWXZ", np.uint8)  # no vowels, so no words
_LENGTH = 8


def person_ids(keys: pd.Series, persons: Numbers, before: pd.Series, in_use: pd.Series) -> pd.Series:
    """An id for each person, numbered from 0. Members have `keys`, and had the ids `before`, or a blank.

    An id stays with most of its members. A new one is none of those `in_use`.
    """
    hashes = np.full(persons.max() + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(hashes, persons, pd.util.hash_array(keys.to_numpy(object), categorize=False))
    ids = _spelled(hashes)
    codes, distinct = before.factorize(sort=True)
    earlier = pd.Series(distinct)
    claims = pd.DataFrame({"person": persons, "id": codes})[(before != "").to_numpy(bool)]
    claims = claims.value_counts(sort=False).reset_index()
    founded = ids.array.take(claims["person"].to_numpy()) == earlier.array.take(claims["id"].to_numpy())
    claims = claims.take(np.lexsort((hashes[claims["person"]], claims["id"], ~founded, -claims["count"])))
    claims = claims.drop_duplicates("id").drop_duplicates("person")
    inherited = np.full(len(ids), -1)
    inherited[claims["person"]] = claims["id"]
    new = np.flatnonzero(inherited < 0)
    while True:
        fresh = ids.take(new)
        clashing = new[(positions(fresh, in_use) >= 0) | fresh.duplicated().to_numpy(bool)]
        if not len(clashing):
            return ids.mask(inherited >= 0, earlier.array.take(inherited))
        hashes[clashing] = pd.util.hash_array(hashes[clashing] + clashing.astype(np.uint64) + np.uint64(1))
        ids = _spelled(hashes)


def _spelled(hashes: NDArray[np.uint64]) -> pd.Series:
    letters = np.full((len(hashes), _LENGTH + 1), ord("P"), np.uint8)
    for place in range(_LENGTH):
        hashes, digits = np.divmod(hashes, np.uint64(len(_DIGITS)))
        letters[:, place + 1] = _DIGITS[digits]
    return pd.Series(pd.array(pa.array(letters.view(f"S{_LENGTH + 1}").ravel()).cast(pa.large_string()), "str"))
