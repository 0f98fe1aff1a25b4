"""What is worked out once for each name: how surprising each symbol is, and where its tokens lie."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.compiled import bare_kernel
from training.letters import BASE, START, Letters
from training.recipes import Arrays
from training.recipes.default import tokens
from training.recipes.default.arithmetic import log2
from training.recipes.default.population import ORDER, OWNERS, REST, SHORTEST, Population, find
from training.workers import Workers, one_thread, spans

# Columns of `Profiles.values`, which has a row for each symbol and for each name's end. The first six are sums over
# the symbols before the row: bits of surprise (blended, by the lexicon, by the population), and symbols of each kind.
BITS, GENERAL, LOCAL, GIVEN, FAMILY, WORD, BOUNDARY, ODDS = range(8)
DOUBT = 4.0  # owners' worth of trust in the shorter context
NAMES_PER_CHUNK = 16_384


class Profiles(NamedTuple):
    """Names as the comparison reads them. BOUNDARY is the chance that a token starts at a symbol; ODDS is 1 / P(symbol)."""

    letters: Letters
    values: NDArray[np.float32]
    population: Population


def profiles(arrays: Arrays, letters: Letters, population: Population, workers: Workers = one_thread) -> Profiles:
    """Describe every name against a population. The workers must share this process's memory."""
    out = Profiles(letters, np.empty((len(letters.symbols), 8), np.float32), population)
    count = len(letters.breaks)

    def describe(_: None, span: tuple[int, int]) -> None:
        _describe(
            out,
            span[0],
            span[1],
            arrays["lexicon"],
            arrays["spelling"].ravel(),
            tokens.room(),
            np.zeros((2, ORDER + 1), np.int64),
        )

    list(workers(describe, None, spans(count, NAMES_PER_CHUNK)))
    return out


@bare_kernel
def _describe(
    out: Profiles,
    first: int,
    stop: int,
    lexicon: NDArray[np.uint32],
    spelling: NDArray[np.float32],
    reading: tokens.Reading,
    contexts: NDArray[np.int64],
) -> None:
    letters, values, table, read = out.letters, out.values, out.population.table, reading.values
    for name in range(first, stop):
        at = letters.starts[name]
        size = letters.starts[name + 1] - at - 1
        tokens.read(letters.symbols[at : at + size], letters.breaks[name], lexicon, spelling, reading)
        bits = general = local = given = family = word = 0.0
        context = np.uint64(0)
        last, known = START, 0  # the stretches that end at the last symbol are in the table up to order `known`
        for i in range(size + 1):
            symbol, row = np.int64(letters.symbols[at + i]), np.uint64(at + i)
            chance = prior = max(min(read[tokens.CHANCES, i], 1.0), 1e-5)
            key, reached = last * BASE + symbol, 0
            for order in range(SHORTEST, min(ORDER, max(known + 1, SHORTEST)) + 1):
                slot = find(table, key)
                owners = np.int64(table[slot, OWNERS])
                if order > SHORTEST:
                    chance = (owners + (table[context, REST] + DOUBT) * chance) / (table[context, OWNERS] + DOUBT)
                key, context = contexts[0, order] * BASE + symbol, np.uint64(contexts[1, order])
                contexts[0, order], contexts[1, order] = table[slot, 0], slot
                reached = order if owners else reached
            last, known = symbol, reached
            chance = max(min(chance, 1.0), 1e-5)
            blend = 0.7 * chance + 0.3 * prior
            values[row, BITS], values[row, GENERAL], values[row, LOCAL] = bits, general, local
            values[row, GIVEN], values[row, FAMILY], values[row, WORD] = given, family, word
            values[row, BOUNDARY], values[row, ODDS] = read[tokens.BOUNDARY, i] if i < size else 1, 1 / blend
            bits, general, local = bits - log2(blend), general - log2(prior), local - log2(chance)
            given, family, word = (
                given + read[tokens.GIVEN, i],
                family + read[tokens.FAMILY, i],
                word + read[tokens.WORD, i],
            )
