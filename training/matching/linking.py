"""The steps of a match, from two lists of clean usernames to links."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from db.errors import MobiusError
from training.matching.calibration import contenders, probabilities
from training.matching.decisions import PLAUSIBLE, decided
from training.matching.rivals import Contest
from training.recipes.model import Model
from training.runtime.workers import Workers, spans, threads
from training.scoring.scorers import Numbers, Scorer, list_scorer
from training.text.letters import NameSets, spell
from training.text.ngram_index import shortlist

log = logging.getLogger(__name__)
SHORTLIST = 16
PAIRS_PER_CHUNK = 50_000


@dataclass(frozen=True)
class _Side:
    """A list in an order that depends only on its names. `rows` gives the input row of each entry of `owners`."""

    owners: NameSets
    labels: NDArray[np.int64]
    rows: NDArray[np.int64]

    @classmethod
    def of(cls, labels: NDArray[np.int64], names: NDArray[np.int64]) -> "_Side":
        distinct, numbers = np.unique(labels, return_inverse=True)
        starts, grouped = NameSets.of(numbers, names)
        mixed = np.add.reduceat(pd.util.hash_array(grouped), starts[:-1])
        order = np.lexsort((mixed, grouped[starts[:-1]]))
        numbers = np.argsort(order)[numbers]
        return cls(NameSets.of(numbers, names), distinct[order], np.lexsort((names, numbers)))

    def row_of(self, owners: Numbers, names: Numbers) -> NDArray[np.int64]:
        entries = self.owners.numbers().astype(np.int64) << 32 | self.owners.names
        return self.rows[np.searchsorted(entries, owners.astype(np.int64) << 32 | names)]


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
    """The plausible links between two lists of `owner` (a number) and `username` (canonical), best first.

    Columns: the owners `left` and `right`; `left_row` and `right_row`, the positions of the rows whose usernames
    agree best; `weight`, `probability`, `decision` and `why`. The `rejected` pairs of owners are never offered,
    nor are the `confirmed` ones or their rivals. With `many_to_one`, several left owners may have the same partner.
    """
    if not 0 < precision < 1:
        raise MobiusError(f"The precision {precision:g} is not a share between 0 and 1. Give one such as 0.99.")
    if left.empty or right.empty:
        kinds = {"weight": float, "probability": float, "decision": str, "why": str}
        kinds = dict.fromkeys(["left", "right", "left_row", "right_row"], int) | kinds
        return pd.DataFrame(columns=list(kinds)).astype(kinds)
    numbers, distinct = pd.factorize(pd.concat([left["username"], right["username"]]), sort=True)
    names = distinct.tolist()
    sides = zip((left["owner"].to_numpy(), right["owner"].to_numpy()), np.split(numbers, [len(left)]), strict=True)
    lefts, rights = threads(lambda _, side: _Side.of(*side), None, sides)
    log.info("Shortlisting %s by %s owners", f"{lefts.owners.size:,}", f"{rights.owners.size:,}")
    rows, columns = shortlist(spell(names), lefts.owners, rights.owners, SHORTLIST, workers)
    sets, offset = lefts.owners.joined(rights.owners), lefts.owners.size
    lists = np.repeat([0, 1], [offset, rights.owners.size])
    judging = list_scorer(model, pd.DataFrame({"text": distinct, "name": distinct}), sets, lists), sets, offset
    weights = np.empty(len(rows))
    parts = list(spans(len(rows), PAIRS_PER_CHUNK))
    weighed = workers(_weights, judging, ((rows[start:stop], columns[start:stop]) for start, stop in parts))
    for (start, stop), found in zip(parts, weighed, strict=True):
        log.info("Weighing pairs: %s of %s", f"{stop:,}", f"{len(rows):,}")
        weights[start:stop] = found
    log.info("Letting rivals compete")
    sizes = lefts.owners.size, rights.owners.size
    kept = contenders(weights, max(sizes))
    links = pd.DataFrame({"row": rows[kept], "column": columns[kept], "weight": weights[kept]})
    known = _known(lefts.labels[rows[kept]], rights.labels[columns[kept]], list(confirmed), list(rejected), many_to_one)
    links["probability"] = probabilities(Contest(rows[kept], columns[kept], *sizes, many_to_one), weights[kept], known)
    links = links[(links["probability"] >= PLAUSIBLE) & (known == 0)]
    return _explained(decided(links, precision, many_to_one), judging, lefts, rights)


def _known(
    left: NDArray[np.int64],
    right: NDArray[np.int64],
    confirmed: list[tuple[int, int]],
    rejected: list[tuple[int, int]],
    many_to_one: bool,
) -> NDArray[np.float64]:
    """What the verdicts add to each pair's log ratio."""
    known = np.zeros(len(left))
    if confirmed or rejected:
        pairs, taken = pd.MultiIndex.from_arrays([left, right]), np.reshape(confirmed, (-1, 2))
        rivals = np.isin(left, taken[:, 0]) | (np.isin(right, taken[:, 1]) & (not many_to_one))
        known[rivals | pairs.isin(rejected)] = -np.inf
        known[pairs.isin(confirmed)] = np.inf
    return known


def _weights(judging: tuple[Scorer, NameSets, int], pairs: tuple[Numbers, Numbers]) -> NDArray[np.float64]:
    return judging[0].weights(judging[1], pairs[0], pairs[1] + judging[2])


def _reasons(
    judging: tuple[Scorer, NameSets, int], pairs: tuple[Numbers, Numbers]
) -> tuple[Numbers, Numbers, list[str]]:
    return judging[0].reasons(judging[1], pairs[0], pairs[1] + judging[2])


def _explained(links: pd.DataFrame, judging: tuple[Scorer, NameSets, int], lefts: _Side, rights: _Side) -> pd.DataFrame:
    log.info("Explaining %s links", f"{len(links):,}")
    rows, columns = links["row"].to_numpy(), links["column"].to_numpy()
    first, second, why = np.empty_like(rows), np.empty_like(rows), list[str]()
    parts = [slice(*span) for span in spans(len(rows), PAIRS_PER_CHUNK // 5)]
    for part, found in zip(parts, threads(_reasons, judging, ((rows[p], columns[p]) for p in parts)), strict=True):
        first[part], second[part], why[part] = found
    contested = links["row"].duplicated(keep=False) | links["column"].duplicated(keep=False)
    contested &= links["decision"] == "review"
    return pd.DataFrame(
        {
            "left": lefts.labels[rows],
            "right": rights.labels[columns],
            "left_row": lefts.row_of(rows, first),
            "right_row": rights.row_of(columns, second),
            **{name: links[name].to_numpy() for name in ("weight", "probability", "decision")},
            "why": pd.array(why, dtype="str") + np.where(contested, "; has a rival", ""),
        }
    )
