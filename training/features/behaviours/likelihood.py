"""Observation likelihood (section 3.3.2): the candidate under a modified Kneser-Ney 6-gram model of its priors.

A few names cannot estimate discounts, so they are fixed: 0.5, 1 and 1.5 for a count of one, two and more. Lower orders
use continuation counts, and the lowest falls back on an even chance for each symbol. The feature is the natural
logarithm of the probability of the candidate's transliteration, followed by the end symbol.
"""

import math

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import LETTERS, Bytes, Matrix, Spelling, Starts
from training.runtime.arithmetic import ones
from training.runtime.compiled import inline, kernel
from training.text.pairs import Pairs

OF_PAIR = {"kneser_ney_log_likelihood": "observation likelihood"}

ORDER = 6
ALPHABET = LETTERS + "0123456789._-"
OTHER, END = len(ALPHABET), len(ALPHABET) + 1
SYMBOLS = END + 1
SYMBOL_OF = np.array([ALPHABET.index(c) if c in ALPHABET else OTHER for c in map(chr, range(128))], np.uint8)
MOST_BITS = 63

# Longer priors' n-grams are the nodes of a trie. Node 0 stands for any text that they lack, node 1 for the empty text,
# and nodes 2 to 6 for the start symbol repeated one to five times. For each node, `tallies` holds its own COUNT, and as
# a context the TOTAL count of what follows it and the HALVES of a count that discounting takes from that total.
COUNT, TOTAL, HALVES = range(3)
FIRST_FREE = ORDER + 1
Nodes = NDArray[np.uint32]
Numbers = NDArray[np.int64]
Names = NDArray[np.int32]


def measure_pairs(pairs: Pairs, spelling: Spelling, out: Matrix, at: int) -> None:
    """Write each pair's log-likelihood to column `at`.

    Most pairs' priors have so few symbols that n-grams can be counted in bit masks, which is the quicker by far.
    """
    sizes = np.add.reduceat(np.diff(spelling.latin_starts)[pairs.priors] + 1, pairs.starts[:-1])
    arrays = spelling.latin, spelling.latin_starts, pairs.candidates, pairs.starts, pairs.priors
    _by_masks(np.flatnonzero(sizes <= MOST_BITS), *arrays, np.zeros(SYMBOLS, np.int64), out, at)
    if (longest := int(sizes.max())) > MOST_BITS:
        room = FIRST_FREE + ORDER * longest
        trie = np.zeros(room * SYMBOLS, np.uint32), np.zeros(room, np.uint32), np.zeros(room * 4, np.uint32)
        _by_trie(np.flatnonzero(sizes > MOST_BITS), *arrays, *trie, np.empty(ORDER + 1, np.uint32), out, at)


@inline
def _smoothed(lower: float, count: int, total: int, halves: int) -> float:
    """An n-gram's discounted share of its context's total, and what was taken spread by the lower order's chance."""
    return (2 * count - min(count, 3) + halves * lower) * (0.5 / max(total, 1)) if total else lower


@inline
def _times(logarithm: float, product: float, chance: float) -> tuple[float, float]:
    """A running product, which moves into the logarithm before it could underflow."""
    product *= chance
    return (logarithm + math.log(product), 1.0) if product < 1e-200 else (logarithm, product)


@inline
def _excess(bit: int, same: int, counted: int) -> int:
    """The bit, if three earlier positions count for the same n-gram, so that this one adds nothing to its discount."""
    return bit if ones(same & counted) >= 3 else 0


@inline
def _raised(lower: float, counted: int, excess: int, symbol: int) -> float:
    """The chance at one order, from the positions that count and have the context."""
    return _smoothed(lower, ones(counted & symbol), ones(counted), ones(counted & ~excess))


