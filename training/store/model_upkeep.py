"""Looking after the model store: listing, importing and pruning."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from db.engine import exists, open_database, reading, writing
from db.stores import model_store, promotions
from db.stores.model_store import Stored
from db.stores.promotions import RETRAIN
from training.recipes import model_file

KEEP = 5


@dataclass(frozen=True)
class Pruned:
    """What pruning deleted, and the old models that it spared because a person made them."""

    models: list[int]
    datasets: list[str]
    spared: list[int]


def summary(model: Stored, current_id: int | None) -> dict[str, Any]:
    """What the store knows of a model, ready for JSON."""
    own = {name: getattr(model, name) for name in ("id", "recipe", "origin", "created_at", "awaits_refit", "sha256")}
    card = {part: model.card.get(part, {}) for part in ("dataset", "trained_on", "test", "starter", "versions")}
    return own | {"current": model.id == current_id} | card


def summaries(database: str) -> list[dict[str, Any]]:
    """The summary of each model, oldest first, with its `state`."""
    if not exists(database):
        return []
    with open_database(database) as engine, reading(engine) as connection:
        models, current = model_store.every(connection), model_store.current(connection)
        history = promotions.history(connection)
    states = {}
    for decision in history:
        if decision.outcome in ("promoted", "rolled back"):
            states[decision.previous_id] = "earlier" if decision.outcome == "promoted" else "rolled back"
        if decision.outcome != "unchanged":
            states[decision.model_id] = "refused" if decision.outcome == "refused" else "current"
    if current and current.awaits_refit:
        states[current.id] = "current, awaits refit"
    return [summary(model, current.id if current else None) | {"state": states.get(model.id, "")} for model in models]


def import_file(database: str, path: Path) -> tuple[Stored, bool, int | None]:
    """Store a model file, unless it is there already. Returns the model, whether it is new, and the current id."""
    model = model_file.load(path)
    file = model_file.write(model)
    with open_database(database, create=True) as engine, writing(engine) as connection:
        row = known = model_store.with_file(connection, file)
        if not row:
            new_id = model_store.add(connection, file, recipe=model.recipe, card=model.card, origin="import")
            row = model_store.get(connection, new_id)
            promotions.promote_if_first(connection, row)
        current = model_store.current(connection)
        return row, not known, current.id if current else None


def baselines(connection: sa.Connection) -> list[Stored]:
    """The current model and its anchor: the last model that a person made current, or else the first of all.

    Retraining holds a new model against both, so that losses too small to see in one step show as they add up.
    """
    stack = model_store.stack(connection)
    anchor = next((k for k, model in enumerate(stack) if model.promoted_by != RETRAIN), len(stack) - 1)
    return [model for k, model in enumerate(stack) if k in (0, anchor)]


def prune(connection: sa.Connection, keep: int = KEEP, *, everything: bool = False) -> Pruned:
    """Delete old models that retraining made, or with `everything` any old model, then unused automatic datasets.

    The current model and its anchor stay, with `keep` models to roll back to and the `keep` newest of the rest.
    """
    from labeling.datasets import frozen

    models = model_store.every(connection)
    aside = [model for model in reversed(models) if model.promotion is None]
    kept = {model.id for model in (*baselines(connection), *model_store.stack(connection)[: keep + 1], *aside[:keep])}
    if (last := promotions.latest(connection)) and last.outcome == "refused":
        kept.add(last.model_id)  # the user may still overrule the refusal
    old = [model for model in models if model.id not in kept]
    deleted = [model.id for model in old if everything or model.origin == RETRAIN]
    model_store.delete(connection, deleted)
    used = {model.dataset for model in models if model.id not in deleted}
    unused = [found["name"] for found in frozen.summaries(connection) if found["automatic"]]
    unused = [name for name in unused if name not in used]
    for name in unused:
        frozen.delete(connection, name)
    return Pruned(deleted, unused, [model.id for model in old if model.id not in deleted])
