"""Building the starter model from invented people: `python -m training.recipes.default.starter`."""

import logging
from collections.abc import Iterator

import numpy as np

from training.recipes import Arrays, model_file
from training.recipes.default.comparing.population import KEPT, table
from training.recipes.default.evidence import NAMES
from training.recipes.default.learning import examples
from training.recipes.default.learning.optimiser import descend, random_layers
from training.recipes.default.learning.token_lists import lexicon
from training.recipes.default.storage import LAYERS
from training.recipes.model import Model
from training.synthetic import people
from training.synthetic.community import Kind

log = logging.getLogger(__name__)
KINDS: tuple[Kind, ...] = ("people", "people", "officials", "organisations")
COMMUNITIES, SMALLEST, LARGEST = 120, 1_500, 25_000
WIDTHS = (64, 16, 16)
STEPS, RATE, PULL = 14_000, 3e-3, 0.05


def starter(communities: int = COMMUNITIES, steps: int = STEPS, seed: int = 0) -> Model:
    """A default model that knows how usernames are made, and nothing of what is common in any one population."""
    rng, tokens = np.random.default_rng(seed), lexicon()
    found = list(_rehearsals(tokens, communities, rng))
    sample = np.concatenate([part.features[::10] for part in found]).astype(np.float64)
    centre, scale = sample.mean(axis=0).astype(np.float32), sample.std(axis=0).clip(0.2).astype(np.float32)
    drawn = examples.standardised(found, centre, scale)
    layers = descend(random_layers(len(NAMES), WIDTHS, rng), drawn, steps, RATE, PULL, None, rng)
    arrays = {
        **tokens,
        "stretches": table(np.zeros((0, KEPT + 1), np.uint32)),
        "owners": np.zeros(1, np.uint32),
        "features": np.array(NAMES),
        "centre": centre,
        "scale": scale,
        **dict(zip(LAYERS, layers, strict=True)),
    }
    return Model("default", arrays, {"seed": seed, "trained_on": {"invented_communities": communities}})


def _rehearsals(tokens: Arrays, communities: int, rng: np.random.Generator) -> Iterator[examples.Examples]:
    """Episodes in which the model was trained on no one, on the same community, on a few of it, or on another."""
    foreign = people(SMALLEST, int(rng.integers(2**31)))
    for number in range(communities):
        log.info("Inventing community %d of %d", number + 1, communities)
        size = int(SMALLEST * (LARGEST / SMALLEST) ** rng.random() ** 1.5)
        accounts = people(size, int(rng.integers(2**31)), KINDS[number % len(KINDS)])
        shares = rng.uniform(0.08, 0.25), rng.uniform(0.15, 0.5), rng.choice([0.01, 0.05, 0.2, 0.9])
        for job, share in zip((examples.scoring, examples.matching, examples.matching), shares, strict=True):
            aside, others = examples.set_aside(accounts, share, rng)
            few, _ = examples.set_aside(others, 0.02 ** rng.random(), rng)
            trained = [others[:0], others, few, foreign][rng.choice(4, p=[0.35, 0.35, 0.15, 0.15])]
            yield from job(tokens, aside, trained, rng)
        foreign = accounts


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model_file.STARTER.write_bytes(model_file.write(starter()))
