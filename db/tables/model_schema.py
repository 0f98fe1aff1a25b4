"""The tables of the model store. docs/models.md describes them."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from db.tables.schema import Base


class ModelRow(Base):
    """A stored model. Those with a `promotion` form a stack: the highest is current, and a rollback removes it."""

    __tablename__ = "models"
    __table_args__ = ({"sqlite_autoincrement": True},)  # the id of a deleted model is never given to another

    id: Mapped[int] = mapped_column(primary_key=True)
    recipe: Mapped[str]
    origin: Mapped[str]  # train, retrain or import
    dataset: Mapped[str | None]
    created_at: Mapped[datetime]
    promotion: Mapped[int | None]
    promoted_by: Mapped[str | None]  # an origin, or user
    awaits_refit: Mapped[bool]
    sha256: Mapped[str]
    card: Mapped[dict[str, Any]]
    accounts: Mapped[bytes | None] = mapped_column(deferred=True)  # sorted 64-bit ids; unknown for an imported model
    file: Mapped[bytes] = mapped_column(deferred=True)


class ModelHistory(Base):
    """The size and the test results of every model that was ever stored. It says nothing of any person."""

    __tablename__ = "model_history"

    model_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    created_at: Mapped[datetime]
    origin: Mapped[str]
    recipe: Mapped[str | None]
    trained_on: Mapped[dict[str, Any] | None]
    test: Mapped[dict[str, Any] | None]


class Decision(Base):
    """A change of the current model, or a retraining that left it alone. It outlasts the models that it names."""

    __tablename__ = "decisions"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    decided_at: Mapped[datetime]
    decided_by: Mapped[str]
    outcome: Mapped[str]  # promoted, rolled back, refitted, refused or unchanged
    model_id: Mapped[int | None]
    previous_id: Mapped[int | None]
    digest: Mapped[str | None]  # of the dataset that retraining drew, or of the one whose model the user set aside
    links_version: Mapped[int | None] = mapped_column(sa.BigInteger)
    reason: Mapped[str]
    figures: Mapped[dict[str, Any] | None]
