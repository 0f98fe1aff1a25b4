"""A reviewer's sitting: answers, splits and undo, each of which is on disk before it returns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mobius import MobiusError
from mobius.lists.results import Result, questions, split, updated
from mobius.review.saved_result import SavedResult, member_keys

Verdicts = Mapping[str, str]  # by the key of their link


@dataclass(frozen=True)
class Step:
    """What undo needs: the verdicts that a step replaced or, if it wrote the whole file, the result before it.

    A step without words was not the reviewer's own, and is undone along with the one before it.
    """

    words: str
    verdicts: Verdicts = field(default_factory=dict)
    result: Result | None = None


class Session:
    """The result under review. `open_links` are its unanswered questions, the most useful first."""

    def __init__(self, path: Path) -> None:
        self.steps: list[Step] = []
        self.notice = ""
        self._given: dict[str, str] = {}
        self._updated: Result | None = None
        self._read(path)
        if self._is_behind:
            self.up_to_date()  # raises if the verdicts so far contradict each other
        self.answered_before = int(self.result.links.loc[self.result.links["verdict"] != "", "left_id"].nunique())

    def follow_file(self) -> None:
        """Take in what another program saved. If it wrote an older copy over our answers, they are put back."""
        if self.saved.has_changed():
            self._read(self.saved.path)
            self.answered_before += sum(bool(step.words) for step in self.steps)
            self.steps = []
            self.notice = f"{self.saved.path.name} changed on disk, and was read again."
        now = self.verdicts_of(self._given) if not self.steps else {}
        if lost := {key: word for key, word in self._given.items() if word and now.get(key) == ""}:
            self.answer(lost, "Put back the answers that the saved copy lacked")
            self.notice += " It lacked answers given here, which are in it again. Undo takes them out."

    def verdicts_of(self, keys: Collection[str]) -> dict[str, str]:
        """The present verdicts of those of these links that the result has."""
        rows = self.saved.rows_of(keys)
        return dict(zip(rows, self.result.links.loc[rows.index, "verdict"], strict=True))

    def are_open(self, keys: Collection[str]) -> bool:
        rows = self.saved.rows_of(keys)
        return set(rows[rows.index.isin(self.open_links.index)]) == set(keys)

    def answer(self, verdicts: Verdicts, words: str) -> None:
        """Give these verdicts as one step."""
        before = self.verdicts_of(verdicts)
        self._set(verdicts)
        self.steps.append(Step(words, before))

    def split(self, members: Collection[str], words: str) -> None:
        """Make these members of one person of `resolve` a person of their own."""
        result = self.up_to_date()
        assert result.members is not None
        positions = np.flatnonzero(member_keys(result.members).isin(list(members)))
        persons = result.members["person"].take(positions)
        if persons.nunique() != 1 or (result.members["person"] == persons.iloc[0]).sum() == len(positions):
            raise MobiusError("Choose some, but not all, of one person's accounts.")
        self._rewrite(updated(split(result, positions.tolist())), words)

    def undo(self) -> str:
        """Take back the last step, and return its words."""
        while any(step.words for step in self.steps):
            step = self.steps[-1]
            if step.result is None:
                self._set(step.verdicts)
            else:
                self._write_whole(step.result)
            self.steps.pop()
            if step.words:
                return step.words
        return ""

    def up_to_date(self) -> Result:
        """The result with its decisions and people as the verdicts have them."""
        self._updated = self._updated or updated(self.result)
        return self._updated

    def complete(self) -> None:
        """Bring the file up to date, unless nothing in it can be behind."""
        self.follow_file()
        if self._is_behind:
            self._rewrite(self.up_to_date(), "")

    def _read(self, path: Path) -> None:
        saved = SavedResult(path)
        self._show(saved.result, questions(saved.result))
        self.saved = saved
        tables = (saved.result.links, saved.result.members)
        self._is_behind = any(table is not None and (table["verdict"] != "").any() for table in tables)

    def _show(self, result: Result, open_links: pd.DataFrame) -> None:
        self.result, self.open_links = result, open_links
        self._updated = None

    def _set(self, verdicts: Verdicts) -> None:
        rows = self.saved.rows_of(verdicts).map(verdicts)
        links = self.result.links
        result = replace(
            self.result, links=links.assign(verdict=links["verdict"].mask(links.index.isin(rows.index), rows))
        )
        open_links = questions(result)
        if self.saved.write_verdicts(rows.to_dict()):  # type: ignore[arg-type]
            self._show(result, open_links)
        else:
            self._write_whole(result)
        self._given |= verdicts
        self._is_behind = True

    def _rewrite(self, result: Result, words: str) -> None:
        before = self.result
        self._write_whole(result)
        self.steps.append(Step(words, result=before))
        self._is_behind = False

    def _write_whole(self, result: Result) -> None:
        self.saved.write_whole(result)
        self._read(self.saved.path)
        self._is_behind = True
