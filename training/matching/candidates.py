"""What `match` and `resolve` share: from records to weighed pairs of members, and from links to the result."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from training.matching.blocking import equal_pairs, similar_entries
from training.matching.calibration import least_weight, probabilities
from training.matching.decisions import PLAUSIBLE
from training.matching.evidence.explaining import explained
from training.matching.evidence.members import Evidence
from training.matching.evidence.relevance import without_unrelated_names
from training.matching.evidence.weighing import member_weights, value_weights
from training.matching.feedback import pattern_shifts
from training.matching.fields import Fields, Numbers, read_fields
from training.matching.house_rules import with_rules
from training.matching.records import NAME, Linkage, Records
from training.matching.rivals import WITHIN, Graph
from training.matching.shortlist import shortlist
from training.recipes.model import Model
from training.runtime.pair_keys import distinct, pair_ends, pair_keys
from training.runtime.workers import Workers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidates:
    """`pairs` is sorted by its members `first` and `second`, the lower first. Its other columns:

    weight    in bits
    equal     they have a value in common
    named     one of them has a personal name
    offered   they are shown however unlikely: they alone hold one username or address, or a reviewer was unsure
    sample_weight  how many pairs it stands for in calibration
    verdict   what is known of them, or ""
    rule      the house rule that connects them, or -1; `rule_why` says it in words
    """

    fields: Fields
    evidence: Evidence
    pairs: pd.DataFrame
    rules: list[str]

    def learned_shifts(self, graph: Graph, log_ratios: NDArray[np.float64]) -> NDArray[np.float64]:
        """What a reviewer's verdicts on like evidence add to each pair's natural log ratio."""
        shifts, answered = np.zeros(len(log_ratios)), self.pairs["verdict"].isin(["yes", "no"]).to_numpy()
        if answered.any():
            chances = probabilities(graph, log_ratios, self.pairs)
            doubtful = answered | ((chances > PLAUSIBLE / 10) & (chances < 1 - PLAUSIBLE / 100))
            links = self.pairs[doubtful].assign(probability=chances[doubtful])
            links["pattern"] = explained(self.evidence, self.fields, links)["pattern"].array
            shifts[doubtful] = pattern_shifts(links.replace({"verdict": {"key": "", "kept": ""}})) * np.log(2)
        return shifts

    def linkage(self, links: pd.DataFrame, persons: NDArray[np.integer]) -> Linkage:
        """The result for some of the pairs, with their `probability` and `decision`, under the records' numbers."""
        log.info("Explaining %s links", f"{len(links):,}")
        first, second = (links[end].to_numpy(np.int32) for end in ("first", "second"))
        words, labels = explained(self.evidence, self.fields, links), self.fields.labels
        table = pd.DataFrame(
            {
                "first": labels[first],
                "second": labels[second],
                **{name: words[name] for name in ("first_value", "second_value")},
                "weight": links["weight"].to_numpy().round(6),
                "probability": links["probability"].to_numpy(),
                "decision": links["decision"].astype("str").array,
                **{name: words[name] for name in ("why", "pattern")},
            }
        )
        numbered = np.empty(len(labels), np.int64)
        numbered[labels] = np.unique(persons, return_inverse=True)[1]
        return Linkage(table, numbered, self.rules, self.fields.faults)


def candidates(model: Model, records: Records, known: pd.DataFrame | None, mode: int, workers: Workers) -> Candidates:
    """The pairs that may be links: between lists 0 and 1 or, in the mode WITHIN, among all members."""
    across = mode != WITHIN
    fields = without_unrelated_names(read_fields(records, sort_lists=not across))
    pa.default_memory_pool().release_unused()  # what reading them took, which NumPy cannot reuse
    verdicts = _verdicts(fields, known)
    log.info("Blocking %s members", f"{len(fields.lists):,}")
    with ThreadPoolExecutor(1) as pool:  # each has steps that keep only one core busy
        preparing = pool.submit(Evidence.of, model, fields, across)
        one, other = similar_entries(fields, across, workers)
    evidence, least = preparing.result(), least_weight(fields.sizes.max())
    if evidence.names is None:
        keys, sample, step = pair_keys(fields.member[one], fields.member[other]), np.zeros(0, np.int64), 1
    else:
        bits = value_weights(evidence, fields.value[one], fields.value[other], workers) - least
        refused = verdicts.index[verdicts == "no"].to_numpy()
        keys, sample, step = shortlist(fields, fields.member[one], fields.member[other], bits, refused, mode)
    del one, other
    equal, lone = _equal(fields, across)
    keys = distinct(np.concatenate([keys, sample, lone, verdicts.index.to_numpy()]))
    weights = member_weights(evidence, *pair_ends(keys), workers)
    kept = weights > least
    kept[np.searchsorted(keys, np.concatenate([lone, verdicts.index.to_numpy()]))] = True
    keys, (first, second) = keys[kept], pair_ends(keys[kept])
    pairs = pd.DataFrame({"first": first, "second": second, "weight": weights[kept], "equal": np.isin(keys, equal)})
    pairs["verdict"] = verdicts.reindex(keys, fill_value="").array
    pairs["offered"] = np.isin(keys, lone) | (pairs["verdict"] == "unsure")
    pairs["sample_weight"] = np.where(np.isin(keys, sample), step, 1)
    pairs, rules = with_rules(pairs, fields, evidence, workers, records.values["value"])
    named = np.bincount(fields.member[fields.field == NAME], minlength=len(fields.lists)) > 0
    return Candidates(fields, evidence, pairs.assign(named=named[pairs["first"]] | named[pairs["second"]]), rules)


def _verdicts(fields: Fields, known: pd.DataFrame | None) -> "pd.Series[str]":
    """By the key of their pair. A reviewer's word outranks a key, and a key an earlier result."""
    if known is None:
        return pd.Series([], np.zeros(0, np.int64), "str")
    number = np.argsort(fields.labels)
    first, second = (number[known[end].to_numpy(np.int64)] for end in ("first", "second"))
    verdicts = pd.Series(known["verdict"].array, pair_keys(first, second), "str")[first != second]
    verdicts = verdicts.iloc[np.argsort(pd.Index(["no", "yes", "unsure", "key", "kept"]).get_indexer(verdicts))]
    return pd.Series(verdicts.groupby(level=0).first(), dtype="str")


def _equal(fields: Fields, across: bool) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The keys of the pairs with a value in common, and of those where it is a handle that is unique in its list."""
    one, other = equal_pairs(fields.value, fields.lists[fields.member] if across else None)
    handles: NDArray[np.bool_] = fields.field != NAME
    first: Numbers = fields.member[one]
    second: Numbers = fields.member[other]
    lone = handles[one] & handles[other] & (fields.holders(handles) == 1)[fields.value[one]] & (first != second)
    return pair_keys(first, second), pair_keys(first[lone], second[lone])
