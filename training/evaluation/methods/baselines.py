"""Simple methods that a model has to beat. Each gives a pair the score of its best prior, or of all priors together."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler
from sklearn.feature_extraction.text import TfidfVectorizer

from training.evaluation.metrics import Floats, Ranking, reused
from training.features.behaviours import likelihood
from training.features.spelling import spell, transliteration
from training.runtime.workers import spans, threads
from training.text.pair_columns import pairs_of
from training.text.pairs import Pairs

log = logging.getLogger(__name__)
EXACT, SUBSTRING, PATTERNS, JARO_WINKLER, TF_IDF = NAMES = (
    "exact match",
    "substring match",
    "letter patterns",
    "Jaro-Winkler",
    "TF-IDF",
)
CHUNK = 50_000


class Baselines:
    """The five baselines. TF-IDF counts how common each 2- and 3-gram is among the usernames given here."""

    def __init__(self, usernames: Sequence[str]) -> None:
        self.grams = TfidfVectorizer(analyzer="char", ngram_range=(2, 3), preprocessor=_bare, dtype=np.float32)
        self.grams.fit(usernames)

    def scores(self, pairs: Pairs) -> dict[str, Floats]:
        """Each baseline's score for every pair."""
        vectors, names = self.grams.transform(pairs.names), np.array(list(pairs.names), object)
        comparisons = pairs.comparisons()

        def compare(_: None, span: tuple[int, int]) -> Floats:
            ones, others = comparisons[:, slice(*span)]
            contained = [one in other or other in one for one, other in zip(names[ones], names[others], strict=True)]
            alike = process.cpdist(names[ones], names[others], scorer=JaroWinkler.similarity)
            cosines = np.asarray(vectors[ones].multiply(vectors[others]).sum(axis=1), np.float64).ravel()
            return np.stack([contained, alike, cosines])

        compared = np.hstack(list(threads(compare, None, spans(len(pairs.priors), CHUNK))))
        # Rounded, so that identical names tie in spite of the error in summing their cosine.
        contained, alike, cosines = np.maximum.reduceat(compared, pairs.starts[:-1], axis=1).round(5)
        patterns = np.concatenate(list(threads(_likelihood_per_symbol, None, pairs.chunks(CHUNK))))
        return dict(zip(NAMES, (reused(pairs).astype(np.float64), contained, patterns, alike, cosines), strict=True))


def fitted_baselines(train: pd.DataFrame) -> tuple[Baselines, dict[str, float]]:
    """The baselines as fitted to the training side, and the threshold at which each is most accurate there."""
    log.info("Fitting the baselines")
    pairs = pairs_of(train)
    baselines = Baselines(pairs.names)
    scores = baselines.scores(pairs)
    return baselines, {name: Ranking(train["label"], scores[name]).best_threshold() for name in NAMES}


def _bare(name: str) -> str:
    """Letters and digits between two spaces. Sites differ in the punctuation that they allow, so it is left out."""
    return f" {''.join(filter(str.isalnum, transliteration(name))) or name} "


def _likelihood_per_symbol(_: None, pairs: Pairs) -> Floats:
    spelling, out = spell(pairs.names), np.empty((len(pairs), 1), np.float32)
    likelihood.measure_pairs(pairs, spelling, out, 0)
    return np.asarray(out[:, 0] / (np.diff(spelling.latin_starts)[pairs.candidates] + 1.0))
