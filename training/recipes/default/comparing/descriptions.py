"""What is worked out once for each name: how surprising each symbol is, and where its tokens lie."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.recipes import Arrays
from training.recipes.default.comparing import tokens
from training.recipes.default.comparing.population import (
    KEY,
    NO_ONE,
    ORDER,
    OWNERS,
    REST,
    SHORTEST,
    Population,
    find,
    prefetch_ngrams,
)
from training.runtime.arithmetic import log2
from training.runtime.compiled import inline, signed, vector_kernel
from training.runtime.workers import Workers, one_thread, spans
from training.text.letters import BASE, START, Letters

# Columns of `Profiles.values`, which has a row for each symbol and for each name's end. The first six are sums over
# the symbols before the row: bits of surprise, those by the lexicon alone, token starts, and symbols of each kind.
# BOUNDARY is the chance that a token starts at the symbol, and ODDS is 1 / P(symbol).
BITS, GENERAL, STARTS, GIVEN, FAMILY, WORD, BOUNDARY, ODDS = range(8)
SMOOTHING = 4.0  # the shorter context counts as this many owners
LOCAL = 0.7  # the population's part in a symbol's chance; the rest is the lexicon's
LEAST_CHANCE = 1e-5  # so that the odds of LONGEST symbols fit a float
NAMES_PER_CHUNK = 16_384


class Profiles(NamedTuple):
    """Names as the comparison reads them. `token_starts` marks where a token more likely begins than not."""

    letters: Letters
    values: NDArray[np.float32]
    token_starts: NDArray[np.int64]
    population: Population


def profiles(arrays: Arrays, letters: Letters, population: Population, workers: Workers = one_thread) -> Profiles:
    """Describe every name against a population. The workers must share this process's memory."""
    values = np.empty((len(letters.symbols), ODDS + 1), np.float32)
    found = Profiles(letters, values, np.empty_like(letters.breaks), population)
    lexicon, spelling = arrays["lexicon"], arrays["spelling"].ravel()

    def describe(out: Profiles, span: tuple[int, int]) -> None:
        _describe(out, span[0], span[1], lexicon, spelling, tokens.room(), np.zeros(ORDER + 1, np.uint64))

    list(workers(describe, found, spans(len(letters.breaks), NAMES_PER_CHUNK)))
    return found


def familiarity(described: Profiles) -> NDArray[np.float64]:
    """For each name, log2 of how much likelier it is in the population than by the lexicon alone."""
    ends = described.values[described.letters.starts[1:] - 1]
    return (ends[:, GENERAL] - ends[:, BITS]).astype(np.float64)


def uncounted(described: Profiles) -> Profiles:
    """The same names as described against no population at all."""
    values = described.values.copy()
    values[:, BITS] = values[:, GENERAL]
    values[:-1, ODDS] = np.exp2(np.diff(values[:, GENERAL]).clip(0))
    return described._replace(values=values, population=NO_ONE)


@inline
def total(values: NDArray[np.float32], column: int, row: int, length: int) -> np.float32:
    """A summed column over `length` symbols."""
    return np.float32(values[np.uint64(row + length), column] - values[np.uint64(row), column])


@vector_kernel
def _describe(
    out: Profiles,
    first: int,
    stop: int,
    lexicon: NDArray[np.uint32],
    spelling: NDArray[np.float32],
    reading: tokens.Reading,
    contexts: NDArray[np.uint64],
) -> None:
    letters, values, read = out.letters, out.values, reading.values
    table, is_counted = out.population.table, out.population.trained + out.population.listed > 0
    for name in range(first, stop):
        at = letters.starts[name]
        size = letters.starts[name + 1] - at - 1
        symbols = letters.symbols[at : at + size + 1]
        prefetch_ngrams(table, symbols)
        tokens.read(symbols, letters.breaks[name], lexicon, spelling, reading)
        bits = general = starts = given = family = word = 0.0
        last, known, token_starts = signed(START), signed(1), 0
        for i in range(size + 1):
            symbol, row = signed(symbols[i]), np.uint64(at + i)
            base = max(min(read[tokens.CHANCES, i], 1.0), LEAST_CHANCE)
            local, known = _refined(table, contexts, known, last, symbol, base) if is_counted else (base, known)
            chance, boundary = LOCAL * local + (1 - LOCAL) * base, read[tokens.BOUNDARY, i] if i < size else 1.0
            values[row, BITS], values[row, GENERAL], values[row, STARTS] = bits, general, starts
            values[row, GIVEN], values[row, FAMILY], values[row, WORD] = given, family, word
            values[row, BOUNDARY], values[row, ODDS] = boundary, 1 / chance
            bits, general, starts, last = bits - log2(chance), general - log2(base), starts + boundary, symbol
            given, family = given + read[tokens.GIVEN, i], family + read[tokens.FAMILY, i]
            word, token_starts = word + read[tokens.WORD, i], token_starts | signed(boundary > 0.5) << i
        out.token_starts[name] = token_starts


@inline
def _refined(
    table: NDArray[np.uint32], contexts: NDArray[np.uint64], known: int, last: int, symbol: int, chance: float
) -> tuple[float, int]:
    """A symbol's chance after ever longer contexts that the population knows, and the longest n-gram it now ends.

    `contexts[order]` is the row of the n-gram that ends at the last symbol, up to order `known`. It moves on.
    """
    slot = find(table, last * BASE + symbol)
    reached = SHORTEST if table[slot, OWNERS] else 1
    for order in range(SHORTEST, min(known, ORDER - 1) + 1):
        context, contexts[order] = contexts[order], slot
        slot = find(table, signed(table[context, KEY]) * BASE + symbol)
        chance = (table[slot, OWNERS] + (table[context, REST] + SMOOTHING) * chance) / (
            table[context, OWNERS] + SMOOTHING
        )
        reached += table[slot, OWNERS] > 0
    contexts[min(known + 1, ORDER)] = slot
    return max(min(chance, 1.0), LEAST_CHANCE), reached
