"""Linking two lists, in which a member has at most one partner."""

import logging

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.matching.calibration import fitted_correction, probabilities
from training.matching.candidates import candidates
from training.matching.decisions import PLAUSIBLE, accepted_count, check_precision
from training.matching.records import SETTLING, Linkage, Records
from training.matching.rivals import MANY_TO_ONE, ONE_TO_ONE, Graph
from training.recipes.model import Model
from training.runtime.workers import Workers, threads

log = logging.getLogger(__name__)


def match(
    model: Model,
    records: Records,
    *,
    precision: float = 0.99,
    many_to_one: bool = False,
    known: pd.DataFrame | None = None,
    workers: Workers = threads,
) -> Linkage:
    """The links from list 0 to list 1. With `many_to_one`, several members of list 0 may have the same partner.

    `known` has the members `first` and `second` and a `verdict`: a reviewer's yes, no or unsure, `key` for a shared
    key, or `kept` for a link that an earlier result accepted.
    """
    check_precision(precision)
    found = candidates(model, records, known, MANY_TO_ONE if many_to_one else ONE_TO_ONE, workers)
    pairs, sizes = found.pairs, np.append(found.fields.sizes, 0)[:2]
    ends = ["first"] if many_to_one else ["first", "second"]
    first, second = pairs["first"].to_numpy(), pairs["second"].to_numpy()
    log.info("Letting rivals compete")
    graph = Graph.between(first, second, sizes, 0, many_to_one)
    log_ratios = fitted_correction(graph, pairs).log_ratios(pairs)
    log_ratios += found.learned_shifts(graph, log_ratios)

    settled = pairs[:0]
    for verdict in SETTLING:
        more = pairs[(pairs["verdict"] == verdict) & ~_taken(pairs, settled, ends)]
        settled = pd.concat([settled, more[_best(more, ends)]])
    is_open = (pairs["verdict"] != "no").to_numpy() & ~_taken(pairs, settled, ends)
    graph = Graph.between(first[is_open], second[is_open], sizes, len(settled), many_to_one)
    links = pairs[is_open].assign(probability=probabilities(graph, log_ratios[is_open], pairs[is_open]))
    links = _decided(
        links[(links["probability"] >= PLAUSIBLE) | links["offered"]],
        precision,
        ends,
        (settled["verdict"] == "yes").sum(),
    )

    persons = np.arange(len(records.lists))
    for joined in (settled, links[links["decision"] == "match"]):
        persons[joined["first"]] = joined["second"]
    return found.linkage(links, persons)


def _decided(links: pd.DataFrame, precision: float, ends: list[str], confirmed: int) -> pd.DataFrame:
    """The links, best first, with their `decision`. The rivals of accepted links are dropped.

    The `confirmed` links count towards the precision, as they did before they were confirmed.
    """
    links = links.sort_values(["probability", "weight", "first", "second"], ascending=[False, False, True, True])
    best = np.flatnonzero(_best(links, ends) & (links["verdict"] != "unsure"))
    accepted = np.zeros(len(links), bool)
    accepted[
        best[: accepted_count(links["probability"].to_numpy()[best], precision, margin=confirmed * (1 - precision))]
    ] = True
    kept = accepted | ~_taken(links, links[accepted], ends) | links["offered"]
    return links.assign(decision=np.where(accepted, "match", "review")).iloc[np.flatnonzero(kept)]


def _best(links: pd.DataFrame, ends: list[str]) -> NDArray[np.bool_]:
    return np.asarray(~np.any([links[end].duplicated() for end in ends], axis=0))


def _taken(links: pd.DataFrame, accepted: pd.DataFrame, ends: list[str]) -> NDArray[np.bool_]:
    return np.asarray(np.any([np.isin(links[end], accepted[end]) for end in ends], axis=0))
