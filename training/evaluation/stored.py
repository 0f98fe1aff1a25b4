"""Evaluating the chosen model on a stored dataset, and saying what is known of their overlap."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from db.engine import open_database, reading
from db.errors import MobiusError
from db.stores import model_store
from labeling.datasets import frozen
from training.evaluation.evaluate import evaluate
from training.evaluation.other_methods import OtherMethod
from training.evaluation.results import Results
from training.evaluation.tasks import sides
from training.store.model_choice import STARTER, Chosen, choose
from training.store.unseen import unseen_pairs


def evaluate_stored(
    database: str, choice: str | None, name: str | None, seed: int, others: Sequence[OtherMethod], mistakes: int
) -> Results:
    """The evaluation on the dataset of that name. Without one: on the model's own, or else the newest."""
    with open_database(database) as engine:
        chosen = choose(database, choice)
        dataset = frozen.load(engine, name or _usual_dataset(engine, chosen))
        if chosen.id is not None:
            unseen = unseen_pairs(engine, [chosen.id], dataset.pairs)
        else:  # the starter has seen no real identity, and a file does not say which it has seen
            unseen = sides(dataset)[1] if choice in (None, STARTER) else None
    results = evaluate(chosen.model, dataset, unseen, seed=seed, others=others, mistakes=mistakes)
    about = {"model": chosen.name, "recipe": chosen.model.recipe, **results.about}
    return replace(results, about=about)


def _usual_dataset(engine: sa.Engine, chosen: Chosen) -> str:
    with reading(engine) as connection:
        names = [summary["name"] for summary in frozen.summaries(connection)]
        own = None if chosen.id is None else model_store.get(connection, chosen.id).dataset
    if not names:
        raise MobiusError("There is no dataset to evaluate on. Make one with: mobius dataset build NAME")
    return str(own if own in names else names[-1])
