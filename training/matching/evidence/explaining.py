"""Saying which fields of two members agree and which do not: in words, and as an agreement pattern."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.matching.evidence import alignment
from training.matching.evidence.agreement import Comparison, compare, shared
from training.matching.evidence.alignment import CLIPPED, INITIAL, MISSING, NEAR, WHOLE
from training.matching.evidence.members import Evidence, Held
from training.matching.evidence.weighing import PAIRS_PER_CHUNK
from training.matching.fields import Fields, Numbers
from training.matching.records import USERNAME
from training.runtime.workers import spans, threads
from training.text.letters import NameSets

SIMILAR_BITS, STRONG_BITS, RARE_DOMAIN_BITS = 4, 12, 6
Level = tuple[NDArray[np.bool_], str, str]  # where it holds, its term in the pattern, and its words


def explained(evidence: Evidence, fields: Fields, links: pd.DataFrame) -> pd.DataFrame:
    """For each link, `first_value`, `second_value`, `why` and `pattern`, as `Linkage` describes them."""
    first, second = (links[end].to_numpy(np.int32) for end in ("first", "second"))
    usernames = fields.field == USERNAME
    parts = [slice(*span) for span in spans(len(first), PAIRS_PER_CHUNK // 3)] or [slice(0)]
    shown = evidence, fields.sets(usernames), np.ones(len(fields.values), np.int8)
    table = pd.concat(threads(_explained, shown, ((first[part], second[part]) for part in parts)), ignore_index=True)
    entries = fields.member[usernames].astype(np.int64) << 32 | fields.value[usernames]
    rows = np.append(fields.row[usernames], -1)
    for column, members in (("first_value", first), ("second_value", second)):
        values = table[column].to_numpy()
        table[column] = rows[
            np.where(values < 0, -1, np.searchsorted(entries, members.astype(np.int64) << 32 | values))
        ]
    if (ruled := (links["rule"] >= 0).to_numpy()).any():
        rules = links[ruled].set_axis(table.index[ruled])
        table.loc[ruled, "why"] = _joined([rules["rule_why"], table["why"][ruled].where(rules["equal"], "")], "; ")
        table.loc[ruled, "pattern"] = (table["pattern"][ruled] + " rule=" + rules["rule"].astype("str")).str.strip()
    return table


def _explained(shown: tuple[Evidence, NameSets, NDArray[np.int8]], pairs: tuple[Numbers, Numbers]) -> pd.DataFrame:
    (evidence, usernames, ones), count = shown, len(pairs[0])
    compared = compare(evidence, *pairs, roughly=True)
    same, same_username = shared(evidence.held.values, *pairs, ones) > 0, shared(usernames, *pairs, ones) > 0
    handles = [(same, "same"), (compared.handles > STRONG_BITS, "close"), (compared.handles > SIMILAR_BITS, "similar")]
    handles.append((~np.isnan(compared.handles), "different"))
    pattern = _chosen([(holds, f"username={term}", "") for holds, term in handles], count)[0]
    clauses, same_address = [], shared(evidence.held.addresses, *pairs, ones) > 0
    # Beside an equal address, it is enough to say whether the usernames are equal too.
    single = np.all([usernames.sizes(side) == 1 for side in pairs], axis=0) & same_address
    one, other, why = _best_values(evidence, usernames, *pairs, ~single)
    one[single], other[single] = (usernames.names[usernames.starts[side[single]]] for side in pairs)
    if len(evidence.held.addresses.names):
        terms, words = _chosen(_address_levels(evidence, *pairs), count)
        # An address is quoted only where it adds to the other fields.
        telling = (compared.handles > SIMILAR_BITS) & ~(same_address | same_username | compared.same_full_name)
        about = _best_values(evidence, evidence.held.values, *pairs, telling)[2]
        brief = _chosen([(single & same_username, "", "the same username"), (single, "", "different usernames")], count)
        clauses += [words, brief[1], ("address: " + about).where((about != why) & (about != ""), "")]
        pattern = _joined([pattern, terms], " ")
    if evidence.names is not None:
        for levels in (
            _name_levels(evidence.held, ones, compared, *pairs),
            _crossed_levels(compared, same),
        ):
            terms, words = _chosen(levels, count)
            pattern, clauses = _joined([pattern, terms], " "), [*clauses, words]
    if clauses:
        why = why.where((why == "") | why.str.startswith("the same username"), "usernames: " + why)
    why = _joined([*clauses, why], "; ").replace("", "nothing to compare")
    return pd.DataFrame({"first_value": one, "second_value": other, "why": why, "pattern": pattern})


def _best_values(
    evidence: Evidence, sets: NameSets, first: Numbers, second: Numbers, wanted: NDArray[np.bool_]
) -> tuple[Numbers, Numbers, "pd.Series[str]"]:
    """The two values that agree best, or -1, and the scorer's words on them."""
    why = np.full(len(first), "", object)
    one, other = np.full((2, len(first)), -1, np.int32)
    if (both := wanted & (sets.sizes(first) * sets.sizes(second) > 0)).any():
        one[both], other[both], why[both] = evidence.scorer.reasons(sets, first[both], second[both])
    return one, other, pd.Series(why, dtype="str")


