"""Grouping the members of any number of lists into persons, by agglomerative clustering.

Each round merges the surest pairs of persons, one merge each. A merged person is weighed afresh with all its values,
so evidence flows between lists, and a doubtful link is judged by whom it would join.
"""

import logging

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from db.errors import MobiusError
from training.matching.blocking import equal_pairs
from training.matching.calibration import QUICK_ROUNDS, fitted_correction, least_weight, probabilities
from training.matching.candidates import Candidates, candidates
from training.matching.decisions import LIKELY, PLAUSIBLE, accepted_count, check_precision
from training.matching.evidence.weighing import member_weights
from training.matching.records import SETTLING, Linkage, Records
from training.matching.rivals import ONE_TO_ONE, WITHIN, Graph
from training.recipes.model import Model
from training.runtime.pair_keys import pair_keys
from training.runtime.workers import Workers, threads

log = logging.getLogger(__name__)
Persons = NDArray[np.int32]  # for each member, one member of its person
THRESHOLDS = (0.99, 0.9, LIKELY)
MOST_ROUNDS, MOST_LISTS = 40, 200
DUPLICATE_BITS = 5  # above the least weight: below it, a link that would make a duplicate is not weighed again
ALLY_BITS = 6  # above the least weight: from there, links around one person may be allies rather than rivals


