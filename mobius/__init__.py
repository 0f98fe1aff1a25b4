"""Learn whether a username belongs to the owner of some known usernames."""

from importlib import import_module
from typing import TYPE_CHECKING

from mobius import hidden_packages  # noqa: F401

# isort: split
from db.errors import MobiusError

if TYPE_CHECKING:
    from labeling.datasets.frozen import Dataset
    from mobius.api.chain import Database
    from mobius.api.evaluation_result import Evaluation
    from mobius.api.feature_tables import featurize
    from mobius.api.loaded_model import Model, load_model
    from mobius.api.transformer import UsernameFeatures
    from mobius.lists.resolution import Resolution

__all__ = [
    "Database",
    "Dataset",
    "Evaluation",
    "MobiusError",
    "Model",
    "Resolution",
    "UsernameFeatures",
    "featurize",
    "load_model",
]

# Imported on first use, because the command line starts here too and must not wait for pandas.
_MODULES = {
    "Database": "api.chain",
    "Dataset": "api.chain",
    "Evaluation": "api.evaluation_result",
    "Model": "api.loaded_model",
    "Resolution": "lists.resolution",
    "UsernameFeatures": "api.transformer",
    "featurize": "api.feature_tables",
    "load_model": "api.loaded_model",
}

if not TYPE_CHECKING:  # so that type checkers still report a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