def _address_levels(evidence: Evidence, first: Numbers, second: Numbers) -> list[Level]:
    addresses = evidence.held.addresses
    domain = shared(addresses, first, second, evidence.domain_bits, evidence.domains)
    return [
        (shared(addresses, first, second, evidence.address_holders) > 0, "email=same", "the same address"),
        (domain > RARE_DOMAIN_BITS, "email=domain", "different addresses at one uncommon domain"),
        (addresses.sizes(first) * addresses.sizes(second) > 0, "email=different", "different addresses"),
    ]


def _name_levels(
    held: Held, ones: NDArray[np.int8], compared: Comparison, first: Numbers, second: Numbers
) -> list[Level]:
    found, present = compared.in_name, ~np.isnan(compared.names)
    whole = found[:, :, :WHOLE].sum(axis=2) == 0
    complete = (found[:, :, MISSING] == 0) & (found[:, :, CLIPPED] == 0)
    given, family = (found[:, :, word].min(axis=0) for word in (alignment.FIRST_WORD, alignment.LAST_WORD))
    full, agree = (found[:, :, alignment.WORDS] > 1).all(axis=0), present & (compared.names > 0)
    as_long = complete.all(axis=0) | (found[0, :, alignment.WORDS] == found[1, :, alignment.WORDS])
    same = shared(held.values, held.named(first), held.named(second), ones) > 0
    return [
        (same, "name=same", "the same name"),
        (agree & whole.all(axis=0), "name=same", "the same name, written another way"),
        (
            agree & complete.all(axis=0) & (found[:, :, INITIAL] > 0).any(axis=0),
            "name=initials",
            "the names agree as far as initials show",
        ),
        (agree & complete.any(axis=0) & as_long, "name=variant", "the names agree but for a short form or spelling"),
        (agree & complete.any(axis=0), "name=part", "one name is part of the other"),
        (agree & full & (given >= NEAR) & (family >= NEAR), "name=variant", "the given name and surname agree"),
        (
            present & full & (given == WHOLE) & (family == MISSING),
            "name=given",
            "the same given name, but different surnames",
        ),
        (
            present & full & (family == WHOLE) & (given == MISSING),
            "name=surname",
            "the same surname, but different given names",
        ),
        (present & (compared.names > SIMILAR_BITS), "name=similar", "the names partly agree"),
        (present, "name=different", "different names"),
    ]


def _crossed_levels(compared: Comparison, same_handle: NDArray[np.bool_]) -> list[Level]:
    """Left unsaid where like fields already show as much."""
    best = np.fmax(*compared.crossed)
    news = ~same_handle & ~(best < np.fmax(compared.handles, compared.names) + 1)
    return [
        (
            news & compared.spelled & (best > SIMILAR_BITS),
            "cross=spelled",
            "one's username or address spells the other's name",
        ),
        (news & (best > STRONG_BITS), "cross=strong", "one's username or address fits the other's name"),
        (news & (best > 0), "cross=weak", "one's username or address has part of the other's name"),
    ]


def _chosen(levels: list[Level], count: int) -> tuple["pd.Series[str]", "pd.Series[str]"]:
    """The term and the words of the first level that holds for each pair."""
    holds, terms, words = zip(*levels, strict=True)
    first = np.argmax([*holds, np.ones(count, bool)], axis=0)
    return pd.Series(pd.array([*terms, ""], "str").take(first)), pd.Series(pd.array([*words, ""], "str").take(first))


def _joined(parts: list["pd.Series[str]"], separator: str) -> "pd.Series[str]":
    joined = parts[0]
    for part in parts[1:]:
        joined = joined.where((joined == "") | (part == ""), joined + separator) + part
    return joined
