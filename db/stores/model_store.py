"""Storing, finding and deleting models. Which one is current changes only in `promotions`."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from db.errors import MobiusError
from db.tables.model_schema import Decision, ModelHistory, ModelRow
from db.tables.schema import next_id, now

ACCOUNT_ID = np.dtype("<i8")
MAX_ID = 2**31 - 1
models = ModelRow.metadata.tables[ModelRow.__tablename__]
Stored = sa.Row[*tuple[Any, ...]]
"""A row of `models` without its accounts and its file."""

_STORED = sa.select(*(column for column in models.c if column.name not in ("accounts", "file")))
_STACK = _STORED.where(models.c.promotion.is_not(None)).order_by(models.c.promotion.desc())


@dataclass(frozen=True)
class Forgotten:
    """What forgetting did to the models. Of the `imported` ones, nobody here knows whom they were trained on."""

    deleted: list[int]
    awaiting_refit: int | None
    imported: list[int]


def add(
    connection: sa.Connection,
    file: bytes,
    *,
    recipe: str,
    card: Mapping[str, Any],
    origin: str,
    dataset: str | None = None,
    accounts: NDArray[np.int64] | None = None,
) -> int:
    """Store a model's file, with the accounts that it was trained on if they are known. Returns its id."""
    made = {"recipe": recipe, "origin": origin, "created_at": now()}
    model_id = next_id(connection, ModelHistory.model_id, Decision.model_id)  # a deleted model's is never used again
    insert = sa.insert(models).values(
        id=model_id,
        **made,
        dataset=dataset,
        awaits_refit=False,
        sha256=hashlib.sha256(file).hexdigest(),
        card=dict(card),
        accounts=None if accounts is None else accounts.astype(ACCOUNT_ID).tobytes(),
        file=file,
    )
    connection.execute(insert)
    results = {part: card.get(part) for part in ("trained_on", "test")}
    connection.execute(sa.insert(ModelHistory).values(model_id=model_id, **made, **results))
    return model_id


def every(connection: sa.Connection) -> Sequence[Stored]:
    """All models, oldest first."""
    return connection.execute(_STORED.order_by(models.c.id)).all()


def stack(connection: sa.Connection) -> Sequence[Stored]:
    """The current model, then those that rollbacks would bring back in turn."""
    return connection.execute(_STACK).all()


def current(connection: sa.Connection) -> Stored | None:
    """The model that commands use unless they are given another."""
    return connection.execute(_STACK.limit(1)).first()


def get(connection: sa.Connection, model_id: int) -> Stored:
    """The model with that id."""
    if not 0 < model_id <= MAX_ID or not (found := connection.execute(_STORED.where(models.c.id == model_id)).first()):
        raise MobiusError(f"There is no model {model_id}. See the stored ones with: mobius models list")
    return found


def with_file(connection: sa.Connection, file: bytes) -> Stored | None:
    """The model that has exactly this file, if there is one."""
    same = models.c.sha256 == hashlib.sha256(file).hexdigest()
    return connection.execute(_STORED.where(same).order_by(models.c.id)).first()


def file_of(connection: sa.Connection, model_id: int) -> bytes:
    """A stored model's file."""
    return bytes(connection.execute(sa.select(models.c.file).where(models.c.id == model_id)).scalar_one())


def accounts_of(connection: sa.Connection, model_id: int) -> NDArray[np.int64] | None:
    """The sorted ids of the accounts that a model was trained on, or None if it was imported."""
    packed = connection.scalar(sa.select(models.c.accounts).where(models.c.id == model_id))
    return None if packed is None else np.frombuffer(packed, ACCOUNT_ID).astype(np.int64)


def update(connection: sa.Connection, model_id: int, **values: object) -> None:
    """Set some columns of a model's row."""
    connection.execute(sa.update(models).where(models.c.id == model_id).values(values))


def delete(connection: sa.Connection, model_ids: Collection[int]) -> None:
    """Remove models for good."""
    connection.execute(sa.delete(models).where(models.c.id.in_(model_ids)))


def forget(connection: sa.Connection, account_ids: Collection[int]) -> Forgotten:
    """Delete the models that were trained on any of these accounts. The current one serves on until it is refitted."""
    gone, serving = np.fromiter(account_ids, np.int64), current(connection)
    deleted, awaiting_refit, imported = [], None, []
    for model in every(connection):
        if (accounts := accounts_of(connection, model.id)) is None:
            imported.append(model.id)
        elif not (held := np.isin(accounts, gone)).any():
            continue
        elif serving and model.id == serving.id:
            awaiting_refit = model.id
            update(connection, model.id, awaits_refit=True, accounts=accounts[~held].astype(ACCOUNT_ID).tobytes())
        else:
            deleted.append(model.id)
    delete(connection, deleted)
    return Forgotten(deleted, awaiting_refit, imported)
