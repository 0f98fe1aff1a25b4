"""Sorting the clauses of a link's `why` into those for it and those against."""

import re

SIDES = ("for", "against", "neutral")
_LONGEST = 2_000
_BREAK = re.compile(r"(?:; |, but )(?=[^`]*(?:`[^`]*`[^`]*)*$)")
_FIELD = re.compile(r"(?:usernames|address): ")
# The first that fits a clause, without its field and what it quotes, decides. Any other clause is for the link.
_OPENINGS = [
    ("for", r"the same|house rule|shares (?!only)|different addresses at"),
    ("neutral", r"different addresses$|nothing to compare|accepted earlier|you (?!confirmed)|one adds|.* is a role"),
    ("against", r"against: |one has |.*\b(?:no (?:word|part)|nobody|nothing|differ\w*|only|common|by chance)\b"),
]


def sided_clauses(why: str) -> list[tuple[str, str]]:
    """Each clause with its side, those for the link first. A clause that goes on about a field names it again."""
    clauses, field = [], ""
    for clause in filter(None, _BREAK.split(why[:_LONGEST])):
        if named := _FIELD.match(clause):
            field, clause = named[0], clause[named.end() :]
        elif not clause.startswith(("`", "one has", "one adds", "against: ")):
            field = ""
        bare = re.sub("`[^`]*`", "", clause)
        side = next((side for side, opening in _OPENINGS if re.match(opening, bare)), "for")
        clauses.append((side, field + clause.removeprefix("against: ")))
    return sorted(clauses, key=lambda clause: SIDES.index(clause[0]))
