"""The matrix of the paper's features: a row for each pair, and a column for each name in the catalog."""

from collections.abc import Iterable

import numpy as np

from training.features.behaviours import (
    alphabet,
    dictionary,
    keyboard,
    language,
    likelihood,
    memory,
    modification,
    similarity,
)
from training.features.catalog import COLUMNS, NAMES, OF_NAME
from training.features.lexicon import Lexicon
from training.features.prior_statistics import summarise
from training.features.spelling import Matrix, spell
from training.runtime.workers import spans, threads
from training.text.pairs import Pairs

CHUNK = 4_096  # pairs whose intermediate values stay in the processor's cache
TABLE_CHUNK = 32_768  # more for a table, since reading its text has a fixed cost for each chunk
NAME_COLUMNS = {value: column for column, value in enumerate(OF_NAME)}


def features(lexicon: Lexicon, pairs: Pairs, out: Matrix | None = None) -> Matrix:
    """The features of a chunk of pairs, computed on this thread, into `out` if it is given."""
    out = np.empty((len(pairs), len(NAMES)), np.float32) if out is None else out
    if not len(pairs):
        return out
    spelling = spell(pairs.names)
    of_names = np.empty((len(pairs.names), len(OF_NAME)), np.float32)
    memory.measure_names(spelling, of_names, _first(memory.OF_NAME, NAME_COLUMNS))
    dictionary.measure_names(spelling, lexicon.words, of_names, _first(dictionary.OF_NAME, NAME_COLUMNS))
    keyboard.measure_names(spelling, of_names, _first(keyboard.OF_NAME, NAME_COLUMNS))
    language.measure_names(spelling, lexicon.languages, of_names, _first(language.OF_NAME, NAME_COLUMNS))
    letter_counts = alphabet.measure_names(spelling, of_names, _first(alphabet.OF_NAME, NAME_COLUMNS))

    summarise(pairs, of_names, modification.measure_comparisons(pairs, spelling), out)
    memory.measure_pairs(pairs, spelling, out, _first(memory.OF_PAIR, COLUMNS))
    similarity.measure_pairs(pairs, letter_counts, out, _first(similarity.OF_PAIR, COLUMNS))
    likelihood.measure_pairs(pairs, spelling, out, _first(likelihood.OF_PAIR, COLUMNS))
    return out


def feature_matrix(lexicon: Lexicon, pairs: Pairs) -> Matrix:
    """The features of any number of pairs, computed on every core."""
    out = np.empty((len(pairs), len(NAMES)), np.float32)
    for _ in threads(lambda _, span: features(lexicon, pairs[span], out[span]), None, slices(len(pairs))):
        pass
    return out


def slices(count: int) -> Iterable[slice]:
    """That many rows, in even chunks for the threads."""
    return (slice(*span) for span in spans(count, TABLE_CHUNK))


def _first(values: Iterable[str], columns: dict[str, int]) -> int:
    return columns[next(iter(values))]
