"""What a run of retraining builds on, and noticing that another command has changed it."""

from dataclasses import dataclass

import sqlalchemy as sa

from db.stores import promotions
from db.stores.model_store import Stored
from db.stores.promotions import Decided
from labeling.datasets.building import links_version
from labeling.identities import tombstones
from training.store.model_upkeep import baselines


class OvertakenError(Exception):
    """Another command decided on a model, or forgot accounts, while this run was working."""


@dataclass(frozen=True)
class Snapshot:
    """The database as the run found it. Runs hold no lock while they fit; they check this before they write."""

    baselines: list[Stored]
    decision: Decided | None
    forgotten: int
    links_version: int

    @classmethod
    def take(cls, connection: sa.Connection) -> "Snapshot":
        """The database as it is now."""
        decision = promotions.latest(connection)
        return cls(baselines(connection), decision, tombstones.count(connection), links_version(connection))

    @property
    def current(self) -> Stored | None:
        """The current model."""
        return self.baselines[0] if self.baselines else None

    def confirm(self, connection: sa.Connection) -> None:
        """Raise OvertakenError unless the run's work still stands. New links do not spoil it: the next run has them."""
        if (promotions.latest(connection), tombstones.count(connection)) != (self.decision, self.forgotten):
            raise OvertakenError
