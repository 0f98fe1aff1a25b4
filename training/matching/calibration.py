"""Making a model's weights honest for the lists at hand, without labels.

Most false pairs give themselves away, because one of their members has a far better partner. They show how high
false pairs score in these lists. Where they score higher than the weights allow, the weights are lowered, and where
they are rarer, the weights are raised.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from training.matching.rivals import WITHIN, Graph, link_odds

Floats = NDArray[np.float64]
REFITS, QUICK_ROUNDS, ROUNDS = 5, 12, 40
# Only pairs near the decision are fitted, as log ratios above the log of the lists' length. Further up, a rival
# is usually the same person listed twice, which says nothing of the model.
LOWEST, HIGHEST = -3.0, 4.0
MOST_RAISED = 2.0
PRIOR_PRECISION = np.diag([30.0, 3.0])  # of the belief that the slope and the intercept need no correction
# Even so, real lists hold relatives and namesakes that no model expects. So favourable odds are raised to a
# power, which was chosen on validation identities. A house rule's weights are counted, and need none; nor do names
# within one list, whose weights are never raised.
TEMPERING, NAMED_TEMPERING = 0.73, 0.85
USUALLY_UNEQUAL = 0.15  # at least this share of the links between ordinary lists has no value in common


class Correction(NamedTuple):
    """A line through the log ratios near `level`, and a further shift for pairs that have no value in common."""

    level: float
    slope: float = 1.0
    intercept: float = 0.0
    unequal: float = 0.0

    def log_ratios(self, links: pd.DataFrame) -> Floats:
        """The corrected natural log ratios of some candidates. One that a house rule connects is never raised."""
        stated, ruled = links["weight"].to_numpy() * np.log(2), links["rule"].to_numpy() >= 0
        shift = np.minimum(
            (self.slope - 1) * (stated - self.level).clip(LOWEST, HIGHEST) + self.intercept, MOST_RAISED * ~ruled
        )
        return np.asarray(stated + shift + self.unequal * ~(links["equal"].to_numpy() | ruled))


def least_weight(longest: int) -> float:
    """What a pair must weigh to be a link, or a rival that matters, among lists of up to that length."""
    return max(float(np.log2(max(longest, 1))) - 9, 1)


def fitted_correction(graph: Graph, pairs: pd.DataFrame) -> Correction:
    """Fit it before verdicts apply: a reviewer settles the doubtful links, without which the rest looks worse."""
    correction = Correction(float(np.log(graph.lists[:, :2].max(initial=1))))
    stated, equal = pairs["weight"].to_numpy() * np.log(2) - correction.level, pairs["equal"].to_numpy()
    across = graph.lists[graph.kinds, 3] != WITHIN  # within a list, a better partner does not show that a pair is false
    near = (stated > LOWEST) & (stated < HIGHEST) & across
    counts = pairs["sample_weight"].to_numpy()[near]
    for _ in range(REFITS if across.any() else 0):
        odds, links = link_odds(graph, correction.log_ratios(pairs), QUICK_ROUNDS)
        chances = odds / (1 + odds)
        base_rates = np.log(links / graph.lists[:, :2].prod(axis=1).clip(1)) + correction.level
        line = _refitted(np.array(correction[1:3]), stated[near], chances[near], base_rates[graph.kinds[near]], counts)
        unequal = (chances[across & ~equal].sum() + 1) / (chances[across].sum() + 1) / USUALLY_UNEQUAL
        correction = Correction(correction.level, line[0], line[1], min(float(np.log(unequal)), 0))
    return correction


def probabilities(graph: Graph, log_ratios: Floats, links: pd.DataFrame, rounds: int = ROUNDS) -> Floats:
    """The chance that each pair is a link. `links` says whether it is `named`, and gives its `rule`."""
    odds, _ = link_odds(graph, log_ratios, rounds)
    named, within = links["named"].to_numpy(), graph.lists[graph.kinds, 3] == WITHIN
    power = np.select([(links["rule"].to_numpy() >= 0) | (named & within), named], [1, NAMED_TEMPERING], TEMPERING)
    odds = np.minimum(odds, odds**power)
    return np.asarray(odds / (1 + odds))


def _refitted(line: Floats, stated: Floats, chances: Floats, offsets: Floats, counts: Floats) -> Floats:
    """A logistic regression of the chances on the stated ratios, with offsets and a prior, by Newton's method."""
    inputs = np.column_stack([stated, np.ones_like(stated)])
    for _ in range(4):
        expected = 0.5 + 0.5 * np.tanh((inputs @ line + offsets) / 2)
        curvature = (inputs.T * (counts * expected * (1 - expected))) @ inputs + PRIOR_PRECISION
        slope = inputs.T @ (counts * (chances - expected)) - PRIOR_PRECISION @ (line - [1, 0])
        step = np.linalg.solve(curvature, slope)
        line = np.maximum(line + step / max(1, np.abs(step).max()), [0.1, -np.inf])
    return line
