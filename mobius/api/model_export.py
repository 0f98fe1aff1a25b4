"""Writing a model, or the plot of all models, to a user's file."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from db.location import file_of, is_url, locate, shown
from mobius import MobiusError
from mobius.tables.atomic import whole_file
from training.recipes import model_file
from training.store import model_history
from training.store.model_choice import choose

PLOT_FORMATS = (".png", ".svg", ".pdf")


def export_model(database: str, choice: str | None, out: Path) -> str:
    """Write the chosen model, or else the current one, and return its name."""
    chosen = choose(database, choice)
    if choice is None and chosen.id is None:
        raise MobiusError(f"There is no model in {shown(database)} to export. Fit one with: mobius train DATASET")
    if is_url(str(out)):
        raise MobiusError("--out takes a file, and this is a URL. Name the database with --db URL.")
    if (own := file_of(locate(database))) and own.resolve() == out.resolve():
        raise MobiusError(f"{out} is the database itself. Name another file with --out.")
    if out.is_file() and out.stat().st_size and not _is_model(out):
        raise MobiusError(f"{out} exists and is no model. Name another file with --out.")
    with whole_file(out) as temporary:
        temporary.write_bytes(model_file.write(chosen.model))
    return chosen.name


def export_plot(models: Sequence[dict[str, Any]], out: Path) -> None:
    """Draw the rows of `model_history.history`, in the format that the file's extension names."""
    if out.suffix.lower() not in PLOT_FORMATS:
        raise MobiusError(f"{out} does not end in {', '.join(PLOT_FORMATS)}. Give it one of these extensions.")
    if not models:
        raise MobiusError("No model was ever stored, so there is nothing to plot. Fit one with: mobius train DATASET")
    with whole_file(out) as temporary:
        model_history.plot(models).savefig(temporary, format=out.suffix[1:].lower(), dpi=150)


def _is_model(path: Path) -> bool:
    try:
        return zipfile.Path(path, model_file.HEADER).exists()
    except (zipfile.BadZipFile, OSError):
        return False
