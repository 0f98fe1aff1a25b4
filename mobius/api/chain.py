"""The chain from links to an evaluated model, in Python. Each step calls what its command calls."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from db.engine import open_database, reading
from db.location import DEFAULT, shown
from db.query import query
from db.stores import model_store
from labeling.datasets import building, frozen
from labeling.datasets.frozen import TEST_SHARE, Dataset
from labeling.datasets.selection import Selection
from labeling.intake.stats import stats
from labeling.intake.suspects import suspects
from mobius import MobiusError
from mobius.api.evaluation_result import Evaluation
from mobius.api.loaded_model import Model
from mobius.api.outside_scores import scores_in
from mobius.imports.taking import import_registries, import_tables
from training import trainer
from training.evaluation.experiments.reproduce import reproduce
from training.evaluation.methods.classifiers import of_object
from training.evaluation.stored import evaluate_stored
from training.evaluation.tasks import export_tables
from training.retraining.job import retrain
from training.store import model_history
from training.store.model_choice import Chosen, choose

log = logging.getLogger(__name__)
File = str | os.PathLike[str]
Names = str | Sequence[str]


class Database:
    """A database of links, datasets and models: a URL or an SQLite file, by default MOBIUS_DB or `mobius.db`.

    It holds no connection between calls. The first import creates it.
    """

    def __init__(self, url: File | None = None) -> None:
        self._url = os.environ.get("MOBIUS_DB") or DEFAULT if url is None else os.fspath(url)
        self._name = shown(self._url)

    def __repr__(self) -> str:
        return f"<mobius.Database: {self._name}>"

    def import_links(
        self, *tables: pd.DataFrame | File, source: str | None = None, replace: bool = False, sites: Names = ()
    ) -> dict[str, Any]:
        """Take in long or wide tables of links as one run, and return the counts of `mobius import --json`.

        `sites` names further columns of a wide table, as COLUMN or COLUMN=SITE. `replace` retracts what `source` no
        longer lists.
        """
        if not tables or not all(isinstance(table, pd.DataFrame | str | os.PathLike) for table in tables):
            raise MobiusError("There is nothing to import. Give DataFrames or the paths of files.")
        given = [table if isinstance(table, pd.DataFrame) else Path(table) for table in tables]
        report = import_tables(self._url, given, source=source, replace=replace, sites=_several(sites))
        self._warn_of_suspects()
        return report

    def import_registry(self, name: str, copy: File | None = None) -> list[dict[str, Any]]:
        """Take in a public registry, or "all", downloaded or from a copy. Returns the counts of each."""
        return import_registries(self._url, name.lower(), None if copy is None else os.fspath(copy))

    def query(self, sql: str) -> pd.DataFrame:
        """The rows of one read-only SELECT. Start from the views `accounts` and `links`."""
        with open_database(self._url, older=True) as engine, query(engine, sql) as (columns, batches):
            return pd.DataFrame([row for batch in batches for row in batch], columns=columns)

    def stats(self) -> dict[str, Any]:
        """The counts of `mobius stats --json`."""
        with open_database(self._url) as engine, reading(engine) as connection:
            return stats(connection)

    def build_dataset(
        self,
        name: str,
        *,
        test_share: float = TEST_SHARE,
        seed: int = 0,
        trust: Names = (),
        sources: Names = (),
        sites: Names = (),
        sample: int | None = None,
    ) -> Dataset:
        """Freeze today's identities as pairs, from all links or from those of some trust, sources and sites.

        `sample` takes a stable sample of at most that many identities.
        """
        selection = Selection.typed(_several(trust), _several(sources), _several(sites), sample)
        with open_database(self._url) as engine:
            return building.build(engine, name, selection, _checked(seed), test_share)

    def dataset(self, name: str) -> Dataset:
        """A stored dataset, with its `name`, its `digest` and a DataFrame of `pairs`."""
        with open_database(self._url) as engine:
            return frozen.load(engine, name)

    def tasks(self, dataset: Dataset | str, *, sites: Names | None = None) -> dict[str, pd.DataFrame]:
        """The tables that another method needs to take the harder tests, as `dataset export --tasks` writes them."""
        return export_tables(self.dataset(self._stored_name(dataset)), sites)

    def train(self, dataset: Dataset | str, recipe: Literal["default", "paper"] = "default") -> Model:
        """Fit, test and store a model. It becomes the current one when that of `mobius train` would."""
        with open_database(self._url) as engine:
            stored = trainer.train(engine, self._stored_name(dataset), recipe)[0]
        return Model(choose(self._url, str(stored.id)))

    def retrain(self) -> dict[str, Any]:
        """Refit on today's links, and promote unless worse. The `outcome` is promoted, refused or unchanged."""
        with open_database(self._url) as engine:
            result = asdict(retrain(engine))
        self._warn_of_suspects()
        return result

    def history(self) -> pd.DataFrame:
        """The rows of `mobius models history`: each model that was trained here, with its test results."""
        return pd.DataFrame(model_history.history(self._url))

    def evaluate(
        self,
        dataset: Dataset | str | None = None,
        *,
        models: Model | int | File | Sequence[Model | int | File] = (),
        recipes: Names = (),
        methods: Mapping[str, Any] | None = None,
        folds: int | None = None,
        sites: Names | None = None,
        seed: int = 0,
        mistakes: int = 0,
    ) -> Evaluation:
        """Test models as they are, recipes fitted to each training side, and your own methods, beside the baselines.

        `methods` gives by name a scikit-learn estimator, a function of a candidate and its priors, a function of a
        DataFrame of pairs, or DataFrames of scores. `folds` cross-validates by identity. With `sites`, such as
        `("github", "twitter")`, the known username is on the first and the candidate on the second.
        """
        if not isinstance(methods := methods or {}, Mapping) or not all(isinstance(n, str) and n for n in methods):
            raise MobiusError("Each method needs a name. Give a dict, such as methods={'mine': classifier}.")
        own, outside = {}, []
        for name, method in methods.items():
            if (parts := _several(method)) and all(isinstance(part, pd.DataFrame) for part in parts):
                outside.append(scores_in(name, parts))
            else:
                own[name] = of_object(name, method)
        results = evaluate_stored(
            self._url,
            None if dataset is None else self._stored_name(dataset),
            [self._chosen(model) for model in _several(models)],
            _several(recipes),
            own,
            outside,
            sites=sites,
            folds=folds,
            seed=_checked(seed),
            mistakes=mistakes,
        )
        return _noted(Evaluation(results.about, results.tables))

    def reproduce(self, dataset: Dataset | str, *, seed: int = 0, shuffle_labels: bool = False) -> Evaluation:
        """The paper's experiments. `shuffle_labels` runs a control, in which every method should fall to chance."""
        stored = self.dataset(self._stored_name(dataset))
        results = reproduce(stored, seed=_checked(seed), shuffle_labels=shuffle_labels)
        return _noted(Evaluation(results.about, results.tables))

    def _stored_name(self, dataset: Dataset | str) -> str:
        if isinstance(dataset, str):
            return dataset
        if not isinstance(dataset, Dataset):
            raise MobiusError(f"The dataset is a {type(dataset).__name__}. Give what build_dataset gave, or its name.")
        if self.dataset(dataset.name).digest != frozen.digest_of(dataset.pairs):
            raise MobiusError(f"Dataset {dataset.name} in {self._name} holds other pairs. Give its name to use those.")
        return dataset.name

    def _chosen(self, model: Model | int | File) -> Chosen:
        """A loaded model may come from another database, so it is recognised by its card and never by its id."""
        if not isinstance(model, Model):
            return choose(self._url, str(model))
        with open_database(self._url) as engine, reading(engine) as connection:
            stored = model_store.every(connection)
        same = (row.id for row in stored if (row.recipe, row.card) == (model.recipe, model.card))
        return Chosen(model.fitted, next(same, None), model.name)

    def _warn_of_suspects(self) -> None:
        with open_database(self._url) as engine, reading(engine) as connection:
            for run in suspects(connection):
                log.warning(run["advice"])


def _several(given: Any) -> list[Any]:
    """One value, or a collection of them, as a list."""
    return list(given) if isinstance(given, list | tuple | set | range) else [given]


def _checked(seed: int) -> int:
    if not 0 <= seed < 2**31:
        raise MobiusError(f"The seed is {seed}. Give a whole number from 0 to {2**31 - 1:,}.")
    return int(seed)


def _noted(evaluation: Evaluation) -> Evaluation:
    for note in evaluation.about["notes"]:
        log.warning(note)
    return evaluation
