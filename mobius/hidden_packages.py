"""Importing this module fails, in one line, if a file of the user's hides a package that MOBIUS is made of."""

from importlib.util import find_spec
from pathlib import Path


def check(*packages: str) -> None:
    """Raise if Python would find something else under one of these names. Nothing is run to find out."""
    for name in packages:
        found, ours = find_spec(name), Path(__file__).parents[1] / name / "__init__.py"
        if found and found.origin and Path(found.origin).resolve() != ours.resolve():
            theirs = found.origin.removesuffix("__init__.py")
            raise ImportError(f"{theirs} hides the package {name!r} of MOBIUS. Rename it, or move it elsewhere.")


check("db", "labeling", "training")
