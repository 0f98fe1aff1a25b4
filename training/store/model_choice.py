"""Which model a command uses: the one that it is given, else the current one, else the starter."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from db.errors import MobiusError
from db.location import DEFAULT, DEFAULT_FILE, is_url
from training.recipes import model_file
from training.recipes.model import Model

if TYPE_CHECKING:
    import sqlalchemy as sa

    from db.stores.model_store import Stored

log = logging.getLogger(__name__)
STARTER = "starter"


@dataclass(frozen=True)
class Chosen:
    """A model, its id if it is a stored one, and the words that tell a user which it is."""

    model: Model
    id: int | None
    name: str


def choose(database: str | None, choice: str | None = None) -> Chosen:
    """The model that `choice` names: an id, a file or `starter`. Without one, the database's current model, if any."""
    has_none = database is None or (database == DEFAULT and not os.path.lexists(DEFAULT_FILE))  # spares SQLAlchemy
    if choice == STARTER or (has_none and choice is None):
        return _starter()
    if choice is not None and not (database and choice.isdecimal() and len(choice) < 20):
        if is_url(choice) and not Path(choice).exists():
            raise MobiusError("A model is an id or a file, and this is a URL. Name the database with --db URL.")
        model = model_file.load(Path(choice))
        return Chosen(model, None, f"model file {choice} ({model.recipe} recipe)")
    assert database is not None
    return _from_database(database, None if choice is None else int(choice))


def stored(connection: "sa.Connection", row: "Stored") -> Chosen:
    """A model out of the store."""
    from db.stores import model_store

    model = model_file.read(model_store.file_of(connection, row.id), f"Model {row.id}")
    origin = f"dataset {row.dataset}" if row.dataset else "imported"
    return Chosen(model, row.id, f"model {row.id} ({row.recipe} recipe, {origin})")


def _from_database(database: str, model_id: int | None) -> Chosen:
    from db.engine import exists, open_database, reading, shown

    if not exists(database):
        if model_id is None:
            return _starter()
        raise MobiusError(f"There is no model {model_id}, and no database at {shown(database)}. Name one with --db.")
    from db.stores import model_store

    with open_database(database) as engine, reading(engine) as connection:
        row = model_store.current(connection) if model_id is None else model_store.get(connection, model_id)
        if row and row.awaits_refit:
            log.warning("Model %s was trained on accounts that have since been forgotten. Run: mobius retrain", row.id)
        return stored(connection, row) if row else _starter()


def _starter() -> Chosen:
    return Chosen(model_file.starter(), None, "the starter model (learned from invented people only)")
