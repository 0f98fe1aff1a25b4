"""What a reviewer's verdicts say about the links that are still open, and which question to ask next.

Each function takes a table of links with the columns `first`, `second`, `probability` (from before any verdict),
`pattern` (terms such as "username=similar name=same") and `verdict` ("yes", "no", "unsure" or "").

Verdicts are fitted by a logistic regression on the patterns, with the stated log odds as its offset. So only a
surprise teaches anything, and it does not matter that the reviewer was shown the doubtful links alone.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SLIPS = 0.03  # the share of verdicts taken to be wrong, which bounds what any one of them can teach
# Prior standard deviations of the correction to the log odds: for all links, for one term, for one whole pattern.
OVERALL, TERM, PATTERN = 0.25, 0.9, 0.6
DOUBTFUL = 3.0  # beyond these log odds a correction fades, since questions say little about links that are sure
REVIEWED, FADING = 0.5, 3.0  # above this quantile of the answered log odds, a lowering fades at this rate
CURIOSITY = 0.02  # the worth of learning about one open link, as a share of the worth of finding one


def pattern_shifts(links: pd.DataFrame) -> Floats:
    """The bits to add to each link's weight, given the verdicts on links with like evidence."""
    yes, no = _answers(links)
    if not (yes | no).any():
        return np.zeros(len(links))
    chances = _chances(links)
    # To choose one candidate is to answer for all of a member's open ones, so it surprises only as much as they would.
    rivals = sum(
        exclusive * np.bincount(groups, chances * ~(yes | no))[groups] for groups, exclusive in _ends(links, chances)
    )
    expected = np.where(yes, np.maximum(np.minimum(chances + rivals, 0.999), chances), chances)
    log_odds = np.log(chances / (1 - chances))
    reach = DOUBTFUL / np.maximum(np.abs(log_odds), DOUBTFUL)
    codes, design = _design(links["pattern"])
    asked = yes | no
    # Likely links and long shots have effects of their own, since the one may be rated well and the other badly.
    blend = np.stack([chances, 1 - chances]) * reach / np.hypot(chances, 1 - chances)
    inputs = np.hstack([design[codes[asked]] * part[asked, None] for part in blend])
    effects = _fitted(inputs, np.log(expected / (1 - expected))[asked], yes[asked]).reshape(2, -1)
    shifts: Floats = ((effects @ design.T)[:, codes] * blend).sum(axis=0) / np.log(2)
    # If doubtful links prove right, surer ones are right too. If they prove wrong, that says nothing of surer ones.
    beyond = np.maximum(log_odds - np.quantile(log_odds[asked], REVIEWED), 0)
    return np.asarray(shifts * np.exp(-FADING * beyond * (shifts < 0)))


def relearned(links: pd.DataFrame) -> Floats:
    """Each link's probability in the light of the verdicts: those on like evidence, and those on its rivals."""
    yes, no = _answers(links)
    if not (yes | no).any():
        return links["probability"].to_numpy(np.float64, copy=True)
    chances = _chances(links)
    masses = np.select([yes, no], [1 / SLIPS, 0], chances * 2 ** pattern_shifts(links))
    against = 1 - chances
    for groups, exclusive in _ends(links, chances):
        nobody = np.maximum(1 - np.bincount(groups, chances)[groups], SLIPS * (1 - chances))
        rivals = np.bincount(groups, masses)[groups] - masses
        before = np.bincount(groups, chances)[groups] - chances
        against = against * np.where(exclusive, (nobody + rivals) / (nobody + before), 1)
    return np.select([yes, no], [1, 0], masses / (masses + against))


def question_order(links: pd.DataFrame) -> NDArray[np.intp]:
    """The positions of the rows, most useful question first, with a member's candidates together.

    A question is worth the link that it may find, and what it teaches about the open links of its pattern, which
    falls with each answer on that pattern. Rows that have a verdict come last.
    """
    chances, unasked = relearned(links), (links["verdict"] == "").to_numpy(bool)
    first, second = (pd.factorize(links[end], sort=True)[0] for end in ("first", "second"))
    patterns = pd.factorize(links["pattern"], use_na_sentinel=False)[0]
    doubt = chances * (1 - chances) * unasked
    best = np.lexsort((second, first, -chances.round(9)))
    answers = np.bincount(patterns, ~unasked)[patterns]
    answers[best] += pd.Series(unasked[best]).groupby(patterns[best]).cumsum().to_numpy()
    taught = doubt * np.bincount(patterns, doubt)[patterns] / (1 + answers * TERM**2 / 4) ** 2
    worth = (chances * np.minimum((1 - chances) / 0.01, 1) + np.log1p(CURIOSITY * taught)) * unasked
    alone = np.bincount(first, unasked)[first] == 1
    groups = np.where(alone, len(links) + second, first)
    group_worth = np.zeros(2 * len(links))
    np.maximum.at(group_worth, groups, worth.round(9))
    return np.lexsort((second, first, -chances.round(9), groups, -group_worth[groups], ~unasked))


def _answers(links: pd.DataFrame) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    return (links["verdict"] == "yes").to_numpy(bool), (links["verdict"] == "no").to_numpy(bool)


def _chances(links: pd.DataFrame) -> Floats:
    """The probabilities, kept off 0 and 1. A link that the reviewer added has none, and counts as even."""
    return np.nan_to_num(links["probability"].to_numpy(np.float64), nan=0.5).clip(1e-9, 1 - 1e-9)


def _ends(links: pd.DataFrame, chances: Floats) -> list[tuple[NDArray[np.intp], NDArray[np.bool_]]]:
    """For each end of the links, its member, and whether that member's candidates can exclude each other."""
    members = [pd.factorize(links[end])[0] for end in ("first", "second")]
    return [(groups, np.bincount(groups, chances)[groups] < 1.05) for groups in members]


def _design(patterns: "pd.Series[str]") -> tuple[NDArray[np.intp], Floats]:
    """Each row's pattern, and each pattern's inputs, scaled so that every effect has a standard normal prior."""
    codes, distinct = pd.factorize(patterns.fillna(""), sort=True)
    terms = [pattern.split() for pattern in distinct]
    known = sorted({term for some in terms for term in some})
    present = np.array([[term in some for term in known] for some in terms], float)
    scaled = present * TERM / np.sqrt(np.maximum(present.sum(axis=1, keepdims=True), 1))
    return codes, np.column_stack([np.full(len(terms), OVERALL), scaled, PATTERN * np.eye(len(terms))])


def _fitted(inputs: Floats, offsets: Floats, yes: NDArray[np.bool_]) -> Floats:
    """The most probable effects, by Fisher scoring, where each verdict may be a slip."""
    used = inputs.any(axis=0)
    inputs, effects = inputs[:, used], np.zeros(inputs.shape[1])
    for _ in range(12):
        true = 0.5 + 0.5 * np.tanh((offsets + inputs @ effects[used]) / 2)
        said, slope = SLIPS + (1 - 2 * SLIPS) * true, (1 - 2 * SLIPS) * true * (1 - true)
        gain = slope / (said * (1 - said))
        information = (inputs.T * gain * slope) @ inputs + np.eye(inputs.shape[1])
        step = np.linalg.solve(information, inputs.T @ (gain * (yes - said)) - effects[used])
        effects[used] += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    return effects
