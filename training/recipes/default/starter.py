"""Building the starter model from invented people: `python -m training.recipes.default.starter`."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from training.recipes import Arrays, model_file
from training.recipes.default.comparing.population import NO_ONE
from training.recipes.default.evidence import NAMES
from training.recipes.default.learning import examples
from training.recipes.default.learning.optimiser import fit_network, random_layers
from training.recipes.default.learning.token_lists import lexicon
from training.recipes.default.storage import LAYERS
from training.recipes.model import Model
from training.synthetic import SCRIPTS, profiles
from training.synthetic.community import Kind

log = logging.getLogger(__name__)
KINDS: tuple[Kind, ...] = ("people", "people", "officials", "organisations")
COMMUNITIES, SMALLEST, LARGEST = 72, 1_500, 25_000
WIDTHS = (64, 16, 16)
STEPS, LEARNING_RATE, WEIGHT_DECAY = 36_000, 3e-3, 0.05


def starter(communities: int = COMMUNITIES, steps: int = STEPS, seed: int = 0) -> Model:
    """A default model that knows how usernames are made, and nothing of what is common in any one population."""
    rng, tokens = np.random.default_rng(seed), lexicon()
    found = list(_simulations(tokens, communities, seed))
    sample = np.concatenate([part.features[::10] for part in found]).astype(np.float64)
    centre, scale = sample.mean(axis=0).astype(np.float32), sample.std(axis=0).clip(0.2).astype(np.float32)
    drawn = examples.standardised(found, centre, scale)
    layers = random_layers(len(NAMES), WIDTHS, rng)
    layers = fit_network(layers, drawn, rng, steps=steps, learning_rate=LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    arrays = {
        **tokens,
        "stretches": NO_ONE.table,
        "owners": np.zeros(1, np.uint32),
        "features": np.array(NAMES),
        "centre": centre,
        "scale": scale,
        **dict(zip(LAYERS, layers, strict=True)),
    }
    return Model("default", arrays, {"seed": seed, "trained_on": {"invented_communities": communities}})


def _simulations(tokens: Arrays, communities: int, seed: int) -> Iterator[examples.Examples]:
    """Jobs for which the model was trained on no one, on the same community, on a few of it, or on another."""
    rng, foreign = np.random.default_rng(seed), _community(SMALLEST, "people", None, seed)
    for number in range(communities):
        log.info("Inventing community %d of %d", number + 1, communities)
        draw = np.random.default_rng([seed, number])
        size, kind = int(SMALLEST * (LARGEST / SMALLEST) ** draw.random() ** 1.5), KINDS[number % len(KINDS)]
        culture = SCRIPTS[number // 8 % len(SCRIPTS)] if number % 8 == 0 else None
        accounts = _community(size, kind, culture, int(draw.integers(2**31)))
        usernames = accounts.drop(columns="display_name")
        for job, fields, share in (
            (examples.scoring, usernames, rng.uniform(0.08, 0.25)),
            (examples.matching, usernames, rng.uniform(0.15, 0.6)),
            (examples.matching, usernames, rng.choice([0.01, 0.05, 0.2, 0.9])),
            (examples.matching, usernames if kind == "organisations" else accounts, rng.choice([0.02, 0.1, 0.4])),
        ):
            held_out, others = examples.hold_out(fields, share, rng)
            few, _ = examples.hold_out(others, 0.02 ** rng.random(), rng)
            trained = [others[:0], others, few, foreign][rng.choice(4, p=[0.45, 0.3, 0.1, 0.15])]
            yield from job(tokens, held_out, trained, rng)
        foreign = accounts


def _community(size: int, kind: Kind, culture: str | None, seed: int) -> pd.DataFrame:
    """Invented accounts, with display names in lower case and without symbols, as the recipe gets them."""
    accounts = profiles(size, seed, kind, culture=culture)
    plain = accounts["display_name"].str.replace(r"[~™☀-➿️🌀-🫿]|\(.*\)", "", regex=True)
    return accounts.assign(display_name=plain.str.strip().str.lower())


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model_file.STARTER.write_bytes(model_file.write(starter()))
