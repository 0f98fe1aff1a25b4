"""What an evaluation or a set of experiments found."""

import json
import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import pandas as pd

from labeling.datasets.frozen import Dataset
from training.recipes.model import LIBRARIES


@dataclass(frozen=True)
class Results:
    """Facts about the run, as JSON can hold them, and a table of numbers for each question."""

    about: dict[str, Any]
    tables: dict[str, pd.DataFrame]

    def document(self) -> dict[str, Any]:
        """Everything as one JSON document. A number that cannot be known is null."""
        tables = {name: json.loads(table.to_json(orient="records")) for name, table in self.tables.items()}
        return {**self.about, "tables": tables}


def method_name(recipe: str) -> str:
    """What tables and plots call a model of this recipe."""
    return f"MOBIUS {recipe}"


def provenance(dataset: Dataset, train: pd.DataFrame, test: pd.DataFrame, seed: int) -> dict[str, Any]:
    """What someone needs to repeat a run."""
    return {
        "dataset": {"name": dataset.name, "digest": dataset.digest, "seed": dataset.seed},
        "seed": seed,
        "train": _size(train),
        "test": _size(test),
        "versions": {
            "python": platform.python_version(),
            **{name: version(name) for name in (*LIBRARIES, "rapidfuzz")},
        },
    }


def _size(pairs: pd.DataFrame) -> dict[str, int]:
    return {"identities": pairs["identity"].nunique(), "pairs": len(pairs), "true_pairs": int(pairs["label"].sum())}
