"""The record of each import and crawl: when it ran, how it ended, and what it dropped."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from db.tables.schema import Drop, RunRow, next_id, now
from labeling.identities.settling import settle
from labeling.intake import suspects


@dataclass(frozen=True)
class Run:
    """An import, registry import or crawl: its `kind` is `import`, `registry` or `crawl`."""

    id: int
    source: str
    kind: str


def start(connection: sa.Connection, source: str, kind: str, input: str = "") -> Run:
    """Record a new run. `input` names its files. A run that is killed stays `unfinished`."""
    run = Run(next_id(connection, RunRow.id), source, kind)
    row = sa.insert(RunRow).values(**asdict(run), input=input, status="unfinished", started_at=now(), counts={})
    connection.execute(row)
    return run


def count_drops(connection: sa.Connection, run: Run, dropped: Mapping[str, int]) -> None:
    """Add to the number of values that the run dropped for each reason."""
    for reason, count in dropped.items():
        more = sa.update(Drop).where(Drop.run_id == run.id, Drop.reason == reason).values(count=Drop.count + count)
        if count and not connection.execute(more).rowcount:
            connection.execute(sa.insert(Drop).values(run_id=run.id, reason=reason, count=count))


def finish(
    connection: sa.Connection, run: Run, status: str = "finished", counts: Mapping[str, object] | None = None
) -> None:
    """Record how the run ended, and bring identities up to date with it and with any run that was killed."""
    settle(connection)
    ended = sa.update(RunRow).values(status=status, finished_at=now(), counts=dict(counts or {}), quality=None)
    connection.execute(ended.where(RunRow.id == run.id))
    suspects.measure(connection)
