"""The resolve command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mobius import terminal
from mobius.commands.applying.list_summaries import UsernamesOnly, expected_wrong, say_lists, say_questions
from mobius.commands.options import Cluster, Json, ModelChoice, database_url

app = typer.Typer()


def _per_list(flag: str, value: str, text: str) -> Any:
    return typer.Option(flag, metavar=f"[LIST=]{value}", help=f"{text} May be repeated. [default: detected]")


@app.command()
def resolve(
    context: typer.Context,
    lists: Annotated[list[Path], typer.Argument(metavar="LIST...", help="Member lists or git authors; - is a pipe.")],
    out: Annotated[Path, typer.Option(metavar="BOOK.xlsx|FOLDER", help="Where to write the result.")],
    previous: Annotated[
        list[Path] | None, typer.Option(metavar="RESULT", help="An earlier result, whose ids and verdicts stay.")
    ] = None,
    precision: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of same-person pairs that should be right.")
    ] = 0.99,
    mailmap: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the people as git's .mailmap.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Copy this column into the result. May be repeated.")
    ] = None,
    usernames_only: UsernamesOnly = False,
    ids: Annotated[list[str] | None, _per_list("--id", "COLUMN", "The column of ids.")] = None,
    usernames: Annotated[list[str] | None, _per_list("--username", "COLUMN", "A column of usernames.")] = None,
    names: Annotated[list[str] | None, _per_list("--name", "COLUMN", "A column of names.")] = None,
    emails: Annotated[list[str] | None, _per_list("--email", "COLUMN", "A column of addresses.")] = None,
    sheets: Annotated[list[str] | None, _per_list("--sheet", "NAME", "The sheet of a workbook.")] = None,
    encodings: Annotated[list[str] | None, _per_list("--encoding", "NAME", "The text encoding.")] = None,
    model: ModelChoice = None,
    cluster: Cluster = None,
    as_json: Json = False,
) -> None:
    """Group the members of any number of lists into people.

    One list is searched for duplicates. A list is named after its file: "--name forum=Realname" is about forum.csv,
    "--name forum=" says that it has no names, and an option without LIST= is about every list. It needs no training,
    and stores nothing from the lists.

    \b
    Examples:
      mobius resolve forum.csv slack.csv github.json --out january.xlsx
      mobius resolve forum.csv slack.csv github.json --previous january.xlsx --out february.xlsx
      git shortlog -sne HEAD | mobius resolve - --out authors --mailmap .mailmap
    """
    if previous and len(previous) > 1:
        context.fail("--previous takes one result. The latest holds all earlier verdicts.")

    from mobius.lists.members.sources import ListFile, hints_of
    from mobius.lists.resolve_job import list_names, resolve_files
    from training.runtime.cluster import workers
    from training.store.model_choice import choose

    paths = dict(zip(list_names(lists), lists, strict=True))
    given = [_by_list(context, values or [], paths) for values in (ids, usernames, names, emails, sheets, encodings)]
    files = []
    for name, path in paths.items():
        id_column, username, full_name, email, sheet, encoding = (values[name] for values in given)
        option = "--{} " + name.replace("{", "{{").replace("}", "}}") + "=NAME"
        hints = hints_of(option, id_column, username, full_name, email, usernames_only)
        files.append(ListFile(name, path, hints, sheet[-1] if sheet else None, encoding[-1] if encoding else None))
    chosen = choose(database_url(context), model)
    with workers(cluster) as pool:
        summary = resolve_files(
            chosen.model,
            files,
            out,
            precision=precision,
            keep=keep or (),
            previous=previous[0] if previous else None,
            mailmap=mailmap,
            workers=pool,
        )
    summary = {"model": chosen.name, "precision": precision, **summary, "out": out, "mailmap": mailmap}
    if as_json:
        terminal.say_json(summary)
    else:
        _say_summary(summary, bool(previous))


def _by_list(context: typer.Context, values: list[str], paths: dict[str, Path]) -> dict[str, list[str]]:
    """For each list, the values of an option that name it, or else those that name none."""
    own: dict[str, list[str]] = {name: [] for name in paths}
    spellings = {str(path): name for name, path in paths.items()} | {name: name for name in paths}
    for value in (value for value in values if "=" in value):
        spelling, _, rest = value.partition("=")
        if spelling not in spellings:
            context.fail(f"{value!r} names no list. Before the = sign, put one of: {', '.join(paths)}.")
        own[spellings[spelling]].append(rest)
    return {name: found or [value for value in values if "=" not in value] for name, found in own.items()}


def _say_summary(summary: dict[str, Any], refreshed: bool) -> None:
    say_lists(summary, summary["lists"].values())
    terminal.say_table(
        ["List", "Members", "People", "Linked"],
        [[name, each["members"], each["people"], each["linked"]] for name, each in summary["lists"].items()],
    )
    terminal.say()
    terminal.say(f"People: {summary['people']:,}, of whom {summary['with_several']:,} have several accounts.")
    if summary["with_several"]:
        terminal.say(f"{'New links' if refreshed else 'Links'} expected to be wrong: {expected_wrong(summary)}.")
    if refreshed:
        changes = ", ".join(f"{count:,} {change}" for change, count in summary["changes"].items())
        terminal.say(f"Changes: {changes or 'none'}. Verdicts kept: {summary['verdicts']:,}.")
    terminal.say(f"Wrote {summary['out']}" + (f" and {summary['mailmap']}." if summary["mailmap"] else "."))
    say_questions(summary, "--previous")
