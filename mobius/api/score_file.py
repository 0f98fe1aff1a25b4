"""Scoring a file of pairs."""

from pathlib import Path

from mobius.tables import check_output, read_chunks, write_chunks
from training.recipes.model import Model
from training.runtime import cluster
from training.scoring.pair_tables import score_tables
from training.text.pair_columns import COLUMNS


def score_file(
    model: Model, pairs: Path, out: Path, prior: float, scheduler: str | None = None, encoding: str | None = None
) -> int:
    """Copy a table of pairs with `weight` and `probability` added, in flat memory. Returns the number of rows."""
    check_output(out, [pairs])
    with cluster.workers(scheduler) as workers:
        tables = read_chunks(pairs, COLUMNS, keep_types=True, encoding=encoding)
        return write_chunks(score_tables(model, tables, prior, workers, source=str(pairs)), out)
