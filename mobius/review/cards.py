"""What the page shows of a question: one member, its candidates, and the evidence on each."""

from typing import Any

import numpy as np
import pandas as pd

from mobius.lists.members.roles import FIELDS
from mobius.lists.results import Result
from mobius.lists.results.link_rows import LONG_SHOT, SIDES, bands
from mobius.review.clauses import sided_clauses
from mobius.review.session import Session

MOST_CANDIDATES = 9  # one for each digit key
MOST_OTHERS = 3


def next_question(session: Session) -> dict[str, Any] | None:
    """The member with the most useful open link, beside its likeliest candidates."""
    links = session.open_links
    if links.empty:
        return None
    ends = links[["first", "second"]].to_numpy()
    head = links[:MOST_CANDIDATES]
    together = ends[: int((bands(head) == bands(head)[0]).sum())]
    member = max(ends[0], key=lambda end: (together == end).any(axis=1).sum())
    asked = links[(ends == member).any(axis=1)].nlargest(MOST_CANDIDATES, "probability", keep="all")[:MOST_CANDIDATES]
    candidates = []
    for label, link in zip(asked.index, asked.to_dict("records"), strict=True):
        own, other = SIDES if link["first"] == member else SIDES[::-1]
        candidates.append(
            card(link, f"{other}_")
            | findings(link)
            | {"link": session.saved.keys[label], "rivals": _rivals(links, link, other)}
            | {"also": _also(session.result, link["first" if other == "left" else "second"])}
        )
    return {"member": card(link, f"{own}_") | {"also": _also(session.result, member)}, "candidates": candidates}


def progress(session: Session) -> dict[str, Any]:
    """How much is done, and what is left to gain: the links that answering everything is expected to find."""
    chances = session.open_links["probability"].fillna(0.5)
    best = chances.groupby(bands(session.open_links)).max() if len(chances) else chances
    return {
        "answered": session.answered_before + sum(bool(step.words) for step in session.steps),
        "open": len(best),
        "worthwhile": int((best >= LONG_SHOT).sum()),
        "expected": round(float(chances.sum()), 1),
        "unsure": int((session.result.links["verdict"] == "unsure").sum()),
    }


def card(row: dict[Any, Any], prefix: str) -> dict[str, Any]:
    """A member's list, id and other fields: the columns of the row that start with `prefix`."""
    cells = {name.removeprefix(prefix): _text(cell) for name, cell in row.items() if name.startswith(prefix)}
    own = {name: cells.pop(name, "") for name in ("list", "id", "person")}
    label = next((cells[name] for name in FIELDS if cells.get(name)), own["id"])
    return {"list": own["list"] or prefix.rstrip("_"), "id": own["id"], "label": label, "fields": list(cells.items())}


def findings(row: dict[Any, Any]) -> dict[str, Any]:
    """A link's probability, and its `why` cut into clauses that each speak for it, against it or neither."""
    probability = None if pd.isna(row["probability"]) else float(row["probability"])
    return {"probability": probability, "evidence": sided_clauses(_text(row["why"]))}


def _also(result: Result, member: int) -> list[dict[str, Any]]:
    """In a result of `resolve`, the other accounts of this member's person."""
    if result.members is None or result.numbering is None:
        return []
    persons = result.numbering.persons
    rows = [row for row in np.flatnonzero(persons == persons[member])[: MOST_OTHERS + 1] if row != member]
    return [card(row, "") for row in result.members[["list", "id", *FIELDS]].take(rows).to_dict("records")]


def _rivals(links: pd.DataFrame, link: dict[Any, Any], side: str) -> list[dict[str, Any]]:
    """The others whom this candidate might be instead."""
    candidate, member = (link["first"], link["second"])[:: 1 if side == "left" else -1]
    ends = links[["first", "second"]].to_numpy()
    rows = links.take(np.flatnonzero((ends == candidate).any(axis=1) & (ends != member).all(axis=1)))
    return [
        {"label": card(row, "right_" if row["first"] == candidate else "left_")["label"]}
        | {"probability": findings(row)["probability"]}
        for row in rows.nlargest(2, "probability").to_dict("records")
    ]


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell)
