"""Fitting the combiner to invented member lists: `python -m training.matching.evidence.fitting`.

It learns from the pairs that blocking finds. False ones are weighted so that every list has the same base rate, which
is then taken out of the network's log odds. What remains is a likelihood ratio.
"""

import logging
import math
import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from training.matching.blocking import distinct_pairs, similar_entries
from training.matching.evidence import combiner
from training.matching.evidence.agreement import compare
from training.matching.evidence.members import Evidence
from training.matching.evidence.weighing import value_weights
from training.matching.fields import read_fields
from training.matching.records import FIELDS, Records
from training.recipes import model_file
from training.recipes.model import Model
from training.runtime.workers import threads
from training.synthetic.community import Kind
from training.synthetic.member_lists import member_rows

log = logging.getLogger(__name__)
Examples = tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.float64]]
BASE_RATE_BITS = 13
COMMUNITIES, WIDTHS, EPOCHS = 56, (48, 16), 24
KINDS: tuple[Kind | None, ...] = ("people", "people", None, "people", "officials")
U, N, E = FIELDS
LAYOUTS = [([U, N], [U, N])] * 3 + [([N], [U])] * 2 + [([U, N], [U]), ([N], [N]), ([N], [U, N]), ([N, E], [N, E])]
LAYOUTS += [([U, N, E], [U, N, E]), ([N, E], [U, N]), ([N], [E])]


def fitted_layers(examples: list[Examples], seed: int = 0) -> list[NDArray[np.float32]]:
    """The layers of a network whose output is a weight in bits."""
    features, labels, sample_weights = map(np.concatenate, zip(*examples, strict=True))
    network = MLPClassifier(WIDTHS, alpha=0.01, batch_size=1024, max_iter=EPOCHS, random_state=seed, warm_start=True)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in (4e-3, 1e-3, 2e-4):
            network.set_params(learning_rate_init=rate, max_iter=EPOCHS // 3).fit(features, labels, sample_weights)
    layers = [np.vstack(layer).astype(np.float32) for layer in zip(network.coefs_, network.intercepts_, strict=True)]
    layers[-1] /= math.log(2)
    layers[-1][-1] += BASE_RATE_BITS
    return layers


def invented_examples(model: Model, seed: int) -> list[Examples]:
    """From one community, in two layouts."""
    rng = np.random.default_rng(seed)
    rows = member_rows(int(400 * 20 ** rng.random() ** 0.7), seed, KINDS[seed % len(KINDS)], native=seed % 9 == 8)
    # In some communities, the second list's members hold all their further accounts, as merged persons do.
    rows = rows.assign(list=rows["list"].clip(upper=1)) if seed % 4 == 3 else rows[rows["list"] < 2]
    rows = rows[(rows["identity"] + rows["list"]) % 5 != 0]
    return [examples(model, rows, LAYOUTS[(2 * seed + k) * 5 % len(LAYOUTS)], rng) for k in (0, 1)]


def examples(
    model: Model, rows: pd.DataFrame, layout: tuple[list[str], list[str]], rng: np.random.Generator
) -> Examples:
    """The features, labels and sample weights of pairs from lists 0 and 1, each of which shows some of its fields."""
    member, keys = pd.factorize(rows["identity"] * 2 + rows["list"])
    values = pd.concat(
        pd.DataFrame({"member": member, "field": field, "value": rows[field]})[rows["list"] == side]
        for side, shown in enumerate(layout)
        for field in shown
    )
    fields = read_fields(Records(keys.to_numpy() % 2, values[rng.random(len(values)) > 0.02]), sort_lists=False)
    identities, evidence = keys.to_numpy()[fields.labels] // 2, Evidence.of(model, fields, True)
    one, other = similar_entries(fields, True, threads)
    first, second = distinct_pairs(fields.member[one], fields.member[other])
    true, likeness = identities[first] == identities[second], np.zeros(len(first))
    pair = np.searchsorted(
        first.astype(np.int64) << 32 | second, fields.member[one].astype(np.int64) << 32 | fields.member[other]
    )
    np.maximum.at(likeness, pair, value_weights(evidence, fields.value[one], fields.value[other], threads))
    # Faint look-alikes are many and teach little: keep a few, and let each stand for the rest.
    chance = np.where(true, 1, np.exp2((likeness - 9) / 2).clip(0.05, 1))
    kept, partners = rng.random(len(true)) < chance, len(identities) - len(set(identities))
    false_weight = partners * 2**BASE_RATE_BITS / fields.sizes.prod()
    first, second = first[kept], second[kept]
    features = combiner.inputs(evidence, first, second, compare(evidence, first, second))
    return features, true[kept], (np.where(true, 1, false_weight) / chance)[kept]


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    starter = model_file.starter()
    drawn = [some for seed in range(COMMUNITIES) for some in invented_examples(starter, seed)]
    np.savez(combiner.FILE, *fitted_layers(drawn))
