"""Precision when true pairs are rare, from a method's recall and its rate of mistakes on many false pairs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from training.evaluation.metrics import Floats
from training.evaluation.pairwise.balanced import Scored

RATIOS = (1, 10, 100, 1_000, 10_000, 100_000)  # false pairs for each true one
WIDEST_INTERVAL = 0.25
FALSE_POSITIVE_RATES = (10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)  # one in so many
FEWEST_MISTAKES = 3  # that a rate must allow, for its threshold to mean anything


def precision_by_base_rate(methods: Sequence[Scored], test: pd.DataFrame) -> pd.DataFrame:
    """Precision at each of RATIOS, at the `usual` threshold and at a `strict` one that finds half the true pairs.

    Resampling gives no interval around a count of zero, so this one is the exact binomial interval of the rate of
    mistakes. Where it is wider than WIDEST_INTERVAL there are too few negatives to tell, and the precision is left out.
    """
    rows = []
    for method in methods:
        positives, negatives = _by_label(method, test)
        strict = max(method.threshold, np.quantile(positives, 0.5, method="lower"))
        for setting, threshold in ("usual", method.threshold), ("strict", strict):
            recall, mistakes = np.mean(positives >= threshold), int(np.sum(negatives >= threshold))
            fewest, most = binomtest(mistakes, len(negatives)).proportion_ci()
            for ratio in RATIOS:
                rates = (mistakes / len(negatives), most, fewest)
                precision, low, high = (recall / (recall + ratio * rate) if recall else 0.0 for rate in rates)
                told = bool(high - low <= WIDEST_INTERVAL)
                rows.append(
                    {
                        "method": method.name,
                        "setting": setting,
                        "recall": recall,
                        "negatives": len(negatives),
                        "negatives_accepted": mistakes,
                        "false_per_true": ratio,
                        "enough_negatives": told,
                        "precision": precision if told else np.nan,
                        "precision_low": low,
                        "precision_high": high,
                    }
                )
    return pd.DataFrame(rows)


def recall_by_false_positive_rate(methods: Sequence[Scored], test: pd.DataFrame) -> pd.DataFrame:
    """The share of true pairs found at the lowest threshold that accepts at most one false pair in so many."""
    rows = []
    for method in methods:
        positives, negatives = _by_label(method, test)
        falling = np.sort(negatives)[::-1]
        for one_in in FALSE_POSITIVE_RATES:
            if (allowed := len(negatives) // one_in) >= FEWEST_MISTAKES:
                rows.append((method.name, one_in, np.mean(positives > falling[allowed])))
    return pd.DataFrame(rows, columns=["method", "one_false_pair_in", "recall"])


def _by_label(method: Scored, test: pd.DataFrame) -> tuple[Floats, Floats]:
    labels = test["label"].to_numpy(bool)
    return method.scores[labels], method.scores[~labels] if method.negatives is None else method.negatives
