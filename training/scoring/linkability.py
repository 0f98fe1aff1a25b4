"""How far one person's usernames give each other away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from db.errors import MobiusError
from training.recipes import default
from training.recipes.model import Model
from training.recipes.model_file import starter
from training.scoring.disguises import backwards, unmasked
from training.scoring.typed_pairs import TypedPairs
from training.text.pairs import Pairs
from training.text.parts import Value, parts_of

MOST_USERNAMES = 50
MARGIN = 0.5  # bits above log2 of a list's length, from which `match` accepts a link. Chosen on validation identities
DISGUISE_BITS = 2.0  # the price of trying several readings of a name
NOTABLE_BITS = 4.0


@dataclass(frozen=True)
class Exposure:
    """About one stranger in `one_in` has this username. None means that it identifies nobody.

    `weight` is its evidence given the other usernames, or given itself if there are none. `weight_if_reused` is that of
    the same username on two sites.
    """

    username: str
    one_in: int | None
    weight: float
    weight_if_reused: float


@dataclass(frozen=True)
class Giveaway:
    """Two usernames, by their positions, with the weight of their likeness and the reason for it."""

    first: int
    second: int
    weight: float
    why: str


def is_picked_out(weight: float, strangers: int) -> bool:
    """Whether a link of this weight stands out when two lists of that many members are matched."""
    return weight >= math.log2(strangers) + MARGIN


def audit(model: Model, usernames: Sequence[str]) -> tuple[list[Exposure], list[Giveaway]]:
    """The exposure of each username, and every pair of them, heaviest first."""
    if len(usernames) > MOST_USERNAMES:
        raise MobiusError(f"{len(usernames):,} usernames are too many to audit. Give at most {MOST_USERNAMES}.")
    values = list(map(_usable, usernames))
    texts = [value.text for value in values]
    pairs = _giveaways(model, values) if len(values) > 1 else []
    names = [value.name for value in values]
    alone, lexicon = TypedPairs.from_lists(names, [[name] for name in names]), _with_lexicon(model)
    # The lexicon overrates a name that it does not know. The weight of reusing the name bounds that.
    bits = np.minimum(_surprise(model, names), alone.weights(lexicon) + 1).clip(1)
    one_in = [
        None if value.generic or value.serial else int(float(f"{chance:.1g}"))
        for value, chance in zip(values, 2**bits, strict=True)
    ]
    reused = weights = np.minimum(alone.weights(model), bits + MARGIN).tolist()
    if pairs:
        weights = (
            TypedPairs.from_lists(texts, [texts[:k] + texts[k + 1 :] for k in range(len(texts))])
            .weights(model)
            .tolist()
        )
    for pair in (pair for pair, is_disguised in pairs if is_disguised):
        for k in (pair.first, pair.second):
            weights[k] = max(weights[k], pair.weight)
    rows = zip(usernames, one_in, weights, reused, strict=True)
    return [Exposure(*row) for row in rows], sorted((pair for pair, _ in pairs), key=lambda pair: -pair.weight)


def _usable(username: str) -> Value:
    value = parts_of(username)
    if value.reason:
        raise MobiusError(f"{username[:100]!r} is no username ({value.reason}). Give a name or a profile's URL.")
    return value


def _with_lexicon(model: Model) -> Model:
    return model if model.recipe == "default" else starter()


def _surprise(model: Model, names: list[str]) -> NDArray[np.float32]:
    """The bits that each name takes to spell, by a default model's lexicon."""
    features = default.features(_with_lexicon(model).arrays, Pairs.from_lists(names, [[name] for name in names]))
    return features[:, default.feature_names().index("closest_shorter_bits")]


def _giveaways(model: Model, values: list[Value]) -> list[tuple[Giveaway, bool]]:
    """Each pair as it is, or undisguised if that shows more, and whether it was."""
    positions = list(combinations(range(len(values)), 2))
    plain = _scored(model, [(values[i].text, values[j].text) for i, j in positions])
    found = {(i, j): (Giveaway(i, j, *scored), False) for (i, j), scored in zip(positions, plain, strict=True)}
    readings = [((i, j), reading) for i, j in positions for reading in unmasked(values[i].name, values[j].name)]
    if readings:
        plain_pairs = [reading[:2] for _, reading in readings]
        turned = [(backwards(first), backwards(second)) for first, second in plain_pairs]
        # Either name may be the reversed one. The original is the one that surprises the lexicon less.
        is_turned = _surprise(model, [name for _, name in turned]) < _surprise(model, [name for _, name in plain_pairs])
        chosen = [
            turned[k] if is_turned[k] and "backwards" in reading.disguise else plain_pairs[k]
            for k, (_, reading) in enumerate(readings)
        ]
        for (pair, reading), (weight, why) in zip(readings, _scored(model, chosen), strict=True):
            if weight - DISGUISE_BITS > max(found[pair][0].weight, NOTABLE_BITS):
                why = f"one is written {reading.disguise}; with that undone, {why}"
                found[pair] = Giveaway(*pair, weight - DISGUISE_BITS, why), True
    return list(found.values())


def _scored(model: Model, pairs: list[tuple[str, str]]) -> list[tuple[float, str]]:
    typed = TypedPairs.from_lists([first for first, _ in pairs], [[second] for _, second in pairs])
    return list(zip(typed.weights(model).tolist(), typed.explain(model), strict=True))
