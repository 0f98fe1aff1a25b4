"""Which accounts a set of pairs holds, and leaving out the identities that hold certain ones."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from labeling.datasets import SEPARATOR
from labeling.identities.keys import Ids, hashed


def members(pairs: pd.DataFrame) -> pd.DataFrame:
    """Every account in the pairs once, as a candidate or only as a prior: its identity, its key and its id."""
    firsts = pairs.drop_duplicates("identity")  # a pair and its priors hold the whole identity
    lists = pc.split_pattern(pa.array(firsts["prior_accounts"]), SEPARATOR)
    priors = {
        "identity": firsts["identity"].to_numpy()[pc.list_parent_indices(lists).to_numpy()],
        "account": pd.array(pc.list_flatten(lists), "str"),
    }
    candidates = pairs[["candidate_identity", "account"]].rename(columns={"candidate_identity": "identity"})
    found = pd.concat([pd.DataFrame(priors), candidates], ignore_index=True).drop_duplicates("account")
    return found.assign(id=hashed(found["account"].tolist()))


def account_ids(pairs: pd.DataFrame) -> Ids:
    """The sorted ids of the accounts in the pairs. Those of a model's training side are kept with the model."""
    return np.sort(members(pairs)["id"].to_numpy())


def without_accounts(pairs: pd.DataFrame, ids: Collection[int]) -> pd.DataFrame:
    """The pairs without any identity that holds one of these accounts.

    A positive whose negative came from such an identity goes with it, so the labels stay balanced.
    """
    found = members(pairs)
    held = found.loc[found["id"].isin(ids if isinstance(ids, np.ndarray) else list(ids)), "identity"]
    touched = pairs["identity"].isin(held) | pairs["candidate_identity"].isin(held)
    same_priors = pd.factorize(pairs["prior_accounts"])[0]
    return pairs[~np.isin(same_priors, same_priors[touched])].reset_index(drop=True)
