"""Fitting a default model: the starter's network, carried on with the user's own identities."""

import logging

import numpy as np
import pandas as pd

from training.recipes import Arrays, model_file
from training.recipes.default.comparing.population import OWNERS, table
from training.recipes.default.learning import examples
from training.recipes.default.learning.optimiser import BATCH, fit_network
from training.recipes.default.storage import LAYERS, STARTER_LAYERS

log = logging.getLogger(__name__)
FEWEST_ROUNDS, MOST_ROUNDS, PASSES = 2, 8, 2
MOST_SIMULATED = 120_000  # identities times rounds, which bounds the memory that examples take
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 1.0
MOST_NGRAMS = 340_000  # a table of 20 MB


def adapted(pairs: pd.DataFrame, seed: int) -> Arrays:
    """The recipe draws its own false pairs, so it reads only the true ones, which list each identity's accounts."""
    starter, rng = model_file.starter().arrays, np.random.default_rng(seed)
    accounts = pairs.loc[pairs["label"] == 1, ["identity", "site", "candidate"]]
    accounts = accounts.rename(columns={"candidate": "username"}).reset_index(drop=True)
    found: list[examples.Examples] = []
    rounds = int(np.clip(MOST_SIMULATED // accounts["identity"].nunique(), FEWEST_ROUNDS, MOST_ROUNDS))
    for number in range(rounds):
        log.info("Drawing examples: round %d of %d", number + 1, rounds)
        for job in (examples.scoring, examples.matching, examples.matching):
            held_out, others = examples.hold_out(accounts, rng.uniform(0.15, 0.5), rng)
            # Now and then nothing is known beforehand, as when lists come from another population.
            found += job(starter, held_out, others if rng.random() > 0.15 else others[:0], rng)
    layers = start = [starter[name] for name in LAYERS]
    if found:
        drawn = examples.standardised(found, starter["centre"], starter["scale"])
        steps = PASSES * len(drawn.labels) // BATCH
        layers = fit_network(
            layers, drawn, rng, steps=steps, learning_rate=LEARNING_RATE, weight_decay=WEIGHT_DECAY, anchored=True
        )
    rows, owners = examples.counted(accounts)
    if len(rows) > MOST_NGRAMS:
        rows = rows[rows[:, OWNERS] > np.sort(rows[:, OWNERS])[-MOST_NGRAMS]]
    fitted = {"stretches": table(rows), "owners": np.array([owners], np.uint32)}
    return {**starter, **fitted, **dict(zip(LAYERS + STARTER_LAYERS, layers + start, strict=True))}
