"""What the match and resolve commands both say."""

import shlex
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from labeling.counts import counted
from mobius import terminal

UsernamesOnly = Annotated[bool, typer.Option("--usernames-only", help="Leave names and e-mail addresses unused.")]


def say_lists(summary: dict[str, Any], lists: Iterable[dict[str, Any]]) -> None:
    """The model, the role of each column in use with an example, and the rules that the lists follow."""
    terminal.say(f"Model: {summary['model']}")
    terminal.say()
    rows, repeats = [], []
    for each in lists:
        roles = [("id", each["id_column"])] * bool(each["id_column"])
        roles += [(role, title) for role in ("username", "name", "email") for title in each[f"{role}_columns"]]
        rows += [
            [each["file"] * (not k), title, role, each["examples"][title][:40]] for k, (role, title) in enumerate(roles)
        ]
        if each["rows"] > each["members"]:
            shared = "share an id" if each["id_column"] else "repeat an account"
            repeats.append(f"{each['file']} has {each['rows']:,} rows. Those that {shared} count as one member.")
    terminal.say_table(["File", "Column", "Read as", "Example"], rows)
    terminal.say()
    if lines := repeats + [f"Learned: {rule}" for rule in summary["rules"]]:
        for line in (*lines, ""):
            terminal.say(line)


def expected_wrong(summary: dict[str, Any]) -> str:
    """How many of the accepted links the model expects to be wrong, in words."""
    return f"about {summary['expected_wrong']:,.0f}" if summary["expected_wrong"] >= 1 else "less than 1"


def say_questions(summary: dict[str, Any], option: str) -> None:
    """What is left to review, and how. `option` hands the result to the next run."""
    if summary["review"]:
        out = shlex.quote(str(summary["out"]))
        long_shots = f" ({counted(summary['long_shots'], 'long shot')} can wait)" if summary["long_shots"] else ""
        terminal.say(f"Links to review: {summary['review']:,}{long_shots}.")
        terminal.say(f"Answer them with: mobius review {out}")
        terminal.say(f"Or fill in the verdict column, and run this command again with {option} {out}")
    terminal.say("A likeness is evidence, never proof.")
