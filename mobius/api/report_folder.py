"""Writing a report's folder: its page, its numbers as JSON and CSV, its tables as LaTeX, its plots as SVG and PDF."""

import json
import os
from pathlib import Path

from mobius import MobiusError
from mobius.tables import csv_bytes
from mobius.tables.atomic import whole_folder
from training.reports.latex import tabular
from training.reports.page import Report


def write_report(report: Report, folder: Path) -> Path:
    """Write all the files of the report, or none, in place of an earlier one of its kind. Returns the page's path."""
    files, index = _files(report), folder / f"{report.name}.json"
    if taken := [name for name in files if (folder / name).is_dir()]:
        raise MobiusError(f"Cannot write a report to {folder}: {taken[0]} there is a folder. Move it away.")
    # An earlier report may have had more parts, and one of them may list usernames.
    earlier = set(_listed(index)) - set(files)
    try:
        folder.absolute().parent.mkdir(parents=True, exist_ok=True)
        with whole_folder(folder) as temporary:
            for name, content in files.items():
                (temporary / name).write_bytes(content)
        for path in folder.glob(f"{report.name}-*"):
            if path.name in earlier:
                path.unlink()
    except OSError as error:
        raise MobiusError(f"Cannot write a report to {folder}: {error.strerror}. Choose another folder.") from error
    return folder / f"{report.name}.html"


def check_folder(folder: Path) -> None:
    """Refuse, before any slow work, a place where the report could not be written. Creates nothing."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise MobiusError(f"Cannot write a report to {folder}: {nearest} is not a folder. Give --out a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise MobiusError(f"Cannot write a report to {folder}: {nearest} is read-only. Give --out another folder.")


def _files(report: Report) -> dict[str, bytes]:
    about = report.results.about
    parts = {f"{name}.csv": csv_bytes(table) for name, table in report.results.tables.items()}
    origin = f"{'; '.join(about['methods'])}. Dataset {about['dataset']['name']}, {about['dataset']['digest']}"
    for section in report.sections:
        parts |= {f"{name}.{kind}": file for name, plot in section.plots.items() for kind, file in plot.items()}
        if section.table and section.table.rows:
            parts[f"{section.name}.tex"] = tabular(section.table, f"{section.title}. {origin}").encode()
    files = {f"{report.name}-{name}": content for name, content in parts.items()}
    document = json.dumps({**report.results.document(), "files": sorted(files)}, indent=2)
    return files | {f"{report.name}.json": document.encode(), f"{report.name}.html": report.html().encode()}


def _listed(index: Path) -> list[str]:
    try:
        return list(map(str, json.loads(index.read_bytes())["files"]))
    except (OSError, ValueError, KeyError, TypeError):
        return []
