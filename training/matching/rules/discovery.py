"""From lists to their house rules: search, keep the rules that are more than common habit, and weigh them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from training.matching.rules.hashed_spans import Floats, Hashes, Positions
from training.matching.rules.login_frames import Frame, Logins
from training.matching.rules.name_parts import Parts, readings, usual_reading
from training.matching.rules.rule_grammar import NAME_HABITS, SAME_USERNAME, Rule, seeds
from training.matching.rules.rule_pairs import connected
from training.matching.rules.rule_scopes import Scope, scopes
from training.matching.rules.rule_search import Search
from training.matching.rules.rule_sentences import described

SAMPLE, LARGEST_SAMPLE, MOST_CONFIRMED, DESCRIBED = 600, 20_000, 100, 100
SURE_RECALL = 0.5  # of the true links that follow no rule, those that the model is sure of
ALWAYS_FREE = 0.01  # the least share of links supposed to follow no rule
# Shares of the true links. A list has house rules if one explains NOVEL beyond what common habits do, or if rules that
# each explain UNIFORM with the very same punctuation add up to DOMINANT. Then any that explains MINOR counts too.
NOVEL, UNIFORM, DOMINANT, MINOR = 0.12, 0.15, 0.65, 0.03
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
        rows = pd.Index(_codes(self.pairs["first"], self.pairs["second"])).get_indexer(pd.Index(_codes(first, second)))
        ruled = np.append(self.pairs["weight"].to_numpy(), -np.inf)[rows]
        return np.logaddexp2(ruled, weights + np.log2(free)), rows


@dataclass(frozen=True)
class _Found:
    """A rule's `pairs` (`code`, `weight`, `links`, `habitual`), and the share of them that are punctuated alike."""

    scope: Scope
    pairs: pd.DataFrame
    field: str
    words: str
    uniformity: float


def find_rules(values: pd.DataFrame, lists: Positions, examples: pd.DataFrame) -> RuleEvidence:
    """The house rules of some lists. `lists` gives each member's list.

    `values` has the columns `member`, `field` and `text`: a cleaned name with the given name first, a username, or the
    name part of an address. `examples` holds sure links: `first`, `second`, and whether a person `confirmed` them.
    """
    lists = np.asarray(lists, np.intp)
    sure = examples["first"].to_numpy(np.intp), examples["second"].to_numpy(np.intp)
    confirmed = examples.loc[examples["confirmed"].to_numpy(bool), ["first", "second"]].to_numpy(np.intp)
    found = [rule for scope in scopes(values, lists) for rule in _Finder(scope, confirmed).found()]
    found.sort(key=lambda rule: (-round(rule.pairs["links"].sum(), 6), rule.words))
    tables, sentences, shares, explained = [], list[str](), dict[Scope, float](), np.empty(0, np.int64)
    for scope in dict.fromkeys(rule.scope for rule in found):
        covered = _codes(*sure)[scope.covers(*sure, lists)]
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


def _adopted(found: list[_Found], sure: Positions, explained: Positions) -> list[tuple[_Found, float]]:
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
    if novel.max() / total < NOVEL and uniform[uniform >= UNIFORM].sum() < DOMINANT:
        return []
    return [(rule, share) for rule, share in zip(found, shares.tolist(), strict=True) if share >= MINOR]


class _Finder:
    """Searches a sample of one scope, and applies what it finds to the whole."""

    def __init__(self, scope: Scope, confirmed: Positions) -> None:
        self._scope, self._logins = scope, Logins(scope.logins["text"], scope.from_names)
        both = pd.DataFrame(np.concatenate([confirmed, confirmed[:, ::-1]]), columns=["source", "login"])
        for end, table in (("source", scope.sources), ("login", scope.logins)):
            rows = pd.DataFrame({end: table["member"].to_numpy(), f"{end}_row": np.arange(len(table))})
            both = both.merge(rows, on=end)
        self._confirmed = both["source_row"].to_numpy(), both["login_row"].to_numpy()

    def found(self) -> list[_Found]:
        rules = self._search().rules(seeds(self._scope.from_names))
        return [self._applied(rule, frame) for rule, frame in rules if (rule, frame) != (SAME_USERNAME, Frame())]

    def _search(self) -> Search:
        sources, from_names = self._scope.sources, self._scope.from_names
        overlap = min(self._logins.size / sources["list"].value_counts().max(), 1)
        size = min(int(max(SAMPLE / overlap, len(sources) / 25)), LARGEST_SAMPLE, len(sources))
        draws = pd.util.hash_array(sources["text"].to_numpy(object), categorize=False)
        source, login = self._confirmed
        told = draws[source] <= np.sort(draws[source])[:MOST_CONFIRMED].max(initial=0)
        drawn = np.union1d(np.flatnonzero(draws <= np.partition(draws, size - 1)[size - 1]), source[told])
        sample = sources.take(drawn)
        parts = Parts(usual_reading(sample["text"], from_names), sample["list"].to_numpy(), from_names)
        return Search(parts, self._logins, (np.searchsorted(drawn, source[told]), login[told]), overlap)

    @cached_property
    def _whole(self) -> tuple[pd.DataFrame, Parts, Positions, Hashes]:
        """Every reading of every source, their parts, and codes for the digits and the letters of each login."""
        sources, logins, from_names = self._scope.sources, self._scope.logins, self._scope.from_names
        read = readings(sources["text"], from_names)
        parts = Parts(read["text"], sources["list"].to_numpy()[read["row"]], from_names)
        digits = pd.factorize(logins["text"].str.replace("[^0-9]+", "", regex=True), sort=True)[0]
        return read, parts, digits * from_names, self._logins.by_entry(*self._logins.inside(Frame()))

    def _applied(self, rule: Rule, frame: Frame) -> _Found:
        (read, parts, digits, letters), scope = self._whole, self._scope
        pairs = connected(rule, frame, read, parts, self._logins, digits)
        entry, login = pairs["entry"].to_numpy(), pairs["login"].to_numpy()
        habits = NAME_HABITS if scope.from_names else [SAME_USERNAME]
        habitual = np.any([parts.made(habit)[0][entry] == letters[login] for habit in habits], axis=0)
        codes = _codes(scope.sources["member"].to_numpy()[pairs["source"]], scope.logins["member"].to_numpy()[login])
        table = pairs[["weight", "links"]].assign(code=codes, habitual=habitual)
        table = table.sort_values(["weight", "links", "habitual"], ascending=False).drop_duplicates("code")
        draws = letters[login]
        shown = np.flatnonzero(draws <= np.sort(draws)[:DESCRIBED].max(initial=0))
        logins, spans = scope.logins.take(login[shown]), parts.spans(rule)
        examples = [
            ([parts.texts.spelled(starts[at], stops[at]) for starts, stops in spans], text)
            for at, text in zip(entry[shown], logins["text"].tolist(), strict=True)
        ]
        field = "email" if (logins["field"] == "email").mean() > 0.5 else "username"
        return _Found(scope, table, field, *described(rule, sorted(examples)))


def _codes(first: "Positions | pd.Series[int]", second: "Positions | pd.Series[int]") -> Positions:
    """A number for each pair of members, in either order."""
    one, other = np.asarray(first, np.intp), np.asarray(second, np.intp)
    return np.asarray(np.minimum(one, other) << 32 | np.maximum(one, other), np.intp)
