"""Fitting a default model: the starter's network, carried on with the user's own identities."""

import logging

import numpy as np
import pandas as pd

from training.recipes import Arrays, model_file
from training.recipes.default.comparing.population import OWNERS, table
from training.recipes.default.learning import examples
from training.recipes.default.learning.optimiser import BATCH, descend
from training.recipes.default.storage import LAYERS

log = logging.getLogger(__name__)
FEWEST_ROUNDS, MOST_ROUNDS, PASSES = 2, 8, 2
REHEARSED = 120_000  # identities times rounds, which bounds the memory that examples take
RATE, PULL = 3e-3, 1.0
MOST_STRETCHES = 340_000  # a table of 20 MB


def adapted(pairs: pd.DataFrame, seed: int) -> Arrays:
    """The recipe draws its own false pairs, so it reads only the true ones, which list each identity's accounts."""
    starter, rng = model_file.load(model_file.STARTER).arrays, np.random.default_rng(seed)
    accounts = pairs.loc[pairs["label"] == 1, ["identity", "site", "candidate"]]
    accounts = accounts.rename(columns={"candidate": "username"}).reset_index(drop=True)
    found: list[examples.Examples] = []
    rounds = int(np.clip(REHEARSED // accounts["identity"].nunique(), FEWEST_ROUNDS, MOST_ROUNDS))
    for number in range(rounds):
        log.info("Rehearsing: round %d of %d", number + 1, rounds)
        for job in (examples.scoring, examples.matching, examples.matching):
            aside, others = examples.set_aside(accounts, rng.uniform(0.15, 0.5), rng)
            # Now and then nothing is known beforehand, as when lists come from another population.
            found += job(starter, aside, others if rng.random() > 0.15 else others[:0], rng)
    layers = [starter[name] for name in LAYERS]
    if found:
        drawn = examples.standardised(found, starter["centre"], starter["scale"])
        layers = descend(layers, drawn, PASSES * len(drawn.labels) // BATCH, RATE, PULL, layers, rng)
    rows, owners = examples.counted(accounts)
    if len(rows) > MOST_STRETCHES:
        rows = rows[rows[:, OWNERS] > np.sort(rows[:, OWNERS])[-MOST_STRETCHES]]
    fitted = {"stretches": table(rows), "owners": np.array([owners], np.uint32)}
    return {**starter, **fitted, **dict(zip(LAYERS, layers, strict=True))}
