"""Applying a rule to whole lists: the pairs that it connects, and what each connection weighs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from training.matching.rules.hashed_spans import Floats, Hashes, Mask, Positions
from training.matching.rules.login_frames import Frame, Logins
from training.matching.rules.name_parts import Parts, listed, readings
from training.matching.rules.rule_grammar import NAME_HABITS, SAME_USERNAME, Rule
from training.matching.rules.rule_scopes import Scope
from training.matching.rules.rule_sentences import described
from training.runtime.pair_keys import pair_keys

DESCRIBED = 100  # logins that are looked at to put a rule into words
MOST_PAIRS = 150  # with one login in common; beyond that each is too long a shot to list
CLUSTERING = 1.4  # how much oftener real strangers share a login than estimated, as measured on real names
TWIN = 3  # in the list's length: the frequency at which a link is about as likely as not, as it is with a twin
USUAL_NUMBER = 0.6  # if this share of a rule's logins have the same digits, or none, then other digits are a counter


@dataclass(frozen=True)
class Applied:
    """A rule in `words`, the `field` that it makes, and the share of its logins that are punctuated alike.

    `pairs` has the columns `code` (of two members), `weight`, `links` and `habitual` (a common habit gives it too).
    """

    scope: Scope
    pairs: pd.DataFrame
    field: str
    words: str
    uniformity: float


def applied(rules: list[tuple[Rule, Frame]], scope: Scope, logins: Logins) -> list[Applied]:
    """Each rule applied to every reading of every source in the scope."""
    read = readings(scope.sources, scope.from_names)
    rows = read["row"].to_numpy(np.intp)
    parts = Parts(read["text"], scope.sources["list"].to_numpy()[rows], scope.from_names, rows)
    digits = pd.factorize(scope.logins["text"].str.replace("[^0-9]+", "", regex=True), sort=True)[0] * scope.from_names
    letters, found = logins.by_entry(*logins.inside(Frame())), []
    habits = [parts.hashes(habit) for habit in (NAME_HABITS if scope.from_names else [SAME_USERNAME])]
    for rule, frame in rules:
        pairs = _connected(rule, frame, read, parts, logins, digits)
        entry, login = pairs["entry"].to_numpy(), pairs["login"].to_numpy()
        table = pairs[["weight", "links"]].assign(
            code=pair_keys(scope.sources["member"].iloc[pairs["source"]], scope.logins["member"].iloc[login]),
            habitual=np.any([habit[entry] == letters[login] for habit in habits], axis=0),
        )
        table = table.sort_values(["weight", "links", "habitual"], ascending=False).drop_duplicates("code")
        shown = np.flatnonzero(letters[login] <= np.sort(letters[login])[:DESCRIBED].max(initial=0))
        some, spans = scope.logins.take(login[shown]), parts.spans(rule)
        examples = [
            ([parts.texts.spelled(starts[at], stops[at]) for starts, stops in spans], text)
            for at, text in zip(entry[shown], some["text"].tolist(), strict=True)
        ]
        field = "email" if (some["field"] == "email").mean() > 0.5 else "username"
        found.append(Applied(scope, table, field, *described(rule, sorted(examples))))
    return found


def _connected(
    rule: Rule, frame: Frame, read: pd.DataFrame, parts: Parts, logins: Logins, digits: Positions
) -> pd.DataFrame:
    """The rows `source` and `login` that the rule connects, with their `weight`, by way of the row `entry` of `read`.

    `read` holds the readings of the sources, `parts` their parts, and `digits` a code for the digits of each login.
    `links` is how many true links a pair counts for, allowing for coincidence and for rivals.
    """
    hashes, independent = parts.made(rule)
    names = read[["row", "reading"]].assign(key=hashes).rename(columns={"row": "source"}).rename_axis("entry")
    names = names[~names.duplicated(["source", "key"]) & (hashes != 0)].reset_index()
    keys, lists = names["key"].to_numpy(), parts.lists[names["entry"]]
    codes = listed(keys, lists)
    alike = np.bincount(codes)[codes]
    frequency = _frequencies(independent[names["entry"]], alike, np.bincount(lists)[lists])

    entries, left = logins.inside(frame)
    found = pd.DataFrame({"login": logins.rows[entries], "key": left})
    found = found[found["key"].isin(keys)].drop_duplicates("login")
    holders = _lookup(found["key"].value_counts(), keys)
    by_chance = -np.expm1(-logins.size * frequency)
    follows = _followers(names["reading"].to_numpy(), holders > 0, by_chance)

    numbers = pd.Series(digits[found["login"]])
    if len(found) and (usual := numbers == numbers.mode()[0]).mean() >= USUAL_NUMBER:
        # A counter says that someone else has the same login, whether or not the lists show them.
        twins = _lookup(found["key"][~usual.to_numpy()].value_counts(), keys) > 0
        frequency = np.maximum(frequency, twins * TWIN / logins.size)
    names["weight"] = np.log2(np.minimum(follows / follows[0], 1) / frequency) if len(names) else 0.0
    names["links"] = follows / (follows + (1 - follows) * by_chance) / np.maximum(holders, 1)
    pairs: pd.DataFrame = names[(holders * alike <= MOST_PAIRS) & (names["weight"] > 0)].merge(found, on="key")
    return pairs[["source", "login", "entry", "weight", "links"]]


def _lookup(counted: "pd.Series[int]", keys: Hashes) -> Positions:
    return np.asarray(counted.reindex(keys, fill_value=0), np.intp)


def _frequencies(independent: Floats, alike: Positions, sizes: Positions) -> Floats:
    """A stranger's chance of each login, corrected by the namesakes that the list has, overall and of its own."""
    rare = independent * sizes < 1
    expected = -np.expm1(-independent * sizes)[rare].sum()
    excess = round(max((np.count_nonzero(alike[rare] > 1) + 4) / (expected + 4), 1), 6)
    return np.asarray(alike / (1 / (independent * excess * CLUSTERING) + sizes), float)


def _followers(reading: Positions, hit: Mask, by_chance: Floats) -> Floats:
    """For each reading of a name, the share of such readings that own the login they give."""
    beyond, room = np.bincount(reading, hit - by_chance), np.bincount(reading, 1 - by_chance)
    return np.asarray(((beyond + 0.3) / (room + 1)).clip(0.003, 0.99).round(6)[reading], float)
