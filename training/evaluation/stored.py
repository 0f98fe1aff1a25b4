"""Evaluating on a stored dataset: which models and recipes take part, under what names, and what they have seen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from db.engine import open_database, reading
from db.errors import MobiusError
from db.stores import model_store
from labeling.datasets import frozen
from labeling.datasets.frozen import Dataset
from labeling.datasets.overlap import members
from training import recipes as known_recipes
from training.evaluation.evaluate import check_names, evaluate
from training.evaluation.findings import Results, method_name
from training.evaluation.methods.classifiers import Method, of_model, of_recipe
from training.evaluation.methods.outside import OutsideScores
from training.evaluation.splits import site_pair
from training.store.model_choice import STARTER, Chosen, choose


def evaluate_stored(
    database: str,
    name: str | None,
    models: Sequence[Chosen],
    recipes: Sequence[str],
    own: Mapping[str, Method],
    outside: Sequence[OutsideScores],
    *,
    sites: str | Sequence[str] | None,
    folds: int | None,
    seed: int,
    mistakes: int,
) -> Results:
    """The evaluation on the dataset of that name. Without one: on the first model's own, or else the newest.

    With neither models nor recipes it tests the current model, or on folds that model's recipe.
    """
    for recipe in recipes:
        known_recipes.recipe(recipe)
    with open_database(database) as engine:
        first = models[0] if models else choose(database)
        if not models and not recipes:
            models, recipes = ([], [first.model.recipe]) if folds else ([first], [])
        dataset = frozen.load(engine, name or _usual_dataset(engine, first))
        starter = choose(None, STARTER).name
        seen = [(chosen.name, _seen(engine, chosen, dataset, folds)) for chosen in models if chosen.name != starter]

    methods, described = {}, {}
    in_use = [*(chosen.model.recipe for chosen in models if chosen.name != starter), *set(recipes)]
    for number, chosen in enumerate(models, 1):
        which = "starter" if chosen.name == starter else f"model {chosen.id}" if chosen.id else f"file {number}"
        is_plain = chosen.name != starter and in_use.count(chosen.model.recipe) == 1
        row = method_name(chosen.model.recipe) + ("" if is_plain else f" ({which})")
        methods[row], described[row] = of_model(chosen.model), chosen.name
    for recipe in recipes:
        methods[method_name(recipe)] = of_recipe(recipe)
        described[method_name(recipe)] = f"the {recipe} recipe, fitted to the training side"
    check_names([*methods, *own])

    accounts = np.concatenate([np.empty(0, np.int64), *(ids for _, ids in seen if ids is not None)])
    results = evaluate(
        dataset,
        {**methods, **own},
        outside,
        seen_accounts=accounts,
        sites=site_pair(dataset, sites),
        folds=folds,
        seed=seed,
        mistakes=mistakes,
    )
    recipe = first.model.recipe if models else recipes[0]
    about: dict[str, Any] = {"model": next(iter(described.values())), "recipe": recipe}
    about |= {"models": described, **results.about}
    for model in (model for model, ids in seen if ids is None):
        about["overlap"]["known"] = False
        about["notes"].append(
            f"The overlap is unknown: {model} may have been trained on test identities, which would flatter it."
        )
    return replace(results, about=about)


def _seen(engine: sa.Engine, chosen: Chosen, dataset: Dataset, folds: int | None) -> NDArray[np.int64] | None:
    """Every account of the identities that hold one that the model was trained on. A file does not say which."""
    with reading(engine) as connection:
        trained_on = None if chosen.id is None else model_store.accounts_of(connection, chosen.id)
    if trained_on is None:
        return None
    accounts = members(dataset.pairs)
    seen = accounts["identity"].isin(accounts["identity"][accounts["id"].isin(trained_on)])
    if folds and seen.mean() > 0.5:
        raise MobiusError(
            f"Model {chosen.id} was trained on most of dataset {dataset.name}, and folds test all of it. "
            f"Give its recipe, {chosen.model.recipe}, in its place: a recipe is fitted anew for each fold."
        )
    return accounts["id"][seen].to_numpy(np.int64)


def _usual_dataset(engine: sa.Engine, chosen: Chosen) -> str:
    with reading(engine) as connection:
        names = [summary["name"] for summary in frozen.summaries(connection)]
        own = None if chosen.id is None else model_store.get(connection, chosen.id).dataset
    if not names:
        raise MobiusError("There is no dataset to evaluate on. Make one with: mobius dataset build NAME")
    return str(own if own in names else names[-1])
