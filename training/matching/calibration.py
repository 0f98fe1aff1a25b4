"""Making a model's weights honest for the two lists at hand, without labels.

Most false pairs give themselves away, because one of their owners has a far better partner. They show how high
false pairs score in these lists. Where they score higher than the weights allow, the weights are lowered.
"""

import numpy as np
from numpy.typing import NDArray

from training.matching.rivals import Contest, link_odds

REFITS, QUICK_ROUNDS, ROUNDS = 5, 12, 40
# Only pairs near the decision are fitted, as log ratios above the log of the lists' length. Further up, a rival
# is usually the same person listed twice, which says nothing of the model.
LOWEST, HIGHEST = -3.0, 4.0
TRUST = np.diag([30.0, 3.0])  # precision of the belief that the slope and the level need no correction
# Even so, real lists hold relatives and namesakes that no model expects. Chosen on validation identities.
CAUTION = 0.75


def contenders(weights: NDArray[np.float64], longer: int) -> NDArray[np.bool_]:
    """Which pairs weigh enough to be a link, or a rival that matters, between lists of up to `longer` owners."""
    return np.asarray(weights > max(np.log2(longer) - 9, 1))


def probabilities(
    contest: Contest, weights: NDArray[np.float64], known: NDArray[np.float64] | float = 0.0
) -> NDArray[np.float64]:
    """The chance that each pair is a link. `known` is infinite for a sure link, and minus that for a sure non-link.

    The fit ignores it: a reviewer settles the doubtful links, and without them the rest looks worse than it is.
    """
    level = np.log(max(contest.lefts, contest.rights))
    stated = weights * np.log(2) - level
    near = (stated > LOWEST) & (stated < HIGHEST)
    line, corrected = np.array([1.0, 0.0]), stated
    for _ in range(REFITS):
        odds, links = link_odds(contest, corrected + level, QUICK_ROUNDS)
        base_rate = np.log(links / min(contest.lefts, contest.rights))
        line = _refitted(line, stated[near], odds[near] / (1 + odds[near]), base_rate)
        corrected = stated + np.minimum((line[0] - 1) * stated.clip(LOWEST, HIGHEST) + line[1], 0)
    odds, _ = link_odds(contest, corrected + level + known, ROUNDS)
    odds = np.minimum(odds, odds**CAUTION)
    return odds / (1 + odds)


def _refitted(
    line: NDArray[np.float64], stated: NDArray[np.float64], chances: NDArray[np.float64], offset: float
) -> NDArray[np.float64]:
    """A logistic regression of the chances on the stated ratios, with an offset and a prior, by Newton's method."""
    inputs = np.column_stack([stated, np.ones_like(stated)])
    for _ in range(4):
        expected = 0.5 + 0.5 * np.tanh((inputs @ line + offset) / 2)
        curvature = (inputs.T * expected * (1 - expected)) @ inputs + TRUST
        step = np.linalg.solve(curvature, inputs.T @ (chances - expected) - TRUST @ (line - [1, 0]))
        line = np.maximum(line + step / max(1, np.abs(step).max()), [0.1, -np.inf])
    return line
