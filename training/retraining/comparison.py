"""Whether a new model is worse than an old one, on identities that neither was trained on.

Bad new links spoil the test as well as the model: a model that has learned them wins on them. So there are two panels.
The *established* one is the old model's own frozen test side, which new links cannot change. *Today's* is the new test
side, where pairs that the old dataset lacked vote only if the old model can tell the true ones from the false. A new
model must not be worse on today's panel. It may be worse on the established one only if it is better on today's, as it
is when the links have come to hold other kinds of people, or when bad links have been removed.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labeling.overlap import without_accounts
from training.evaluation.figures import Ranking, pair_losses
from training.evaluation.resampling import interval, resamples
from training.model import Model
from training.scoring import weigh

LEVEL = 0.98
DRAWS = 500
# Resampling identities shows the noise of the test but not that of the fit: two fits of nearly the same data differ by
# up to about this much.
MARGINS = {"log_loss": 0.005, "average_precision": 0.002}
# Real links of any kind reach 0.95 or so, and shuffled ones 0.5.
CREDIBLE_AUC = 0.9
MIN_IDENTITIES = 20
MAX_IDENTITIES = 50_000


@dataclass(frozen=True)
class Contestant:
    """A model, the accounts that it was trained on and the test side of its dataset. Imported, it has neither."""

    model: Model
    accounts: NDArray[np.int64] | None
    test: pd.DataFrame | None


@dataclass(frozen=True)
class Change:
    """One figure of both models, and the interval of how much worse the new one is."""

    old: float
    new: float
    worse_by: tuple[float, float]


@dataclass(frozen=True)
class Panel:
    """Both models on one set of identities."""

    identities: int
    changes: dict[str, Change]

    @property
    def worse(self) -> list[str]:
        """The figures in which the new model is worse beyond noise."""
        return [name for name, change in self.changes.items() if change.worse_by[0] > MARGINS[name]]

    @property
    def better(self) -> bool:
        """Whether the new model has the lower log loss."""
        return self.changes["log_loss"].new < self.changes["log_loss"].old


@dataclass(frozen=True)
class Comparison:
    """The figures, and `objection`: why the new model must not be promoted, or None."""

    established: Panel | None
    today: Panel | None
    new_pairs: int
    new_pairs_auc: float | None
    new_pairs_vote: bool
    overlap_known: bool
    objection: str | None


def compare(old: Contestant, new: Contestant, seed: int) -> Comparison:
    """Hold a new model against an old one."""
    assert new.test is not None
    today = _scored(new.test, old, new, seed)
    newcomers = _newcomers(today, old.test)
    auc = Ranking(today["label"][newcomers], today["old"][newcomers]).roc_auc() if newcomers.any() else None
    credible = auc is None or auc >= CREDIBLE_AUC
    now = _panel(today if credible else today[~newcomers], seed)
    before = None if old.test is None else _panel(_scored(old.test, old, new, seed), seed)
    # A small database has small panels, but one that new links have emptied proves nothing.
    needed = 1 if old.test is None else np.clip(old.test["identity"].nunique() // 2, 1, MIN_IDENTITIES)
    objection = _objection(before, now, int(needed))
    return Comparison(before, now, int(newcomers.sum()), auc, credible, old.accounts is not None, objection)


def _objection(established: Panel | None, today: Panel | None, needed: int) -> str | None:
    if not any(panel and panel.identities >= needed for panel in (established, today)):
        return "too few trustworthy identities are unseen by both to compare them"
    if established and established.worse:
        outweighed = today and today.better and 2 * today.identities >= established.identities
        if not outweighed:
            return _worse(established, "identities that predate the new links")
    return _worse(today, "of today's identities") if today and today.worse else None


def _worse(panel: Panel, whom: str) -> str:
    name = panel.worse[0]
    change = panel.changes[name]
    return f"{name.replace('_', ' ')} goes from {change.old:.3f} to {change.new:.3f} on {panel.identities:,} {whom}"


def _scored(test: pd.DataFrame, old: Contestant, new: Contestant, seed: int) -> pd.DataFrame:
    """The pairs that neither was trained on, with each model's weights."""
    for accounts in (old.accounts, new.accounts):
        if accounts is not None:
            test = without_accounts(test, accounts)
    sample = np.random.default_rng(seed).permutation(test["identity"].unique())[:MAX_IDENTITIES]
    test = test[test["identity"].isin(sample)]
    return test.assign(old=weigh(old.model, test), new=weigh(new.model, test))


def _newcomers(today: pd.DataFrame, before: pd.DataFrame | None) -> NDArray[np.bool_]:
    """Which pairs belong to an identity that is new, or has other accounts than it had."""
    if before is None:
        return np.ones(len(today), bool)
    true_pairs = [frame[frame["label"] == 1] for frame in (today, before)]
    keys, old_keys = (frame["account"] + "|" + frame["prior_accounts"] for frame in true_pairs)
    return today["identity"].isin(true_pairs[0]["identity"][~keys.isin(old_keys)]).to_numpy()


def _panel(pairs: pd.DataFrame, seed: int) -> Panel | None:
    """A paired bootstrap: each draw of identities judges both models."""
    if pairs.empty:
        return None
    losses = [pair_losses(pairs["label"], pairs[model]) for model in ("old", "new")]
    rankings = [Ranking(pairs["label"], pairs[model]) for model in ("old", "new")]

    def measured(counts: NDArray[np.float64]) -> list[list[float]]:
        return [
            [float(np.average(loss, weights=counts)) for loss in losses],
            [ranking.average_precision(counts) for ranking in rankings],
        ]

    (old_loss, new_loss), (old_precision, new_precision) = measured(np.ones(len(pairs)))
    rises = np.diff([measured(counts) for counts in resamples(pairs["identity"], seed, DRAWS)])[..., 0]
    changes = {
        "log_loss": Change(old_loss, new_loss, interval(rises[:, 0], LEVEL)),
        "average_precision": Change(old_precision, new_precision, interval(-rises[:, 1], LEVEL)),
    }
    return Panel(int(pairs["identity"].nunique()), changes)
