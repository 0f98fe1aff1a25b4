"""A result of `resolve` as the Python API offers it."""

import os
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mobius import MobiusError
from mobius.lists.results import Result, read_result, write_result
from mobius.lists.results.notes import Guard
from mobius.lists.results.result_files import SHEETS, result_of
from mobius.tables import check_sheets_output


@dataclass(frozen=True, repr=False)
class Resolution:
    """Who is who: the tables of `mobius resolve`, and the `rules` that the lists were found to follow.

    Fill in the `verdict` column of `review` or `members`, and pass the whole as `previous`.
    """

    people: pd.DataFrame
    members: pd.DataFrame
    review: pd.DataFrame
    changes: pd.DataFrame
    verdicts: pd.DataFrame
    rules: list[str]

    def __repr__(self) -> str:
        return f"<mobius.Resolution: {len(self.members):,} members, {len(self.people):,} people>"

    @classmethod
    def of(cls, result: Result, rules: list[str]) -> "Resolution":
        tables = {"verdicts": result.links[:0]} | result.sheets()
        return cls(**{name: table.reset_index(drop=True) for name, table in tables.items()}, rules=rules)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .xlsx workbook or a folder of CSV files, but never over verdicts that this resolution lacks."""
        check_sheets_output(Path(path), names=SHEETS)
        Guard(Path(path), self._tables(), "previous=")
        write_result(result_of(self._tables(), "The resolution"), Path(path))

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in SHEETS}


def previous_result(previous: Resolution | str | os.PathLike[str]) -> Result:
    """The result in a resolution, or in a workbook or folder."""
    if isinstance(previous, Resolution):
        return result_of(previous._tables(), "previous")
    if not isinstance(previous, str | os.PathLike):
        raise MobiusError(f"previous is a {type(previous).__name__}. Give what resolve returned, or a result's path.")
    return read_result(Path(previous))
