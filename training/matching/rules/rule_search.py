"""Finding the rules that turn a sample of names into a list's logins far more often than chance would.

A rule's score is a log likelihood ratio: that some share of the names own the login which it gives them, against
logins made by the same rule for strangers. The best seed is improved by hill climbing, the logins that it explains
are set aside, and the search goes on among the rest.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from training.matching.rules.hashed_spans import Floats, Hashes, Mask, Positions
from training.matching.rules.login_frames import Frame, Logins
from training.matching.rules.name_parts import Parts
from training.matching.rules.rule_grammar import Rule, neighbours

MOST_RULES = 6
CONVINCING = 10.0  # nats, after a rule's complexity
SHARES = (0.04, 0.3)  # of the names that could have a partner, those supposed to follow the rule
VARYING_DISCOUNT = 0.85  # so that "any letter" never stands in for a letter that can be told
CELLS = 500_000  # rules times names, scored at once


class Search:
    """`confirmed` pairs rows of `names` with rows of `logins`. At most `overlap` of the names have a login."""

    def __init__(self, names: Parts, logins: Logins, confirmed: tuple[Positions, Positions], overlap: float) -> None:
        self._names, self._size, self._overlap = names, logins.size, overlap
        self._frames = logins.frames()
        bits = min(logins.size.bit_length() + 8, 23)
        self._shift = np.uint64(64 - bits)
        self._table = np.zeros(2**bits, np.uint32)  # for each hash, a bit for each frame that leaves it of some login
        self._logins, self._confirmed = logins, confirmed
        self._insides = np.stack([logins.by_entry(*logins.inside(frame)) for frame in self._frames])
        for number, hashes in enumerate(self._insides):
            self._table[hashes[hashes != 0] >> self._shift] |= np.uint32(1 << number)

    def rules(self, seeds: list[Rule]) -> Iterator[tuple[Rule, Frame]]:
        """The convincing rules, best first."""
        for _ in range(MOST_RULES):
            scores = self._scores(seeds)
            rule, frame, score = _best(seeds, scores)
            seeds = [seed for seed, best in zip(seeds, scores.max(axis=1), strict=True) if best > -CONVINCING]
            while score > 0:
                nearby = [rule, *neighbours(rule)]
                previous, (rule, frame, score) = rule, _best(nearby, self._scores(nearby))
                if rule == previous:
                    break
            if score < CONVINCING:
                return
            yield rule, self._frames[frame]
            made = self._names.made(rule)[0]
            self._set_aside(pd.Index(self._insides[frame]).isin(made[made != 0]))

    def _set_aside(self, entries: Mask) -> None:
        """Forget the logins of these entries. Their owners may have other logins, by other rules."""
        rows = self._logins.rows
        gone = np.flatnonzero(np.isin(rows, rows[entries]))
        self._table[self._insides[:, gone] >> self._shift] = 0
        self._insides[:, gone] = 0

    def _scores(self, rules: list[Rule]) -> Floats:
        """A row for each rule and a column for each frame."""
        step = CELLS // len(self._names.lists) + 1
        scores = np.concatenate([self._fit(rules[start : start + step]) for start in range(0, len(rules), step)])
        scores = np.minimum(scores, scores * [1 if frame.fixed else VARYING_DISCOUNT for frame in self._frames])
        costs = np.add.outer([rule.complexity for rule in rules], [3 * any(frame) for frame in self._frames])
        return np.asarray(scores - costs).round(6)

    def _fit(self, rules: list[Rule]) -> Floats:
        hashes, chances = (np.stack(arrays) for arrays in zip(*map(self._names.made, rules), strict=True))
        found = self._table[hashes >> self._shift]
        rule, name = np.nonzero(found)
        frames = found[rule, name]
        by_chance = -np.expm1(-self._size * (chances[rule, name] + 1 / len(self._table)))
        shares = np.multiply(SHARES, self._overlap)
        gains = np.log1p((shares / (1 - shares))[:, None] / by_chance)
        fits = np.empty((len(shares), len(rules), len(self._frames)))
        for frame in range(len(self._frames)):
            hits = np.flatnonzero(frames & (1 << frame))
            fits[:, :, frame] = [np.bincount(rule[hits], gain[hits], len(rules)) for gain in gains]
        fits += (len(self._names.lists) * np.log1p(-shares))[:, None, None]
        told = self._told(hashes[:, self._confirmed[0]], chances[:, self._confirmed[0]])
        return np.asarray(fits.max(axis=0) + told)

    def _told(self, hashes: Hashes, chances: Floats) -> Floats:
        """What it adds that a name's login is not just in the list, but known to be theirs."""
        gains = -np.log(np.maximum(chances, 1 / self._size).clip(max=1)) * (hashes != 0)
        answers = self._insides[:, self._confirmed[1]]
        return np.column_stack([((hashes == some) * gains).sum(axis=1) for some in answers])


def _best(rules: list[Rule], scores: Floats) -> tuple[Rule, int, float]:
    rule, frame = divmod(int(scores.argmax()), scores.shape[1])
    return rules[rule], frame, float(scores[rule, frame])
