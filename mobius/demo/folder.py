"""The demo's own folder. Only files that an earlier demo wrote, and that nobody has changed, are ever replaced."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from mobius import MobiusError

MANIFEST = ".mobius-demo.json"
OUTPUTS = (
    "mobius.db*",
    "home-pages.txt",
    "links.csv",
    "old-members.xlsx",
    "new-members.xlsx",
    "contributors.txt",
    "matches.xlsx",
    "people.xlsx",
    "report/**/*",
)


@contextmanager
def own_folder(wanted: Path, database: Path | None) -> Iterator[Path]:
    """The wanted folder, or a numbered one beside it if that holds the user's work or the `database` in use."""
    try:
        if not _is_demo_or_new(wanted):
            raise MobiusError(f"{wanted} is in use and not a folder of the demo's. Name a new one with --folder.")
        choices = (Path(f"{wanted.resolve()}-{number}") if number > 1 else wanted for number in count(1))
        folder = next(choice for choice in choices if _is_demo_or_new(choice) and _is_spare(choice, database))
        folder.mkdir(parents=True, exist_ok=True)
        for name in _digests(folder):
            (folder / name).unlink()
        (folder / MANIFEST).write_text("{}")
    except OSError as error:
        raise MobiusError(
            f"The folder {wanted} cannot be used: {error.strerror}. Name another with --folder."
        ) from None
    absolute = folder.resolve()
    try:
        yield folder
    finally:
        (absolute / MANIFEST).write_text(json.dumps(_digests(absolute), indent=1))


def _is_demo_or_new(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and ((folder / MANIFEST).exists() or not any(folder.iterdir())))


def _is_spare(folder: Path, database: Path | None) -> bool:
    if database and database.resolve() == (folder / "mobius.db").resolve():
        return False
    recorded = (folder / MANIFEST).read_text() if (folder / MANIFEST).exists() else ""
    return all(digest in recorded for digest in _digests(folder).values())


def _digests(folder: Path) -> dict[str, str]:
    files = sorted(path for pattern in OUTPUTS for path in folder.glob(pattern) if path.is_file())
    return {
        str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
        if path.stat().st_size and not path.name.endswith("-shm")  # what merely reading a database leaves behind
    }