@kernel
def _by_masks(
    rows: Numbers,
    latin: Bytes,
    starts: Starts,
    candidates: Names,
    firsts: Numbers,
    priors: Names,
    holding: Numbers,
    out: Matrix,
    at: int,
) -> None:
    """A bit stands for a position in the priors, and `holding` marks those of each symbol.

    For each order n, `cn` marks the positions that follow the last n symbols, `gn` those that end the present n-gram,
    `wn` those that count, and `xn` the excess. A position counts unless an earlier one ends the same longer n-gram,
    which gives the continuation counts.
    """
    for pair in rows:
        w1 = w2 = w3 = w4 = w5 = x1 = x2 = x3 = x4 = x5 = x6 = 0
        bit, beginnings = 1, 0
        for k in range(firsts[pair], firsts[pair + 1]):
            c1 = c2 = c3 = c4 = c5 = beginnings = beginnings | bit
            stop = starts[priors[k] + 1]
            for position in range(starts[priors[k]], stop + np.uint32(1)):
                symbol = SYMBOL_OF[latin[position]] if position < stop else END
                g1 = holding[symbol]
                g2, g3, g4, g5, g6 = c1 & g1, c2 & g1, c3 & g1, c4 & g1, c5 & g1
                x1 |= _excess(bit, g1, w1)
                if ones(g2) >= 3:
                    x2, x3, x4 = x2 | _excess(bit, g2, w2), x3 | _excess(bit, g3, w3), x4 | _excess(bit, g4, w4)
                    x5, x6 = x5 | _excess(bit, g5, w5), x6 | _excess(bit, g6, -1)
                w1, w2, w3 = w1 | bit * (not g2), w2 | bit * (not g3), w3 | bit * (not g4)
                w4, w5 = w4 | bit * (not g5), w5 | bit * (not g6)
                c1, c2, c3, c4, c5 = g1 << 1, g2 << 1, g3 << 1, g4 << 1, g5 << 1
                holding[symbol], bit = g1 | bit, bit << 1

        c1 = c2 = c3 = c4 = c5 = beginnings
        stop, logarithm, product = starts[candidates[pair] + 1], 0.0, 1.0
        for position in range(starts[candidates[pair]], stop + np.uint32(1)):
            g1 = holding[SYMBOL_OF[latin[position]] if position < stop else END]
            chance = _raised(_raised(1 / SYMBOLS, w1, x1, g1), c1 & w2, x2, g1)
            if c2:
                chance = _raised(_raised(chance, c2 & w3, x3, g1), c3 & w4, x4, g1)
                chance = _raised(_raised(chance, c4 & w5, x5, g1), c5, x6, g1)
            logarithm, product = _times(logarithm, product, chance)
            c1, c2, c3, c4, c5 = g1 << 1, (c1 & g1) << 1, (c2 & g1) << 1, (c3 & g1) << 1, (c4 & g1) << 1
        out[pair, at] = logarithm + math.log(product)
        for symbol in range(SYMBOLS):
            holding[symbol] = 0


@inline
def _learn(symbol: int, contexts: Nodes, children: Nodes, slots: Nodes, tallies: Nodes, free: int) -> int:
    """Count the n-grams that end in this symbol, longest first, and return the next free node."""
    at, counted = np.uint64, 1
    for step in range(ORDER):
        context = contexts[ORDER - 1 - step]
        slot = at(context * SYMBOLS + symbol)
        is_new = children[slot] == 0
        node = free if is_new else children[slot]
        children[slot], slots[at(free)], contexts[ORDER - step] = node, slot, node
        count = tallies[at(4 * node + COUNT)] + counted
        tallies[at(4 * node + COUNT)] = count
        tallies[at(4 * context + TOTAL)] += counted
        tallies[at(4 * context + HALVES)] += counted & (count <= 3)
        counted = int(is_new)  # a shorter n-gram counts the distinct ones that it continues
        free += is_new
    return free


@inline
def _chance(symbol: int, contexts: Nodes, children: Nodes, tallies: Nodes) -> float:
    """The probability of this symbol after the contexts, which then move on by it."""
    at, chance, context = np.uint64, 1 / SYMBOLS, contexts[0]
    for length in range(ORDER):
        node = children[at(context * SYMBOLS + symbol)]
        count, total = tallies[at(4 * node + COUNT)], tallies[at(4 * context + TOTAL)]
        chance = _smoothed(chance, count, total, tallies[at(4 * context + HALVES)])
        context, contexts[length + 1] = contexts[length + 1], node
    return chance


@inline
def _begin(contexts: Nodes) -> None:
    for length in range(ORDER):
        contexts[length] = length + 1


@kernel
def _by_trie(
    rows: Numbers,
    latin: Bytes,
    starts: Starts,
    candidates: Names,
    firsts: Numbers,
    priors: Names,
    children: Nodes,
    slots: Nodes,
    tallies: Nodes,
    contexts: Nodes,
    out: Matrix,
    at: int,
) -> None:
    for pair in rows:
        free = FIRST_FREE
        for k in range(firsts[pair], firsts[pair + 1]):
            _begin(contexts)
            stop = starts[priors[k] + 1]
            for position in range(starts[priors[k]], stop + 1):
                symbol = SYMBOL_OF[latin[position]] if position < stop else END
                free = _learn(symbol, contexts, children, slots, tallies, free)

        _begin(contexts)
        stop, logarithm, product = starts[candidates[pair] + 1], 0.0, 1.0
        for position in range(starts[candidates[pair]], stop + 1):
            symbol = SYMBOL_OF[latin[position]] if position < stop else END
            logarithm, product = _times(logarithm, product, _chance(symbol, contexts, children, tallies))
        out[pair, at] = logarithm + math.log(product)

        for node in range(FIRST_FREE, free):
            children[slots[node]] = 0
        for k in range(4 * free):
            tallies[k] = 0
