"""Precision when true pairs are rare, from a method's recall and its rate of mistakes on many false pairs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from training.evaluation.balanced import Method

RATIOS = (1, 10, 100, 1_000, 10_000, 100_000)  # false pairs for each true one
WIDEST_INTERVAL = 0.25


def precision_by_base_rate(methods: Sequence[Method], test: pd.DataFrame) -> pd.DataFrame:
    """Precision at each of RATIOS, at the `usual` threshold and at a `strict` one that finds half the true pairs.

    Resampling gives no interval around a count of zero, so this one is the exact binomial interval of the rate of
    mistakes. Where it is wider than WIDEST_INTERVAL there are too few negatives to tell, and the precision is left out.
    """
    labels, rows = test["label"].to_numpy(bool), []
    for method in methods:
        positives = method.scores[labels]
        negatives = method.scores[~labels] if method.negatives is None else method.negatives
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
