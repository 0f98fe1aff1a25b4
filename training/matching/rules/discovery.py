"""From lists to their house rules: search, keep the rules that are more than common habit, and weigh them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from training.matching.rules.hashed_spans import Floats, Positions
from training.matching.rules.login_frames import Frame, Logins
from training.matching.rules.name_parts import Parts, usual_reading
from training.matching.rules.rule_grammar import SAME_USERNAME, seeds
from training.matching.rules.rule_pairs import Applied, applied
from training.matching.rules.rule_scopes import Scope, scopes
from training.matching.rules.rule_search import Search
from training.runtime.pair_keys import pair_keys
from training.runtime.workers import threads

SAMPLE, LARGEST_SAMPLE, MOST_CONFIRMED = 600, 20_000, 100
SURE_RECALL = 0.5  # of the true links that follow no rule, those that the model is sure of
ALWAYS_FREE = 0.01  # the least share of links supposed to follow no rule
# Shares of the true links. A list has house rules if one explains NOVEL beyond what common habits do, or if rules that
# each explain UNIFORM with the very same punctuation add up to DOMINANT. Then MINOR beyond habit counts too.
NOVEL, UNIFORM, DOMINANT, MINOR = 0.12, 0.15, 0.65, 0.03
STRICT = 0.75  # of its logins, those that must be punctuated alike for a common habit to be called a rule
UNEQUAL = 0.25  # a rule between usernames that changes fewer of them than this is mere reuse
PAIR_COLUMNS = {"first": int, "second": int, "weight": float, "rule": int, "why": str}


@dataclass(frozen=True)
class RuleEvidence:
    """`pairs` lists the members that a rule connects, the lower number `first`, and the rule's `weight` for them.

    Its column `rule` is a position in `sentences`. `shares` has each scope's share of links that follow a rule.
    """

    pairs: pd.DataFrame
    sentences: list[str]
    shares: dict[Scope, float]
    lists: Positions

    def combined(self, first: Positions, second: Positions, weights: Floats) -> tuple[Floats, Positions]:
        """The model's weights of any pairs, mixed with the rules', and each pair's row in `pairs` or -1.

        Pairs that break a dominant rule are lowered.
        """
        free = np.ones(len(weights))
        for scope, share in self.shares.items():
            free = np.minimum(free, 1 - share * scope.covers(first, second, self.lists))
        rows = pd.Index(pair_keys(self.pairs["first"], self.pairs["second"])).get_indexer(
            pd.Index(pair_keys(first, second))
        )
        ruled = np.append(self.pairs["weight"].to_numpy(), -np.inf)[rows]
        return np.logaddexp2(ruled, weights + np.log2(free)), rows


def find_rules(values: pd.DataFrame, lists: Positions, examples: pd.DataFrame) -> RuleEvidence:
    """The house rules of some lists. `lists` gives each member's list.

    `values` has the columns `member`, `field` and `text`, which is a cleaned name with the given name first, a
    username, or the name part of an address. A name is also in `typed`. `examples` holds sure links: `first`, `second`,
    and whether a reviewer `confirmed` them.
    """
    lists = np.asarray(lists, np.intp)
    sure = examples["first"].to_numpy(np.intp), examples["second"].to_numpy(np.intp)
    confirmed = examples.loc[examples["confirmed"].to_numpy(bool), ["first", "second"]].to_numpy(np.intp)
    searched = threads(lambda _, scope: _found(scope, lists, sure, confirmed), None, scopes(values, lists))
    found = [rule for some in searched for rule in some]
    found.sort(key=lambda rule: (-round(rule.pairs["links"].sum(), 6), rule.words))
    tables, sentences, shares, explained = [], list[str](), dict[Scope, float](), np.empty(0, np.int64)
    for scope in dict.fromkeys(rule.scope for rule in found):
        covered = pair_keys(*sure)[scope.covers(*sure, lists)]
        for rule, share in _adopted([rule for rule in found if rule.scope is scope], covered, explained):
            noun = "address" if rule.field == "email" else "username"
            tables.append(rule.pairs.assign(rule=len(sentences), why=f"house rule: the {noun} is {rule.words}"))
            sentences.append(f"{share:.0%} of linked {noun}{'e' * (noun == 'address')}s are {rule.words}")
            shares[scope] = shares.get(scope, 0.0) + share
            explained = np.append(explained, rule.pairs["code"])
    if not tables:
        return RuleEvidence(pd.DataFrame(columns=list(PAIR_COLUMNS)).astype(PAIR_COLUMNS), [], {}, lists)
    pairs = pd.concat(tables).sort_values(["weight", "rule"], ascending=[False, True]).drop_duplicates("code")
    pairs = pairs.assign(first=pairs["code"] // 2**32, second=pairs["code"] % 2**32)
    return RuleEvidence(pairs[list(PAIR_COLUMNS)].reset_index(drop=True), sentences, shares, lists)


def _adopted(found: list[Applied], sure: Positions, explained: Positions) -> list[tuple[Applied, float]]:
    """The house rules among those found in one scope, each with the share of true links that it is first to explain."""
    links, novel = np.zeros((2, len(found)))
    for at, rule in enumerate(found):
        new = rule.pairs[~rule.pairs["code"].isin(explained)]
        links[at], novel[at] = new["links"].sum(), new["links"][~new["habitual"]].sum()
        explained = np.append(explained, new["code"])
    ruled = sum(rule.pairs["links"].sum() for rule in found[:1]) + links[1:].sum()
    free = min(np.count_nonzero(~np.isin(np.unique(sure), explained)) / SURE_RECALL, found[0].scope.most_links - ruled)
    total = ruled + max(free, ALWAYS_FREE * ruled) + 0.5
    shares, uniform = (links / total).round(6), links / total * [rule.uniformity for rule in found]
    # However many people keep their username, that is no rule.
    enforced = found[0].scope.from_names and uniform[uniform >= UNIFORM].sum() >= DOMINANT
    if not found[0].scope.from_names:
        novel *= novel >= UNEQUAL * links
    if novel.max() / total < NOVEL and not enforced:
        return []
    kept = (novel >= MINOR * total) | (uniform >= np.maximum(STRICT * shares, NOVEL))
    return [(found[at], float(shares[at])) for at in np.flatnonzero(kept)]


def _found(scope: Scope, lists: Positions, sure: tuple[Positions, Positions], confirmed: Positions) -> list[Applied]:
    """The rules that a sample of the scope shows, applied to all of it."""
    logins, sources = Logins(scope.logins["text"], scope.from_names), scope.sources
    overlap = min(logins.size / sources["list"].value_counts().max(), 1)
    size = min(int(max(SAMPLE / overlap, len(sources) / 25)), LARGEST_SAMPLE, len(sources))
    draws = pd.util.hash_array(sources["text"].to_numpy(object), categorize=False)
    source, login = scope.rows(confirmed)
    told = draws[source] <= np.sort(draws[source])[:MOST_CONFIRMED].max(initial=0)
    drawn = np.union1d(np.flatnonzero(draws <= np.partition(draws, size - 1)[size - 1]), source[told])
    sample = replace(scope, sources=sources.take(drawn))
    texts = usual_reading(sample.sources["text"], scope.from_names)
    parts = Parts(texts, sample.sources["list"].to_numpy(), scope.from_names)
    search = Search(parts, logins, (np.searchsorted(drawn, source[told]), login[told]), overlap)
    rules = [found for found in search.rules(seeds(scope.from_names)) if found != (SAME_USERNAME, Frame())]
    if rules and len(sources) > 3 * size:  # mere habits are not worth applying to a long list
        covered = pair_keys(*sure)[sample.covers(*sure, lists)]
        if not _adopted(applied(rules, sample, logins), covered, np.empty(0, np.intp)):
            return []
    return applied(rules, scope, logins) if rules else []
