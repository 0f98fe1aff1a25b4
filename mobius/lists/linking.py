"""Linking two member lists: verdicts first, then keys, then the model on whoever is left."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mobius.lists.members import Members
from mobius.lists.shared_keys import keyed_links
from mobius.lists.verdicts import NO, UNSURE, YES
from training.matching import link
from training.recipes.model import Model
from training.runtime.workers import Workers

PAIR = ["left", "right"]


def linked(
    model: Model,
    left: Members,
    right: Members,
    verdicts: pd.DataFrame,
    same_if: Sequence[str],
    *,
    precision: float,
    many_to_one: bool,
    workers: Workers,
) -> pd.DataFrame:
    """Every link to report, best first and the rejected last.

    `left` and `right` are owners, `left_cell` and `right_cell` the cells to show, and `basis` is what the row rests
    on: verdict, key or model.
    """
    confirmed, rejected, unsure = (verdicts.loc[verdicts["verdict"] == each, PAIR] for each in (YES, NO, UNSURE))
    settled = confirmed.assign(why="you confirmed it", basis="verdict")
    for rule in same_if:
        keyed = _without(keyed_links(left, right, rule, many_to_one), rejected)
        taken = keyed["left"].isin(settled["left"]) | (keyed["right"].isin(settled["right"]) & (not many_to_one))
        settled = pd.concat([settled, keyed[~taken].assign(basis="key")])

    # Confirmed owners stay in the lists, which the model calibrates itself on. Keys settle easy and hard links alike.
    by_key = settled[settled["basis"] == "key"]
    open_left = _open_cells(left, by_key["left"])
    open_right = _open_cells(right, by_key["right"][:0] if many_to_one else by_key["right"])
    found = link(
        model,
        open_left.reset_index(drop=True),
        open_right.reset_index(drop=True),
        precision=precision,
        many_to_one=many_to_one,
        confirmed=list(confirmed.itertuples(index=False, name=None)),
        rejected=list(rejected.itertuples(index=False, name=None)),
        workers=workers,
    )
    left_cells, right_cells = open_left.index[found.pop("left_row")], open_right.index[found.pop("right_row")]
    parts = [
        _shown(settled, left, right).assign(weight=np.nan, probability=1.0, decision="match"),
        found.assign(left_cell=left_cells, right_cell=right_cells, basis="model"),
    ]
    for part in parts:
        unsure = _without(unsure, part)
    parts.append(_shown(unsure, left, right).assign(decision="review", why="you were unsure", basis="verdict"))
    parts.append(
        _shown(rejected, left, right).assign(
            probability=0.0, decision="rejected", why="you rejected it", basis="verdict"
        )
    )
    links = pd.concat(parts, ignore_index=True).merge(verdicts, how="left", on=PAIR)
    return links.assign(verdict=links["verdict"].fillna(""))


def _open_cells(members: Members, settled: pd.Series) -> pd.DataFrame:
    cells = members.cells
    return cells.loc[(cells["username"] != "") & ~cells["owner"].isin(settled), ["owner", "username"]]


def _without(links: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    if links.empty or others.empty:
        return links
    return links[~pd.MultiIndex.from_frame(links[PAIR]).isin(pd.MultiIndex.from_frame(others[PAIR]))]


def _shown(links: pd.DataFrame, left: Members, right: Members) -> pd.DataFrame:
    cells = {
        f"{side.side}_cell": side.best_cells[links[side.side]] if len(links) else links[side.side]
        for side in (left, right)
    }
    return links.assign(**cells)
