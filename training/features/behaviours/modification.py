"""Username modification (section 3.3.2): four ways to compare the candidate with each prior, on code points.

All four fill a table with a cell for each two characters. A cell depends on its neighbours, but comparisons do not
depend on each other, so the kernel fills the tables of LANES comparisons at once, each in one byte of a vector
register. Time warping costs 0 for equal characters and 1 otherwise. Normalising divides by the longer length.
"""

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import Bytes, Matrix, Points, Spelling
from training.runtime.compiled import inline, kernel
from training.text.pairs import MAX_LENGTH, Pairs

MEASURES = ("common_substring", "common_subsequence", "edit_distance", "time_warping")
OF_COMPARISON = {f"{measure}{form}": "username modification" for form in ("", "_normalised") for measure in MEASURES}

LANES = 64
# A row of the tables holds, for each character of the prior, these five runs of LANES bytes.
SUBSTRING, SUBSEQUENCE, EDITS, WARPING, RUN = (k * LANES for k in range(5))
CELL = 5 * LANES
OUT_OF_REACH = 127
Sizes = NDArray[np.uint32]


def measure_comparisons(pairs: Pairs, spelling: Spelling) -> Matrix:
    """A row of OF_COMPARISON for each entry of `pairs.priors`."""
    names = pairs.comparisons()
    starts, lengths = spelling.starts[names], np.diff(spelling.starts)[names]
    # Comparisons of like size share a batch, since a batch takes as long as its largest.
    order = np.argsort((lengths[0] * (MAX_LENGTH + 1) + lengths[1]).astype(np.uint16), kind="stable")
    above, row = np.empty((2, (MAX_LENGTH + 1) * CELL), np.uint8)
    characters = np.zeros((2, MAX_LENGTH, LANES), spelling.points.dtype)
    out = np.empty((len(order), len(OF_COMPARISON)), np.float32)
    _compare(spelling.points, starts, lengths, order, characters, above, row, out)
    return out


@inline
def _edge(row: Bytes, column: int, edits: int, warping: int) -> None:
    """A cell in which one of the two names is still empty."""
    for lane in range(LANES):
        here = column * CELL + lane
        row[np.uint64(here + SUBSTRING)] = row[np.uint64(here + SUBSEQUENCE)] = row[np.uint64(here + RUN)] = 0
        row[np.uint64(here + EDITS)], row[np.uint64(here + WARPING)] = edits, warping


@inline
def _cell(characters: Points, i: int, j: int, above: Bytes, row: Bytes) -> None:
    """The cell for character `i` of each candidate and character `j` of its prior."""
    byte, at = np.uint8, np.uint64
    for lane in range(LANES):
        left, here = j * CELL + lane, (j + 1) * CELL + lane
        same = characters[0, at(i), lane] == characters[1, at(j), lane]
        cost = byte(not same)
        run = byte(byte(above[at(left + RUN)] + 1) * same)
        substring = max(run, max(above[at(here + SUBSTRING)], row[at(left + SUBSTRING)]))
        skipped = max(above[at(here + SUBSEQUENCE)], row[at(left + SUBSEQUENCE)])
        subsequence = max(skipped, byte(above[at(left + SUBSEQUENCE)] + same))
        inserted = byte(min(above[at(here + EDITS)], row[at(left + EDITS)]) + 1)
        edits = min(inserted, byte(above[at(left + EDITS)] + cost))
        warping = byte(min(above[at(left + WARPING)], min(above[at(here + WARPING)], row[at(left + WARPING)])) + cost)
        row[at(here + RUN)], row[at(here + SUBSTRING)], row[at(here + SUBSEQUENCE)] = run, substring, subsequence
        row[at(here + EDITS)], row[at(here + WARPING)] = edits, warping


@kernel
def _compare(
    points: Points,
    starts: Sizes,
    lengths: Sizes,
    order: NDArray[np.intp],
    characters: Points,
    above: Bytes,
    row: Bytes,
    out: Matrix,
) -> None:
    for first in range(0, len(order), LANES):
        batch, width = order[first : first + LANES], 0
        for lane in range(len(batch)):
            width = max(width, lengths[1, batch[lane]])
            for side in range(2):
                start = starts[side, batch[lane]]
                for k in range(lengths[side, batch[lane]]):
                    characters[side, k, lane] = points[start + k]
        for column in range(width + 1):
            _edge(above, column, column, OUT_OF_REACH if column else 0)
        done = 0
        for i in range(MAX_LENGTH):
            _edge(row, 0, i + 1, OUT_OF_REACH)
            for j in range(width):
                _cell(characters, i, j, above, row)
            while done < len(batch) and lengths[0, batch[done]] <= i + 1:
                length = lengths[1, batch[done]]
                for measure in range(len(MEASURES)):
                    value = row[length * CELL + measure * LANES + done]
                    out[batch[done], measure] = value
                    out[batch[done], len(MEASURES) + measure] = value / max(length, i + 1)
                done += 1
            if done == len(batch):
                break
            above, row = row, above
