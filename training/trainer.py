"""Fitting a recipe to a dataset, testing the model and storing it."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from db.engine import reading, writing
from db.errors import MobiusError
from db.stores import model_store, promotions
from db.stores.model_store import Stored
from labeling.datasets import frozen
from labeling.datasets.frozen import Dataset
from labeling.datasets.overlap import account_ids
from labeling.identities import tombstones
from training import recipes
from training.evaluation.metrics import card_metrics
from training.recipes import model_file
from training.recipes.model import Model, fit
from training.scoring.pair_tables import weigh

log = logging.getLogger(__name__)
MIN_IDENTITIES = 10


@dataclass(frozen=True)
class Fitted:
    """A tested model that is ready to be stored."""

    model: Model
    file: bytes
    dataset: str
    accounts: NDArray[np.int64]

    def store(self, connection: sa.Connection, origin: str) -> int:
        """Add the model to the store, and return its id."""
        return model_store.add(
            connection,
            self.file,
            recipe=self.model.recipe,
            card=self.model.card,
            origin=origin,
            dataset=self.dataset,
            accounts=self.accounts,
        )


def train(engine: sa.Engine, name: str, recipe: str) -> tuple[Stored, int | None]:
    """Fit, test and store a model of the named dataset.

    Returns it, and the id of the model that is then current, or None if the starter is still in use.
    """
    recipes.recipe(recipe)
    while True:
        with reading(engine) as connection:
            dataset, forgotten = frozen.read(connection, name), tombstones.count(connection)
        fitted = fit_and_test(dataset, recipe)
        with writing(engine) as connection:
            if tombstones.count(connection) == forgotten:
                model = model_store.get(connection, fitted.store(connection, "train"))
                promotions.promote_if_first(connection, model)
                current = model_store.current(connection)
                return model, current.id if current else None
        log.warning("Accounts were forgotten while the model was being fitted. Fitting it again without them.")


def fit_and_test(dataset: Dataset, recipe: str) -> Fitted:
    """A model of the dataset's training side, whose card holds its results on the test side and the starter's."""
    training, test = (dataset.pairs[dataset.pairs["side"] == side].reset_index(drop=True) for side in ("train", "test"))
    identities = int(training["identity"].nunique())
    if identities < MIN_IDENTITIES:
        raise MobiusError(
            f"The dataset {dataset.name} has {identities} identities to train on, and a model needs {MIN_IDENTITIES}. "
            "Import or crawl more links, and build a new dataset."
        )
    log.info("Fitting the %s recipe to %s pairs", recipe, f"{len(training):,}")
    card = {
        "dataset": {
            "name": dataset.name,
            "digest": dataset.digest,
            "seed": dataset.seed,
            "selection": dataset.selection.as_json() if dataset.selection else None,
        },
        "trained_on": {"identities": identities, "pairs": len(training)},
    }
    model = fit(recipe, training, dataset.seed, card)
    if len(test):
        log.info("Testing on %s pairs", f"{len(test):,}")
        tested = {"test": model, "starter": model_file.starter()}
        model = replace(
            model, card={**model.card, **{key: card_metrics(test, weigh(m, test)) for key, m in tested.items()}}
        )
    file = model_file.write(model)
    # Read back, so that nothing is stored that could not be used.
    return Fitted(model_file.read(file, "The fitted model"), file, dataset.name, account_ids(training))
