"""Typing patterns (section 3.2): which hands, fingers and rows type a username, and how far its keys lie apart.

Characters on no key, such as the space, are skipped. The same-hand and same-finger shares are taken over the keys
that have a previous key, and the distance is the straight path from each key to the next.
"""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from training.features.spelling import Bytes, Matrix, Spelling, Starts
from training.runtime.compiled import kernel

KEYBOARD = tomllib.loads(files(__package__).joinpath("keyboards.toml").read_text("utf-8"))
SHARES = ["same_hand", "same_finger", *KEYBOARD["fingers"], *(f"{row}_row" for row in KEYBOARD["rows"])]
VALUES = [*(f"{share}_share" for share in SHARES), "distance_metres"]
OF_NAME = {f"{layout}_{value}": "typing patterns" for layout in KEYBOARD["layouts"] for value in VALUES}

# A stroke is what pressing one key after another adds to a name's totals: sixteen counters of one byte each, which
# the kernel adds as two integers. They are SHARES, then whether a key was pressed at all.
PRESSED = len(SHARES)
Strokes = NDArray[np.uint64]


def measure_names(spelling: Spelling, out: Matrix, at: int) -> None:
    """Write OF_NAME from column `at` on."""
    totals = np.empty(2, np.uint64)
    for k, layout in enumerate(KEYBOARD["layouts"]):
        tables = _tables(layout)
        _type(spelling.latin, spelling.latin_starts, *tables, totals, totals.view(np.uint8), out, at + k * len(VALUES))


@cache
def _tables(layout: str) -> tuple[Bytes, Strokes, Matrix]:
    """The key of each ASCII code, 0 being none, and the stroke and the distance from each key to each other."""
    fingering = KEYBOARD["fingering"]
    places = [(row, column, int(f)) for row, fingers in enumerate(fingering) for column, f in enumerate(fingers)]
    row, column, finger = np.array(places).T
    keys = np.zeros(128, np.uint8)
    for characters in KEYBOARD["layouts"][layout].values():
        keys[list("".join(characters).encode())] = np.arange(1, len(places) + 1)

    strokes = np.zeros((len(places) + 1, len(places) + 1, 16), np.uint8)
    strokes[1:, 1:, 0] = np.equal.outer(finger < 4, finger < 4)
    strokes[1:, 1:, 1] = np.equal.outer(finger, finger)
    strokes[:, 1:, 2 : PRESSED + 1] = np.column_stack([np.eye(8)[finger], np.eye(4)[row], np.ones(len(places))])
    across = column + np.array(KEYBOARD["stagger"])[row]
    widths = np.hypot(np.subtract.outer(across, across), np.subtract.outer(row, row))
    return keys, strokes.view(np.uint64), np.pad(widths * KEYBOARD["key_width_metres"], (1, 0)).astype(np.float32)


@kernel
def _type(
    latin: Bytes,
    starts: Starts,
    keys: Bytes,
    strokes: Strokes,
    distances: Matrix,
    totals: Strokes,
    counters: Bytes,
    out: Matrix,
    at: int,
) -> None:
    for name in range(len(starts) - 1):
        previous, low, high, metres = np.uint8(0), np.uint64(0), np.uint64(0), 0.0
        for position in range(starts[name], starts[name + 1]):
            key = keys[latin[position]]
            low += strokes[previous, key, 0]
            high += strokes[previous, key, 1]
            metres += distances[previous, key]
            previous = key if key else previous
        totals[0], totals[1] = low, high
        per_key, per_move = 1 / max(counters[PRESSED], 1), 1 / max(counters[PRESSED] - 1, 1)
        for k in range(PRESSED):
            out[name, np.uint64(at + k)] = counters[k] * (per_move if k < 2 else per_key)
        out[name, at + PRESSED] = metres
