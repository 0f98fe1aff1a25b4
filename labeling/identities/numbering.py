"""Giving identities their ids, which last as long as the identities do."""

import numpy as np
import pandas as pd
import sqlalchemy as sa

from db import bulk
from db.tables.schema import Ledger, Target
from labeling.identities.keys import Ids
from labeling.identities.trust import Numbers


def renumber(connection: sa.Connection, accounts: pd.DataFrame) -> None:
    """Store the identity of each target, given its new `component` and its `identity` and `lapsed` one so far.

    An identity that loses all its links, by an exclusion or a page that is gone for a while, comes back under its id.
    """
    ids = accounts.index.to_numpy()
    components, former, lapsed = (accounts[column].to_numpy() for column in ("component", "identity", "lapsed"))
    carries_on = np.isin(components, components[former > 0])
    identities = numbered(connection, ids, components, np.where(carries_on, former, lapsed))

    lapses = (former > 0) & (identities == 0) & ~np.isin(former, identities)
    changes = {"id": ids, "identity": nullable(identities), "lapsed": nullable(np.where(lapses, former, 0))}
    bulk.update(connection, Target, ["id"], pd.DataFrame(changes)[identities != former])
    if (revived := np.unique(lapsed[(lapsed > 0) & (lapsed == identities)])).size:
        connection.execute(sa.update(Target).where(bulk.among(connection, Target.lapsed, revived)).values(lapsed=None))


def numbered(connection: sa.Connection, target_ids: Ids, components: Numbers, former: Ids | None = None) -> Ids:
    """The identity of each account, given its component (-1 for none) and its former identity (0 for none).

    A number stays with the larger part of a split, the older number survives a merge, and none passes to anyone else.
    """
    order = np.argsort(target_ids)
    order = order[components[order] >= 0]
    ranks, distinct = pd.factorize(components[order])
    numbers = np.zeros(len(distinct), np.int64)
    if former is not None:
        parts = pd.DataFrame({"number": former[order], "rank": ranks})[former[order] > 0].value_counts().reset_index()
        heirs = parts.sort_values(["count", "rank"], ascending=[False, True]).drop_duplicates("number")
        oldest = heirs.groupby("rank")["number"].min()
        numbers[oldest.index] = oldest
    new = np.flatnonzero(numbers == 0)
    advance = sa.update(Ledger).values(last_identity=Ledger.last_identity + len(new)).returning(Ledger.last_identity)
    numbers[new] = connection.execute(advance).scalar_one() - np.arange(len(new))[::-1]
    identities = np.zeros(len(target_ids), np.int64)
    identities[order] = numbers[ranks]
    return identities


def nullable(identities: Ids) -> pd.arrays.IntegerArray:
    """Identities as they are stored, with null for none."""
    return pd.arrays.IntegerArray(identities, identities == 0)
