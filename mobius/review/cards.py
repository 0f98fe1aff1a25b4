"""What the page shows of a question: one member, its candidates, and the evidence on each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from mobius.lists.members.roles import FIELDS
from mobius.lists.results.link_rows import LONG_SHOT, SIDES, bands
from mobius.review.clauses import sided_clauses
from mobius.review.saved_result import Row, SavedResult, row_of
from mobius.review.session import Session

MOST_CANDIDATES = 4  # as many as stand side by side, so that nobody rejects one unseen
MOST_OTHERS, MOST_RIVALS = 3, 2


def next_question(session: Session) -> dict[str, Any] | None:
    """The member with the most useful open link, beside its likeliest candidates."""
    links = session.open_links
    if links.empty:
        return None
    ends, chances = np.column_stack([links["first"], links["second"]]), links["probability"].to_numpy()
    member = next((end for end in ends[0] if end in ends[1:2]), ends[0, 0])

    def partners(of: int, most: int, but: int = -1) -> Iterator[tuple[Row, int, str]]:
        """The likeliest links of a member, each with its other member and the side on which that stands."""
        rows = np.flatnonzero((ends == of).any(axis=1) & (ends != but).all(axis=1))
        for row in rows[np.argsort(-chances[rows], kind="stable")[:most]]:
            side = int(ends[row, 0] == of)
            yield session.saved.link(links.index[row]) | {"probability": chances[row]}, ends[row, side], SIDES[side]

    candidates = []
    for link, candidate, side in partners(member, MOST_CANDIDATES):
        rivals = [card(row, f"{its}_") | findings(row) for row, _, its in partners(candidate, MOST_RIVALS, member)]
        more = {"link": link["key"], "rivals": rivals, "also": _also(session.saved, candidate)}
        candidates.append(card(link, f"{side}_") | findings(link) | more)
    own = card(link, "right_" if side == "left" else "left_")
    further = int((ends == member).any(axis=1).sum()) - len(candidates)
    return {"member": own | {"also": _also(session.saved, member)}, "candidates": candidates, "further": further}


def progress(session: Session) -> dict[str, Any]:
    """How much is done, and what is left to gain: the links that answering everything is expected to find."""
    chances = np.nan_to_num(session.open_links["probability"].to_numpy(float), nan=0.5)
    best = np.maximum.reduceat(chances, np.unique(bands(session.open_links), return_index=True)[1])
    return {
        "answered": session.answered_before + sum(bool(step.words) for step in session.steps),
        "open": len(best),
        "worthwhile": int((best >= LONG_SHOT).sum()),
        "expected": round(float(chances.sum()), 1),
        "unsure": int((session.result.links["verdict"] == "unsure").sum()),
    }


def card(row: Row, prefix: str) -> dict[str, Any]:
    """A member's list, id and other fields: the columns of the row that start with `prefix`."""
    cells = {name.removeprefix(prefix): _text(cell) for name, cell in row.items() if name.startswith(prefix)}
    own = {name: cells.pop(name, "") for name in ("list", "id", "person")}
    label = next((cells[name] for name in FIELDS if cells.get(name)), own["id"])
    return {"list": own["list"] or prefix.rstrip("_"), "id": own["id"], "label": label, "fields": list(cells.items())}


def findings(row: Row) -> dict[str, Any]:
    """A link's probability, and its `why` cut into clauses that each speak for it, against it or neither."""
    chance = row["probability"]
    return {"probability": None if pd.isna(chance) else float(chance), "evidence": sided_clauses(_text(row["why"]))}


def _also(saved: SavedResult, member: int) -> list[dict[str, Any]]:
    """In a result of `resolve`, the other accounts of this member's person."""
    if saved.result.members is None or saved.result.numbering is None:
        return []
    persons = saved.result.numbering.persons
    rows = np.flatnonzero(persons == persons[member])
    return [card(row_of(saved.accounts, row), "") for row in rows[rows != member][:MOST_OTHERS]]


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell)
