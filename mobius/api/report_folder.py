"""Writing a report to a folder: its page, its numbers as JSON and CSV, and its plots as SVG."""

import json
import os
from pathlib import Path

from mobius import MobiusError
from mobius.tables import csv_bytes
from mobius.tables.atomic import whole_file
from training.reports.page import Report


def check_folder(folder: Path) -> None:
    """Refuse, before any slow work, a place where the report could not be written. Creates nothing."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise MobiusError(f"Cannot write a report to {folder}: {nearest} is not a folder. Give --out a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise MobiusError(f"Cannot write a report to {folder}: {nearest} is read-only. Give --out another folder.")


def write_report(report: Report, folder: Path) -> Path:
    """Write every file of the report in place of an earlier one of its kind, and return the page's path."""
    files = {f"{report.name}-{name}.csv": csv_bytes(table) for name, table in report.results.tables.items()}
    for section in report.sections:
        files |= {f"{report.name}-{name}.svg": svg.encode() for name, svg in section.plots.items()}
    document = {**report.results.document(), "files": sorted(files)}
    index, page = folder / f"{report.name}.json", folder / f"{report.name}.html"
    files |= {index.name: json.dumps(document, indent=2).encode(), page.name: report.html().encode()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # An earlier report may have had more parts, and one of them may list usernames.
        for path in folder.glob(f"{report.name}-*"):
            if path.name not in files and path.name in _listed(index):
                path.unlink()
    except OSError as error:
        raise MobiusError(f"Cannot write a report to {folder}: {error.strerror}. Give --out another folder.") from error
    for name, content in files.items():
        with whole_file(folder / name) as temporary:
            temporary.write_bytes(content)
    return page


def _listed(index: Path) -> list[str]:
    try:
        return list(json.loads(index.read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return []
