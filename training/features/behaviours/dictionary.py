"""Limited vocabulary (section 3.1.2): how many distinct dictionary words are substrings of a username."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import LETTERS, NO_LETTER, Bytes, Matrix, Spelling, Starts
from training.runtime.compiled import kernel

OF_NAME = {"dictionary_words": "limited vocabulary"}

Nodes = NDArray[np.uint16]
PARENT, LETTER, IS_WORD = range(3)


class Automaton(NamedTuple):
    """Finds every word in one pass over a name (Aho and Corasick). Node 0 is the empty text."""

    moves: Nodes  # [node, letter]: the longest ending of the text read so far that begins a word
    word: Nodes  # the longest word that ends the node's text, or 0
    shorter: Nodes  # the same, but never the whole text
    endings: Nodes  # [node]: how many words end the node's text, and the shortest of them


def trie(words: Iterable[str]) -> Nodes:
    """The words as rows of PARENT, LETTER and IS_WORD, one for each prefix, shortest first."""
    known = set(words)
    prefixes = {word[:length] for word in known for length in range(len(word) + 1)}
    nodes = {prefix: node for node, prefix in enumerate(sorted(prefixes, key=lambda prefix: (len(prefix), prefix)))}
    return np.array([(nodes[text[:-1]], LETTERS.index(text[-1:]), text in known) for text in nodes], np.uint16)


def is_trie(nodes: Nodes) -> bool:
    """Whether an array from elsewhere has the form that `trie` gives, on which the kernels rely."""
    if nodes.dtype != np.uint16 or nodes.shape[1:] != (3,) or not 0 < len(nodes) <= 1 << 16 or nodes[0].any():
        return False
    parents = nodes[1:, PARENT].astype(np.int64)
    ordered = np.diff(parents * NO_LETTER + nodes[1:, LETTER]) > 0
    return bool(ordered.all() and (parents < np.arange(1, len(nodes))).all() and nodes[:, LETTER].max() < NO_LETTER)


def automaton(nodes: Nodes) -> Automaton:
    """The automaton that finds the words of a trie."""
    word, shorter, fallback = np.zeros((3, len(nodes)), np.uint16)
    moves = np.zeros((len(nodes), NO_LETTER + 1), np.uint16)
    endings = np.zeros((len(nodes), 2), np.uint16)
    _link(np.array(nodes, order="C"), moves, word, shorter, endings, fallback)
    return Automaton(moves, word, shorter, endings)


def measure_names(spelling: Spelling, words: Automaton, out: Matrix, at: int) -> None:
    """Write each name's count of words to column `at`."""
    last_seen_in = np.full(len(words.word), -1, np.int32)
    visited = np.empty(len(spelling.letters), np.uint16)
    _count(spelling.letters, spelling.latin_starts, *words, last_seen_in, visited, out, at)


@kernel
def _link(nodes: Nodes, moves: Nodes, word: Nodes, shorter: Nodes, endings: Nodes, fallback: Nodes) -> None:
    child = 1
    for node in range(len(nodes)):
        shorter[node] = word[fallback[node]]
        word[node] = node if nodes[node, IS_WORD] else shorter[node]
        endings[node, 0] = endings[fallback[node], 0] + (word[node] != shorter[node])
        endings[node, 1] = endings[fallback[node], 1] or word[node]
        for letter in range(NO_LETTER):
            moves[node, letter] = moves[fallback[node], letter]
        while child < len(nodes) and nodes[child, PARENT] == node:
            fallback[child] = moves[node, nodes[child, LETTER]]
            moves[node, nodes[child, LETTER]] = child
            child += 1


@kernel
def _count(
    letters: Bytes,
    starts: Starts,
    moves: Nodes,
    word: Nodes,
    shorter: Nodes,
    endings: Nodes,
    last_seen_in: NDArray[np.int32],
    visited: Nodes,
    out: Matrix,
    at: int,
) -> None:
    # No name's moves wait for another's, so the processor fetches those of several names at once.
    for name in range(len(starts) - 1):
        node = np.uint16(0)
        for position in range(starts[name], starts[name + 1]):
            node = visited[position] = moves[node, letters[position]]
    for name in range(len(starts) - 1):
        count, repeats = 0, False
        for position in range(starts[name], starts[name + 1]):
            count += endings[visited[position], 0]
            shortest = endings[visited[position], 1]
            repeats |= (last_seen_in[shortest] == name) & (shortest != 0)
            last_seen_in[shortest] = name
        if repeats:  # where a word occurs twice, so does the shortest word that ends it; only then are they told apart
            count, mark = 0, -2 - name
            for position in range(starts[name], starts[name + 1]):
                found = word[visited[position]]
                while found:
                    count += last_seen_in[found] != mark
                    last_seen_in[found], found = mark, shorter[found]
        out[name, at] = count
