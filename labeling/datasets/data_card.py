"""A dataset's data card: what is in it, where that came from, and what was left out."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from labeling.datasets import SEPARATOR
from labeling.datasets.frozen import Dataset

SIDES = ("train", "test")


def sizes(dataset: Dataset) -> dict[str, Any]:
    """The name, digest and sizes of a dataset, as plain values."""
    pairs = dataset.pairs
    sides = {side: pairs.loc[pairs["side"] == side, "identity"] for side in SIDES}
    return {
        "name": dataset.name,
        "digest": dataset.digest,
        "identities": pairs["identity"].nunique(),
        "pairs": len(pairs),
        **{side: {"identities": rows.nunique(), "pairs": len(rows)} for side, rows in sides.items()},
        "dropped": dataset.dropped,
    }


def card(dataset: Dataset) -> dict[str, Any]:
    """The whole card. `plain_reuse` is the share of positive pairs whose candidate is one of their priors."""
    positives = dataset.pairs[dataset.pairs["label"] == 1]
    positives = positives.assign(reused=_reused(positives))
    return sizes(dataset) | {
        "seed": dataset.seed,
        "test_share": dataset.test_share,
        "selection": dataset.selection.as_json() if dataset.selection else None,
        "amended": dataset.amended,
        "plain_reuse": float(positives["reused"].mean()) if len(positives) else None,
        "sources": _by("source", positives),
        "sites": _by("site", positives),
    }


def _reused(pairs: pd.DataFrame) -> np.typing.NDArray[np.bool_]:
    lists = pc.split_pattern(pa.array(pairs["priors"]), SEPARATOR)
    rows = pc.list_parent_indices(lists)
    same = pc.equal(pc.list_flatten(lists), pa.array(pairs["candidate"]).take(rows))
    return np.bincount(rows.filter(same).to_numpy(), minlength=len(pairs)) > 0


def _by(column: str, positives: pd.DataFrame) -> list[dict[Any, Any]]:
    groups = positives.groupby(column).agg(
        identities=("identity", "nunique"), positives=("identity", "size"), plain_reuse=("reused", "mean")
    )
    return groups.sort_values("positives", ascending=False, kind="stable").reset_index().to_dict("records")
