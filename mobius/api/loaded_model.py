"""Models as the Python API offers them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mobius import MobiusError
from training.recipes import model
from training.runtime.workers import Workers, threads
from training.scoring.pair_tables import score_tables
from training.store.model_choice import Chosen, choose

if TYPE_CHECKING:
    from mobius.lists.resolution import Resolution

Columns = str | int | Sequence[str | int] | None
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
        (scored,) = score_tables(self.fitted, [pairs], prior, explain=explain)
        return scored

    def match(
        self,
        left: pd.DataFrame,
        right: pd.DataFrame,
        *,
        precision: float = 0.99,
        many_to_one: bool = False,
        usernames_only: bool = False,
        left_id: str | int | None = None,
        left_username: Columns = None,
        left_name: Columns = None,
        left_email: Columns = None,
        right_id: str | int | None = None,
        right_username: Columns = None,
        right_name: Columns = None,
        right_email: Columns = None,
        same_if: str | Sequence[str] = (),
        keep: Columns = (),
        decided: pd.DataFrame | None = None,
        workers: Workers = threads,
    ) -> pd.DataFrame:
        """Link two lists of usernames, names or addresses, as `mobius match` does, best link first.

        The result has both members' ids and fields, `weight`, `probability`, `decision` and `why`. `decision` is
        `match` for links that together are expected to meet `precision`, and else `review`. Columns are found by their
        headings and contents unless they are named, and "" names none. A list without an id column goes by its index.
        `decided` is an earlier result with verdicts filled in.
        """
        from mobius.lists.match_job import Options, matches
        from mobius.lists.members.sources import hints_of, list_in_frame, several
        from mobius.lists.results.result_files import result_of

        lefts = hints_of("left_{}=", left_id, left_username, left_name, left_email, usernames_only, not many_to_one)
        rights = hints_of("right_{}=", right_id, right_username, right_name, right_email, usernames_only)
        lists = list_in_frame(left, "left", lefts), list_in_frame(right, "right", rights)
        earlier = None if decided is None else result_of({"links": decided}, "decided")
        options = Options(precision, many_to_one, several(same_if), several(keep))
        return matches(self.fitted, *lists, options, earlier, workers).table

    def resolve(
        self,
        lists: Mapping[str, pd.DataFrame] | pd.DataFrame,
        *,
        precision: float = 0.99,
        usernames_only: bool = False,
        id: Mapping[str, str | int] | None = None,
        username: Mapping[str, Columns] | None = None,
        name: Mapping[str, Columns] | None = None,
        email: Mapping[str, Columns] | None = None,
        keep: Columns = (),
        previous: "Resolution | str | os.PathLike[str] | None" = None,
        workers: Workers = threads,
    ) -> "Resolution":
        """Group the members of named lists, or of one list, into people, as `mobius resolve` does.

        `id`, `username`, `name` and `email` map a list's name to its columns, where those are not obvious. `previous`
        is an earlier resolution, or the workbook or folder that holds one.
        """
        from mobius.lists.members.sources import hints_of, list_in_frame, several
        from mobius.lists.resolution import Resolution, previous_result
        from mobius.lists.resolve_job import resolved

        frames = {"only": lists} if isinstance(lists, pd.DataFrame) else lists
        if not isinstance(frames, Mapping) or not frames:
            raise MobiusError('The lists have no names. Give a dict of DataFrames, such as {"forum": frame}.')
        roles = [dict(columns or {}) for columns in (id, username, name, email)]
        if unknown := [key for columns in roles for key in columns if key not in frames]:
            raise MobiusError(f"There is no list {unknown[0]!r}. Choose from {', '.join(map(repr, frames))}.")
        members = []
        for key, frame in frames.items():
            ids, usernames, names, emails = (columns.get(key) for columns in roles)
            hints = hints_of("{}={{" + f"{key!r}: ..." + "}}", ids, usernames, names, emails, usernames_only)
            members.append(list_in_frame(frame, str(key), hints))
        earlier = None if previous is None else previous_result(previous)
        found = resolved(
            self.fitted, members, precision=precision, keep=several(keep), previous=earlier, workers=workers
        )
        return Resolution.of(found.result, found.rules)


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
