"""Models as the Python API offers them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from mobius import MobiusError
from training.recipes import model
from training.scoring.pair_tables import score_tables
from training.store.model_choice import Chosen, choose
from training.text.pair_columns import pairs_of

SQLITE_START = b"SQLite format 3\0"


class Model:
    """An identification function. Get one from `load_model`."""

    def __init__(self, chosen: Chosen) -> None:
        self._chosen = chosen

    def __repr__(self) -> str:
        return f"<mobius.Model: {self.name}>"

    @property
    def name(self) -> str:
        """Which model this is, in the words that the commands print."""
        return self._chosen.name

    @property
    def fitted(self) -> model.Model:
        """The recipe's name, its arrays and the card."""
        return self._chosen.model

    @property
    def recipe(self) -> str:
        """`default` or `paper`."""
        return self.fitted.recipe

    @property
    def card(self) -> Mapping[str, Any]:
        """The dataset's name and digest, the seed, the library versions and the test results."""
        return self.fitted.card

    def score(self, pairs: pd.DataFrame, *, prior: float = 0.5, explain: bool = False) -> pd.DataFrame:
        """A copy of `pairs` with the columns `weight` and `probability`, and with `explain` also `why`.

        `pairs` has the columns `candidate` and `priors`: lists of usernames, or usernames joined by `|`. `prior` is the
        chance of one owner before the usernames are seen.
        """
        if not isinstance(pairs, pd.DataFrame):
            raise MobiusError(f"The pairs are a {type(pairs).__name__}. Give a DataFrame with candidate and priors.")
        (scored,) = score_tables(self.fitted, [pairs], prior)
        return scored.assign(why=self.fitted.explain(pairs_of(pairs))) if explain else scored

    def match(
        self, left: pd.DataFrame, right: pd.DataFrame, *, precision: float = 0.99, **options: Any
    ) -> pd.DataFrame:
        """Link two lists with the columns `id` and `username`, as `mobius match` does, best link first.

        The result has both ids, both usernames, `weight`, `probability`, `decision` and `why`. `decision` is `match`
        for links that together are expected to meet `precision`, and else `review`. docs/python.md lists the options.
        """
        from mobius.lists import match_frames

        return match_frames(self.fitted, left, right, precision=precision, **options)


def load_model(source: str | os.PathLike[str] | None = None, *, model_id: int | None = None) -> Model:
    """The model in a file, or the current model of a database (or the one with `model_id`), or `"starter"`.

    With no source it is the model that the commands would use here: the current one of MOBIUS_DB or of `mobius.db`, and
    failing that the starter. A database that is named must exist.
    """
    choice = None if model_id is None else str(model_id)
    if source is None:
        from db.location import DEFAULT

        return Model(choose(os.environ.get("MOBIUS_DB") or DEFAULT, choice))
    name = os.fspath(source)
    if choice is None and not _is_database(name):
        return Model(choose(None, name))
    from db.engine import open_database

    with open_database(name):
        return Model(choose(name, choice))


def _is_database(name: str) -> bool:
    from db.location import file_of, locate

    if (path := file_of(locate(name))) != Path(name).expanduser():
        return True
    try:
        with path.open("rb") as file:
            return file.read(len(SQLITE_START)) == SQLITE_START
    except OSError:
        return False
