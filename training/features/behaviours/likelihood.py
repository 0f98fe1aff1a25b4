"""Observation likelihood (section 3.3.2): the candidate under a modified Kneser-Ney 6-gram model of its priors.

A few names cannot estimate discounts, so they are fixed: 0.5, 1 and 1.5 for a count of one, two and more. Lower orders
use continuation counts, and the lowest falls back on an even chance for each symbol. The feature is the natural
logarithm of the probability of the candidate's transliteration, followed by the end symbol.
"""

import math

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import LETTERS, Bytes, Matrix, Spelling, Starts
from training.runtime.compiled import inline, kernel
from training.text.pairs import Pairs

OF_PAIR = {"kneser_ney_log_likelihood": "observation likelihood"}

ORDER = 6
ALPHABET = LETTERS + "0123456789._-"
OTHER, END = len(ALPHABET), len(ALPHABET) + 1
SYMBOLS = END + 1
SYMBOL_OF = np.array([ALPHABET.index(c) if c in ALPHABET else OTHER for c in map(chr, range(128))], np.uint8)

# The priors' n-grams are the nodes of a trie. Node 0 stands for any text that they lack, node 1 for the empty text, and
# nodes 2 to 6 for the start symbol repeated one to five times. For each node, `tallies` holds its own COUNT, and as a
# context the TOTAL count of what follows it and the HALVES of a count that discounting takes from that total.
COUNT, TOTAL, HALVES = range(3)
FIRST_FREE = ORDER + 1
Nodes = NDArray[np.uint32]


def measure_pairs(pairs: Pairs, spelling: Spelling, out: Matrix, at: int) -> None:
    """Write each pair's log-likelihood to column `at`."""
    symbols = np.diff(spelling.latin_starts)[pairs.priors] + 1
    room = FIRST_FREE + ORDER * int(np.add.reduceat(symbols, pairs.starts[:-1]).max())
    trie = np.zeros(room * SYMBOLS, np.uint32), np.zeros(room, np.uint32), np.zeros(room * 4, np.uint32)
    contexts = np.empty(ORDER + 1, np.uint32)
    _score(
        spelling.latin, spelling.latin_starts, pairs.candidates, pairs.starts, pairs.priors, *trie, contexts, out, at
    )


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
        smoothed = (2 * count - min(count, 3) + tallies[at(4 * context + HALVES)] * chance) * (0.5 / max(total, 1))
        chance = smoothed if total else chance
        context, contexts[length + 1] = contexts[length + 1], node
    return chance


@inline
def _begin(contexts: Nodes) -> None:
    for length in range(ORDER):
        contexts[length] = length + 1


@kernel
def _score(
    latin: Bytes,
    starts: Starts,
    candidates: NDArray[np.int32],
    firsts: NDArray[np.int64],
    priors: NDArray[np.int32],
    children: Nodes,
    slots: Nodes,
    tallies: Nodes,
    contexts: Nodes,
    out: Matrix,
    at: int,
) -> None:
    for pair in range(len(candidates)):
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
            product *= _chance(SYMBOL_OF[latin[position]] if position < stop else END, contexts, children, tallies)
            if product < 1e-200:
                logarithm, product = logarithm + math.log(product), 1.0
        out[pair, at] = logarithm + math.log(product)

        for node in range(FIRST_FREE, free):
            children[slots[node]] = 0
        for k in range(4 * free):
            tallies[k] = 0
