"""Whether a new model is worse than an old one, on identities that neither was trained on.

Bad new links spoil the test as well as the model: a model that has learned them wins on them. So two holdouts serve.
The *established* one is the old model's own frozen test side, which new links cannot change. *Today's* is the new test
side, where identities that the old dataset lacked count only if the old model can tell their true pairs from the false.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from labeling.datasets import SEPARATOR
from labeling.datasets.overlap import without_accounts
from training.recipes.model import Model
from training.retraining.bootstrap import Holdout, holdout, old_auc
from training.scoring.pair_tables import weigh

# Real links of any kind reach 0.95 or so, and shuffled ones 0.5.
CREDIBLE_AUC = 0.9
AUC_SLACK = 0.05
MIN_IDENTITIES = 20
MAX_IDENTITIES = 50_000


@dataclass(frozen=True)
class TrainedModel:
    """A model, the accounts that it was trained on and the test side of its dataset. Imported, it has neither."""

    model: Model
    accounts: NDArray[np.int64] | None
    test: pd.DataFrame | None


@dataclass(frozen=True)
class Newcomers:
    """Today's test identities that are new or changed, and how well the old model ranks their pairs."""

    identities: int = 0
    auc: float | None = None
    vote: bool = True
    suspect: bool = False


@dataclass(frozen=True)
class Comparison:
    """The metrics, and `objection`: why the new model must not be promoted, or None."""

    established: Holdout | None
    today: Holdout | None
    newcomers: Newcomers
    overlap_known: bool
    objection: str | None


def compare(old: TrainedModel, new: TrainedModel, seed: int) -> Comparison:
    """Hold a new model against an old one."""
    assert new.test is not None
    frozen = new.test[:0] if old.test is None else old.test
    before, today = (_scored(test, old, new, seed) for test in (frozen, new.test))
    is_new = _is_new(today, frozen)
    newcomers = _newcomers(today[is_new], before, today, seed)
    holdouts = holdout(before, seed), holdout(today if newcomers.vote else today[~is_new], seed)
    # A small database has small holdouts, but one that new links have emptied proves nothing.
    needed = min(frozen["identity"].nunique() // 2, MIN_IDENTITIES)
    if any(found and found.identities >= needed for found in holdouts):
        objection = _objection(*holdouts, newcomers.suspect)
    else:
        objection = "too few trustworthy identities are unseen by both to compare them"
    return Comparison(*holdouts, newcomers, old.accounts is not None, objection)


def _objection(established: Holdout | None, today: Holdout | None, suspect: bool) -> str | None:
    if established and not _outweighs(today, established, suspect):
        # Once promoted, bad links would be established. So where they are suspected, doubt counts against the model.
        metrics = established.worse or (established.perhaps_worse if suspect else [])
        if metrics:
            found = f"{established.describe(metrics[0])} identities that predate the new links"
            return f"{found}, and many of those links look random" if suspect else found
    return f"{today.describe(today.worse[0])} of today's identities" if today and today.worse else None


def _outweighs(today: Holdout | None, established: Holdout, suspect: bool) -> bool:
    """Whether a gain today excuses a loss on the past, as when other kinds of people came, or bad links went."""
    if not today:
        return False
    loss = today.changes["log_loss"]
    if today.identities > established.identities and not suspect:
        return loss.new < loss.old
    return today.identities >= MIN_IDENTITIES and loss.worse_by[1] < 0


def _newcomers(pairs: pd.DataFrame, before: pd.DataFrame, today: pd.DataFrame, seed: int) -> Newcomers:
    if pairs.empty:
        return Newcomers()
    identities, (auc, at_most) = pairs["identity"].nunique(), old_auc(pairs, seed)
    credible = CREDIBLE_AUC if before.empty else min(CREDIBLE_AUC, old_auc(before, seed)[0] - AUC_SLACK)
    beyond_noise = identities >= MIN_IDENTITIES and at_most < credible
    # Links that deal known accounts out to other owners make few identities, but undo most of the old ones.
    destructive = auc < credible and 2 * today["identity"].nunique() < before["identity"].nunique()
    return Newcomers(identities, auc, auc >= credible, beyond_noise or destructive)


def _scored(test: pd.DataFrame, old: TrainedModel, new: TrainedModel, seed: int) -> pd.DataFrame:
    """The pairs that neither was trained on, with each model's weights."""
    for accounts in (old.accounts, new.accounts):
        if accounts is not None:
            test = without_accounts(test, accounts)
    sample = np.random.default_rng(seed).permutation(test["identity"].unique())[:MAX_IDENTITIES]
    test = test[test["identity"].isin(sample)]
    return test.assign(old=weigh(old.model, test), new=weigh(new.model, test))


def _is_new(today: pd.DataFrame, before: pd.DataFrame) -> NDArray[np.bool_]:
    """Which pairs belong to an identity that is new, or has other accounts than it had."""
    true_pairs = [frame[frame["label"] == 1] for frame in (today, before)]
    keys, old_keys = (frame["account"] + SEPARATOR + frame["prior_accounts"] for frame in true_pairs)
    return today["identity"].isin(true_pairs[0]["identity"][~keys.isin(old_keys)]).to_numpy()
