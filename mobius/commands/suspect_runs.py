"""The warning that ends every command which takes in links, counts them or learns from them."""

from collections.abc import Iterable, Mapping
from typing import Any

from mobius.terminal import tell


def tell_suspects(url: str) -> list[dict[str, Any]]:
    """Warn of the database's suspect runs, and return them."""
    from db.engine import open_database, reading
    from labeling.intake.suspects import suspects

    with open_database(url) as engine, reading(engine) as connection:
        found = suspects(connection)
    warn_of(found)
    return found


def warn_of(suspect_runs: Iterable[Mapping[str, Any]]) -> None:
    """Name each run and the remedy on stderr, where cron can mail it."""
    for run in suspect_runs:
        tell(f"Warning: {run['advice']}")
