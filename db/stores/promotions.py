"""Changing which model is current, and the record of every such decision."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from db.errors import MobiusError
from db.stores import model_store
from db.stores.model_store import Stored
from db.tables.model_schema import Decision
from db.tables.schema import DatasetRow, now

USER = "user"
RETRAIN = "retrain"
LOG_LOSS_SLACK, PRECISION_SLACK = 0.02, 0.005
decisions = Decision.metadata.tables[Decision.__tablename__]
Decided = sa.Row[*tuple[Any, ...]]
"""A row of `decisions`."""


def record(connection: sa.Connection, decided_by: str, outcome: str, **details: object) -> Decided:
    """Add a decision. `details` are further columns."""
    values = {"decided_at": now(), "decided_by": decided_by, "outcome": outcome, "reason": "", **details}
    return connection.execute(sa.insert(decisions).values(values).returning(*decisions.c)).one()


def latest(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Decided | None:
    """The newest decision that meets the conditions."""
    newest_first = sa.select(decisions).where(*conditions).order_by(decisions.c.id.desc())
    return connection.execute(newest_first.limit(1)).first()


def history(connection: sa.Connection) -> Sequence[Decided]:
    """All decisions, oldest first."""
    return connection.execute(sa.select(decisions).order_by(decisions.c.id)).all()


def promote(connection: sa.Connection, model_id: int, by: str, **details: object) -> Decided:
    """Make a model the current one."""
    model, previous = model_store.get(connection, model_id), model_store.current(connection)
    if previous and previous.id != model_id:
        # Going on to a model of later links says nothing against the earlier ones.
        against = by == USER and (model_id < previous.id or model.dataset is None)
        details = {**details, **_displace(connection, previous, against)}
    decision = record(connection, by, "promoted", model_id=model_id, **details)
    model_store.update(connection, model_id, promotion=decision.id, promoted_by=by)
    return decision


def promote_if_first(connection: sa.Connection, model: Stored) -> bool:
    """Promote a new model if none is current, or if it is the first `default` one and the user has not chosen another.

    A `default` model that was trained here and is worse than the starter is passed over.
    """
    older = [other.recipe for other in model_store.stack(connection)]
    chosen = latest(connection, decisions.c.decided_by == USER)
    first = not older or (model.recipe == "default" and "default" not in older and not chosen)
    if not first or worse_than_starter(model):
        return False
    promote(connection, model.id, model.origin, reason="It is the first model of its recipe.")
    return True


def worse_than_starter(model: Stored) -> bool:
    """Whether a `default` model that was trained here trails the starter on its own test, by more than a hair."""
    if model.recipe != "default" or model.dataset is None or "starter" not in model.card:
        return False
    own, starter = model.card["test"], model.card["starter"]
    return bool(
        own["log_loss"] > starter["log_loss"] * (1 + LOG_LOSS_SLACK)
        or own["average_precision"] < starter["average_precision"] - PRECISION_SLACK
    )


def roll_back(connection: sa.Connection) -> Decided:
    """Bring back the model that was current before this one."""
    stack = model_store.stack(connection)
    if len(stack) < 2:
        raise MobiusError("There is no earlier model to roll back to. See the stored ones with: mobius models list")
    previous, restored = stack[:2]
    model_store.update(connection, previous.id, promotion=None, promoted_by=None)
    model_store.update(connection, restored.id, promoted_by=USER)
    return record(
        connection, USER, "rolled back", model_id=restored.id, **_displace(connection, previous, against=True)
    )


def replace(connection: sa.Connection, old: Stored, new_id: int) -> Decided:
    """Put a refitted model in the place of one that was trained on forgotten accounts, and delete that one."""
    model_store.update(connection, new_id, promotion=old.promotion, promoted_by=old.promoted_by)
    model_store.delete(connection, [old.id])
    reason = f"Model {old.id} was trained on accounts that have since been forgotten."
    return record(connection, RETRAIN, "refitted", model_id=new_id, previous_id=old.id, reason=reason)


def set_aside(connection: sa.Connection, digest: str) -> Decided | None:
    """The user's decision against a model of the dataset with this digest, unless retraining has moved on since."""
    moved_on = latest(connection, decisions.c.decided_by == RETRAIN, decisions.c.outcome == "promoted")
    since = decisions.c.id > (moved_on.id if moved_on else 0)
    return latest(connection, decisions.c.decided_by == USER, decisions.c.digest == digest, since)


def dataset_digest(connection: sa.Connection, model: Stored) -> str | None:
    """The digest that a model's dataset has now, which forgetting may have changed since the model was fitted."""
    if model.dataset is None:
        return str(model.card.get("dataset", {}).get("digest"))
    return connection.scalar(sa.select(DatasetRow.digest).where(DatasetRow.name == model.dataset))


def _displace(connection: sa.Connection, previous: Stored, against: bool) -> dict[str, object]:
    """The details that the decision records. A model that was kept only because it was current goes."""
    if previous.awaits_refit:
        model_store.delete(connection, [previous.id])
    return {"previous_id": previous.id} | ({"digest": dataset_digest(connection, previous)} if against else {})
