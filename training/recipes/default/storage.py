"""The arrays of a default model.

lexicon, spelling    the open lists' tokens, and the trigrams that spell others
stretches, owners    the hash table of n-grams common in training, and the number of owners counted
features             the names of the network's inputs
centre, scale        how each input is standardised
layer0 ... layer3    the network
starter0 ...         the network that a trained model began from, unless it was trained by release 0.1.0
"""

import numpy as np

from db.errors import MobiusError
from training.recipes import Arrays
from training.recipes.default.comparing.population import KEPT, KEY, VARIED, Population
from training.recipes.default.comparing.tokens import LEXICON_SIZE
from training.recipes.default.evidence import NAMES
from training.recipes.default.network import POOLED_LAYER, Layers
from training.text.letters import BASE

LAYERS = ("layer0", "layer1", "layer2", "layer3")
STARTER_LAYERS = ("starter0", "starter1", "starter2", "starter3")
COLUMN = {name: column for column, name in enumerate(NAMES)}


def population(arrays: Arrays) -> Population:
    """What was common in training."""
    return Population(arrays["stretches"], int(arrays["owners"][0]), 0)


def layers(arrays: Arrays, keys: tuple[str, ...] = LAYERS) -> Layers:
    """The network, made to read today's features as they come: it picks its own by name, and standardises them."""
    slopes = arrays[keys[0]][:-1] / arrays["scale"][:, None]
    first = np.zeros((len(NAMES) + 1, slopes.shape[1]), np.float32)
    first[[COLUMN[name] for name in arrays["features"].tolist()]] = slopes
    first[-1] = arrays[keys[0]][-1] - (arrays["centre"][:, None] * slopes).sum(axis=0, dtype=np.float64)
    return [first, *(arrays[key] for key in keys[1:])]


def check(arrays: Arrays) -> None:
    """Raise MobiusError unless the kernels can read the arrays safely."""

    def shape(name: str, kind: type[np.generic], *sizes: int | None) -> tuple[int, ...]:
        array = arrays.get(name)
        if array is None or array.dtype.type is not kind or array.ndim != len(sizes):
            raise MobiusError(f"its array {name} is missing or of the wrong kind.")
        if any(found == 0 or size not in (None, found) for size, found in zip(sizes, array.shape, strict=True)):
            raise MobiusError(f"its array {name} has the wrong shape.")
        if kind is np.float32 and not (np.abs(array) < 1e6).all():
            raise MobiusError(f"its array {name} holds numbers out of range.")
        return array.shape

    shape("lexicon", np.uint32, LEXICON_SIZE)
    shape("spelling", np.float32, BASE, BASE, BASE)
    shape("owners", np.uint32, 1)
    slots, _ = shape("stretches", np.uint32, None, KEPT + 1)
    table = arrays["stretches"]
    if (
        slots.bit_count() != 1
        or 2 * np.count_nonzero(table[:, KEY]) > slots
        or (table[:, KEPT] > table[:, VARIED]).any()
    ):
        raise MobiusError("its table of n-grams is inconsistent.")
    (count,) = shape("features", np.str_, None)
    if unknown := set(arrays["features"].tolist()) - set(NAMES):
        raise MobiusError(f"it needs the feature {min(unknown)[:60]!r}, which this MOBIUS lacks. Upgrade MOBIUS.")
    shape("centre", np.float32, count)
    shape("scale", np.float32, count)
    if arrays["scale"].min() < 1e-6:
        raise MobiusError("its array scale holds numbers out of range.")
    for keys in (LAYERS, STARTER_LAYERS) if STARTER_LAYERS[0] in arrays else (LAYERS,):
        width = count
        for number, key in enumerate(keys):
            inputs = 2 * width if number == POOLED_LAYER else width
            _, width = shape(key, np.float32, inputs + 1, 1 if key == keys[-1] else None)
