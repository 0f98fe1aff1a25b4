"""Adding what a list's own rule for its logins says to the candidates and their weights."""

import numpy as np
import pandas as pd

from training.matching.evidence.members import Evidence
from training.matching.evidence.weighing import member_weights
from training.matching.fields import Fields
from training.matching.records import FIELDS, NAME
from training.matching.rules import find_rules
from training.runtime.pair_keys import pair_keys
from training.runtime.workers import Workers

SURE = 0.95


def with_rules(
    pairs: pd.DataFrame, fields: Fields, evidence: Evidence, workers: Workers, typed: "pd.Series[str]"
) -> tuple[pd.DataFrame, list[str]]:
    """The pairs with those that a rule connects, each with its `rule` and `rule_why`; and the rules in words."""
    named, field = fields.field == NAME, pd.Categorical.from_codes(fields.field % len(FIELDS), pd.Index(FIELDS))
    values = pd.DataFrame(
        {"member": fields.member, "field": field, "text": fields.values["name"].array.take(fields.value)}
    )
    values["typed"] = typed.astype("str").array.take(np.where(named, fields.row, -1), allow_fill=True)
    # Rules forgive a number and read in Latin letters, so they would undo what a serial, a tag or a script tells apart.
    exact = (fields.values["serial"] | fields.values["native"] | (fields.values["tag"] != "")).to_numpy()[fields.value]
    values = values[named | ~exact].reset_index(drop=True)
    found = find_rules(values, fields.lists, _examples(pairs, fields))
    if not found.sentences:
        return pairs.assign(rule=-1, rule_why=""), []
    new = found.pairs[["first", "second"]].astype(np.int32)
    new = new[~np.isin(pair_keys(*new.to_numpy().T), pair_keys(pairs["first"].to_numpy(), pairs["second"].to_numpy()))]
    weights = member_weights(evidence, new["first"].to_numpy(), new["second"].to_numpy(), workers)
    pairs = pd.concat([pairs, new.assign(weight=weights, verdict="", equal=False, offered=False, sample_weight=1)])
    pairs = pairs.sort_values(["first", "second"], ignore_index=True)
    weights, rows = found.combined(*(pairs[name].to_numpy() for name in ("first", "second", "weight")))
    ruled = found.pairs.reset_index(drop=True).reindex(rows)
    rule, why = ruled["rule"].fillna(-1).to_numpy(np.int64), ruled["why"].fillna("").array
    return pairs.assign(weight=weights, rule=rule, rule_why=why), found.sentences


def _examples(pairs: pd.DataFrame, fields: Fields) -> pd.DataFrame:
    """The confirmed pairs, and those that outweigh all their rivals by far."""
    odds = (
        np.exp2(pairs["weight"].to_numpy().clip(max=45))
        / fields.sizes.max(initial=1)
        * (pairs["verdict"] != "no").to_numpy()
    )
    ends = pairs[["first", "second"]].to_numpy(np.int64).T
    slots = pd.factorize((ends * len(fields.sizes) + fields.lists[ends[::-1]]).ravel())[0]
    rivals = np.bincount(slots, np.tile(odds, 2))[slots].reshape(2, -1).sum(axis=0) - 2 * odds
    confirmed = pairs["verdict"].isin(["yes", "key"]).to_numpy()
    chosen = (odds > SURE * (1 + odds + rivals)) | confirmed
    return pairs[["first", "second"]].assign(confirmed=confirmed).iloc[np.flatnonzero(chosen)]