def resolve(
    model: Model,
    records: Records,
    *,
    precision: float = 0.99,
    known: pd.DataFrame | None = None,
    workers: Workers = threads,
) -> Linkage:
    """The persons, such that the share `precision` of same-person pairs should be right. `known` is as for `match`."""
    check_precision(precision)
    if records.lists.max(initial=0) >= MOST_LISTS:
        raise MobiusError(f"There are more than {MOST_LISTS} lists. Put those from one service into one file.")
    found = candidates(model, records, known, WITHIN, workers)
    pairs, persons = found.pairs, _settled(found.pairs, len(records.lists))
    graph = _graph(found, pairs, np.arange(len(persons), dtype=np.int32))
    correction = fitted_correction(graph, pairs)
    links = pairs.assign(shift=found.learned_shifts(graph, correction.log_ratios(pairs)))
    refused, unsure = (pairs[pairs["verdict"] == verdict] for verdict in ("no", "unsure"))

    sizes = np.bincount(persons, minlength=len(persons))
    changed, accepted, stage = sizes > 1, [], 0
    margin = (pairs["verdict"] == "yes").sum() * (1 - precision)
    for number in range(MOST_ROUNDS + 1):
        log.info("Grouping members: round %d", number + 1)
        links = _between_persons(found, links[~_joins(links, refused, persons)], persons, changed, workers)
        log_ratios = correction.log_ratios(links) + links["shift"].to_numpy()
        links["probability"] = probabilities(_graph(found, links, persons), log_ratios, links, QUICK_ROUNDS)
        sizes, merges = np.bincount(persons, minlength=len(persons)), links[:0]
        while merges.empty and stage < len(THRESHOLDS) and number < MOST_ROUNDS:
            merges = links[links["probability"] >= THRESHOLDS[stage]]
            merges = _one_each(merges[~_joins(merges, unsure, persons)], persons)
            one, other = _ends(merges, persons)
            chances, joined = merges["probability"].to_numpy(), sizes[one] * sizes[other]
            count = accepted_count(chances, precision, joined, margin)
            merges, margin = merges[:count], margin + ((chances - precision) * joined)[:count].sum()
            stage += count == 0 or (count < len(persons) // 500 and stage < len(THRESHOLDS) - 1)
        if merges.empty:
            break
        one, other = _ends(merges, persons)
        moved, changed = np.arange(len(persons), dtype=np.int32), np.zeros(len(persons), bool)
        moved[other], changed[one] = one, True
        persons = moved[persons]
        accepted.append(merges.assign(decision="match"))

    offered = links["offered"] & ((links["verdict"] == "unsure") | (_shared_list(found, links, persons) < 0))
    questions = links[(links["probability"] >= PLAUSIBLE) | offered].assign(decision="review")
    return found.linkage(_best_first(pd.concat([*accepted, questions])), persons)


def _settled(pairs: pd.DataFrame, count: int) -> Persons:
    """The persons that verdicts make. No link joins two members whom a `no` keeps apart."""
    given = pairs.loc[pairs["verdict"].isin(["no", *SETTLING]), ["first", "second", "verdict"]]
    persons = np.arange(count, dtype=np.int32)
    if given.empty:
        return persons
    from scipy.cluster.hierarchy import DisjointSet  # a third of a second, which most runs can spare

    groups, apart = DisjointSet(np.unique(given[["first", "second"]]).tolist()), dict[int, list[int]]()
    for verdict in ("no", *SETTLING):
        for first, second in given.loc[given["verdict"] == verdict, ["first", "second"]].to_numpy().tolist():
            one, other = groups[first], groups[second]
            if verdict == "no":
                apart.setdefault(one, []).append(other)
                apart.setdefault(other, []).append(one)
            elif all(groups[member] != other for member in apart.get(one, ())) and groups.merge(one, other):
                apart[groups[one]] = apart.pop(one, []) + apart.pop(other, [])
    persons[list(groups)] = [groups[member] for member in groups]
    return persons


def _ends(links: pd.DataFrame, persons: Persons) -> tuple[Persons, Persons]:
    return persons[links["first"].to_numpy()], persons[links["second"].to_numpy()]


def _joins(links: pd.DataFrame, others: pd.DataFrame, persons: Persons) -> NDArray[np.bool_]:
    """Which links join the same two persons as one of the others."""
    return np.isin(pair_keys(*_ends(links, persons)), pair_keys(*_ends(others, persons)))


def _best_first(links: pd.DataFrame) -> pd.DataFrame:
    return links.iloc[np.lexsort([links["second"], links["first"], -links["weight"], -links["probability"]])]


def _between_persons(
    found: Candidates, links: pd.DataFrame, persons: Persons, changed: NDArray[np.bool_], workers: Workers
) -> pd.DataFrame:
    """One link for each two persons, which is weighed again if either has `changed`."""
    one, other = _ends(links, persons)
    stale = changed[one] | changed[other]
    again, least = links[stale & (one != other)], least_weight(found.fields.sizes.max())
    again = again[
        (again["weight"] > least + DUPLICATE_BITS) | again["offered"] | (_shared_list(found, again, persons) < 0)
    ]
    again = again.iloc[np.lexsort([-again["weight"], again["verdict"] != "unsure"])]
    keys = pd.Series(pair_keys(*_ends(again, persons)), again.index)
    again = again.assign(**again[["equal", "offered"]].groupby(keys).transform("any"))[~keys.duplicated()]
    if len(again):
        involved = np.zeros(len(persons), bool)
        involved[np.concatenate(_ends(again, persons))] = True
        evidence = found.evidence.regrouped(found.fields.only(involved[persons[found.fields.member]]), persons)
        weights = member_weights(evidence, *_ends(again, persons), workers)
        # What verdicts taught against two doubtful members need not hold of their persons.
        again["shift"] = again["shift"].clip(lower=0)
        again["weight"] = np.where(again["rule"] >= 0, np.maximum(again["weight"], weights), weights)
    again = again[(again["weight"] > least) | again["offered"]]
    return pd.concat([links[~stale], again])


def _membership(found: Candidates, persons: Persons) -> NDArray[np.bool_]:
    """Whether each person is in each list."""
    listed = np.zeros((len(persons), len(found.fields.sizes)), bool)
    listed[persons, found.fields.lists] = True
    return listed


def _shared_list(found: Candidates, links: pd.DataFrame, persons: Persons) -> NDArray[np.int64]:
    """For each link, the list with fewest duplicates among those that hold both its persons, or -1."""
    listed, (one, other) = _membership(found, persons), _ends(links, persons)
    shared = np.full(len(links), -1)
    for number in np.argsort(listed.sum(axis=0) / np.bincount(found.fields.lists).clip(1), kind="stable"):
        shared[listed[one, number] & listed[other, number]] = number
    return shared


def _graph(found: Candidates, links: pd.DataFrame, persons: Persons) -> Graph:
    """A person has a slot for each list. A link between two persons of one list counts as a duplicate in it."""
    sizes, lists, listed = found.fields.sizes, found.fields.lists, _membership(found, persons)
    count, (one, other), shared = len(sizes), _ends(links, persons), _shared_list(found, links, persons)
    its, others = lists[links["first"]], lists[links["second"]]
    slots = np.stack([one * count + others, other * count + its]).astype(np.int32)
    kinds = np.where(shared < 0, its * count + others, shared * (count + 1)).astype(np.int32)
    several = listed[listed.sum(axis=1) > 1].astype(np.float32)
    settled = (several.T @ several).astype(np.int64)
    np.fill_diagonal(settled, np.bincount(lists) - listed.sum(axis=0))
    modes = np.where(np.eye(count, dtype=bool), WITHIN, ONE_TO_ONE)
    table = np.column_stack([np.repeat(sizes, count), np.tile(sizes, count), settled.ravel(), modes.ravel()])
    strong = np.flatnonzero(links["weight"].to_numpy() > least_weight(sizes.max()) + ALLY_BITS)
    triangles = _triangles(slots[:, strong], np.stack([other, one])[:, strong])
    triangles[:, ::2] = strong[triangles[:, ::2]]
    return Graph(slots, kinds, table, triangles)


def _triangles(slots: NDArray[np.int32], far_ends: Persons) -> NDArray[np.int32]:
    """Each two links in one slot whose far ends are linked too, as `Graph` wants them."""
    count, keys = slots.shape[1], pd.Index(pair_keys(*far_ends))
    a, b = equal_pairs(slots.ravel())
    third = keys.get_indexer(pd.Index(pair_keys(far_ends.ravel()[a], far_ends.ravel()[b])))
    a, b, third = a[third >= 0], b[third >= 0], third[third >= 0]
    a, b = np.concatenate([a, b]), np.concatenate([b, a])
    return np.column_stack([a % max(count, 1), a >= count, b % max(count, 1), b >= count, np.tile(third, 2)]).astype(
        np.int32
    )


def _one_each(links: pd.DataFrame, persons: Persons) -> pd.DataFrame:
    """The best links, in order, of which no two share a person: a greedy matching."""
    links = _best_first(links)
    ends, chosen = np.column_stack(_ends(links, persons)), np.zeros(len(links), bool)
    rest = np.arange(len(links))
    for _ in range(4):
        first_seen = ~pd.Series(ends[rest].ravel()).duplicated().to_numpy()
        chosen[rest[first_seen.reshape(-1, 2).all(axis=1)]] = True
        rest = rest[~np.isin(ends[rest], ends[chosen]).any(axis=1)]
    return links[chosen]
