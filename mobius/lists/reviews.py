"""Keeping a reviewer's work: carrying their notes into the next result, and never overwriting what they wrote."""

from pathlib import Path

import pandas as pd

from mobius import MobiusError
from mobius.lists.members import text_of
from mobius.lists.verdicts import OPTIONAL, REQUIRED, edited_decisions, written_verdicts
from mobius.tables import read_table
from mobius.tables.ids import id_keys


def with_notes(matches: pd.DataFrame, decided: pd.DataFrame) -> pd.DataFrame:
    """The matches with the columns that a reviewer added to an earlier result."""
    notes = decided[_note_columns(decided)].set_axis(_links(decided))
    carried = notes[~notes.index.duplicated()].reindex(_links(matches))
    return matches.join(carried.set_axis(matches.index))


def protect_review(path: Path, kept: pd.DataFrame | None) -> None:
    """Raise if writing to `path` would destroy a verdict or a note that the result `kept` does not hold too."""
    if not path.exists() or not path.stat().st_size:
        return
    try:
        existing = read_table(path, optional=(*REQUIRED, *OPTIONAL))
    except MobiusError as error:
        raise MobiusError(
            f"{path} exists and cannot be checked for verdicts. Remove it, or choose another name."
        ) from error
    if "verdict" not in existing:
        return
    at_risk = {column for column, *_ in _entries(existing) - (set() if kept is None else _entries(kept))}
    if "verdict" in at_risk or edited_decisions(existing).any():
        raise MobiusError(
            f"{path} holds verdicts that this run has not read. Add --decided {path}, or write to another file."
        )
    if at_risk:
        raise MobiusError(f"{path} holds notes in {min(at_risk)!r} that would be lost. Write to another file.")


def rests_on_keys(result: pd.DataFrame) -> bool:
    """Whether an earlier result accepted a link that has neither a weight nor a verdict, as only a key's has."""
    if not {"decision", "weight"} <= set(result):
        return False
    decision, weight, verdict = (text_of(result[name]) for name in ("decision", "weight", "verdict"))
    return bool(((decision == "match") & (weight == "") & (verdict == "")).any())


def _note_columns(result: pd.DataFrame) -> list[str]:
    ours = (*REQUIRED, *OPTIONAL)
    return [name for name in result.columns if name not in ours and not name.startswith(("left_", "right_"))]


def _links(result: pd.DataFrame) -> pd.MultiIndex:
    ids = result.reindex(columns=["left_id", "right_id"])
    return pd.MultiIndex.from_arrays([id_keys(text_of(column)) for _, column in ids.items()])


def _entries(result: pd.DataFrame) -> set[tuple[str, ...]]:
    """Everything that a reviewer wrote, as (column, text, left id, right id)."""
    columns = {name: text_of(result[name]) for name in _note_columns(result)} | {"verdict": written_verdicts(result)}
    return {
        (name, text, *link)
        for name, cells in columns.items()
        for text, link in zip(cells[cells != ""], _links(result[cells != ""]), strict=True)
    }
